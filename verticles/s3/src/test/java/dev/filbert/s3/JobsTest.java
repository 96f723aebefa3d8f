package dev.filbert.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.Run;
import dev.filbert.formats.Csv;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import dev.filbert.io.TextFiles;
import dev.filbert.s3.testing.FaultProxy.Reply;
import dev.filbert.s3.testing.S3Server;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Programs as users write them. */
class JobsTest extends OnS3 {
  record Row(long id, String name, List<Integer> tags) {}

  record Flat(long id, String name) {}

  record Visit(String page, int day) {}

  private Filbert filbert;
  private Run run;

  @BeforeEach
  void start() {
    filbert = Filbert.start("local[2]").await();
    run = filbert.newRun("s3");
  }

  @AfterEach
  void stop() {
    filbert.close().await();
  }

  private List<String> lines(String path) {
    return run.textFile(bucket + path).collect().await();
  }

  @Test
  void everyFormatReadsBackWhatItWrote() {
    List<Flat> rows = IntStream.range(0, 9000).mapToObj(i -> new Flat(i, "é,\n" + i)).toList();
    Dataset<Flat> data = run.parallelize(rows, 2);
    for (String name : List.of("/a b+é%20", "/packed.gz", "/packed.zst")) {
      data.write(Csv.sink(bucket + "/csv" + name, Flat.class)).await();
      data.write(JsonLines.sink(bucket + "/json" + name + "/", Flat.class)).await();
      assertThat(run.read(Csv.source(bucket + "/csv" + name, Flat.class), 5).collect().await())
          .isEqualTo(rows);
      assertThat(
              run.read(JsonLines.source(bucket + "/json" + name, Flat.class), 5).collect().await())
          .isEqualTo(rows);
    }
    data.write(Parquet.sink(bucket + "/parquet", Flat.class)).await();
    assertThat(run.read(Parquet.source(bucket + "/parquet", Flat.class)).collect().await())
        .isEqualTo(rows);
    assertThat(s3.keys(bucket + "/json/packed.gz"))
        .containsExactly(
            "json/packed.gz/_SUCCESS",
            "json/packed.gz/part-00000.jsonl.gz",
            "json/packed.gz/part-00001.jsonl.gz");
  }

  @Test
  void partitionFoldersAndSingleFilesAreWritten() {
    var visits = List.of(new Visit("a/b", 1), new Visit("c+d é", 2), new Visit("a/b", 3));
    Dataset<Visit> data = run.parallelize(visits, 2);
    var folders = Parquet.sink(bucket + "/pages", Visit.class);
    var file = Parquet.sink(bucket + "/one", Visit.class);
    data.write(folders.partitionBy("page")).await();
    data.write(file.singleFile()).await();
    data.write(file.singleFile().overwrite()).await();
    for (String path : List.of("/pages", "/one")) {
      assertThat(run.read(Parquet.source(bucket + path, Visit.class)).collect().await())
          .containsExactlyInAnyOrderElementsOf(visits);
    }
    assertThatThrownBy(() -> data.write(file.singleFile()).await())
        .hasMessageContaining("already exists");
    assertThatThrownBy(() -> data.write(file.overwrite()).await())
        .hasMessageContaining("one file, by a folder");
    assertThatThrownBy(() -> data.write(folders.singleFile().overwrite()).await())
        .hasMessageContaining("a folder, by one file");
    assertThat(s3.keys(bucket)).hasSize(5).contains("one", "pages/_SUCCESS");
  }

  @Test
  void globsFoldersAndArchivesReadAsOnDisk() throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(zipped)) {
      zip.putNextEntry(new ZipEntry("b.csv"));
      zip.write("page\nb\n".getBytes(UTF_8));
    }
    s3.put(bucket + "/in/day=1/a.csv", "page\na\n");
    s3.put(bucket + "/in/day=2/b.zip", zipped.toByteArray());
    s3.put(bucket + "/in/day=2/empty.csv", "");
    s3.put(bucket + "/in/day=2/_temporary/c.csv", "page\nc\n");
    s3.put(bucket + "/in/day=3/", "");

    assertThat(run.read(Csv.source(bucket + "/in", Visit.class)).collect().await())
        .containsExactly(new Visit("a", 1), new Visit("b", 2));
    assertThat(lines("/in/day=[23]/*.zip")).containsExactly("page", "b");
    assertThat(lines("/**/*.csv")).containsExactly("page", "a");
    assertThat(lines("")).hasSize(4);
    assertThat(run.wholeTextFiles(bucket + "/in/day=1/a.csv").collect().await())
        .containsExactly(Pair.of(bucket + "/in/day=1/a.csv", "page\na\n"));
    assertThatThrownBy(() -> lines("/in/day")).hasMessageContaining("/in/day does not exist");
  }

  @Test
  void aFolderOfManyPagesIsReadAndReplacedWithoutItsSibling() {
    IntStream.range(0, 1001).parallel().forEach(i -> s3.put(bucket + "/out/" + i, ""));
    s3.put(bucket + "/out2/a", "sibling");
    assertThat(run.wholeTextFiles(bucket + "/out").count().await()).isEqualTo(1001);

    var sink = TextFiles.<String>sink(bucket + "/out");
    Dataset<String> sibling = run.textFile(bucket + "/out2");
    assertThatThrownBy(() -> sibling.write(sink).await()).hasMessageContaining("already exists");
    sibling.coalesce(1).write(sink.overwrite()).await();
    assertThat(s3.keys(bucket)).containsExactly("out/_SUCCESS", "out/part-00000", "out2/a");
  }

  @Test
  void aJobCannotOverwriteItsOwnInput() {
    s3.put(bucket + "/in/day=1/a", "a");
    var sink = TextFiles.<String>sink(bucket + "/in/").overwrite();
    assertThatThrownBy(() -> run.textFile(bucket + "/*/*/a").write(sink).await())
        .hasMessageContaining("because the job reads " + bucket + "/in/day=1/a");
  }

  @Test
  void aHalfCommittedFolderIsSeenFromAnywhere() {
    s3.put(bucket + "/t/out/day=1/part-0", "half");
    String marker = bucket + "/t/out/" + Marker.NAME;
    for (String path :
        List.of("", "/t", "/t/out", "/t/out/day=1/part-0", "/*/*/*/part-*", "/**/day=1")) {
      s3.put(marker, "");
      faults.reset();
      var reading = run.textFile(bucket + path).collect();
      // Two passes would do, were the marker not seen.
      await().until(() -> reading.isComplete() || passes() > 2);
      s3.put(bucket + "/t/out/day=1/part-0", "whole" + path);
      s3.delete(marker);
      assertThat(reading.await()).as(path).containsExactly("whole" + path);
    }
  }

  private static long passes() {
    var requests = faults.requests();
    return requests.stream().filter(it -> it.line().equals(requests.get(0).line())).count();
  }

  @Test
  void aFailedJobLeavesNothing() {
    Dataset<String> failing =
        run.range(0, 36, 2)
            .map(
                i -> {
                  if (i == 35) {
                    throw new IllegalStateException("The last row");
                  }
                  return "x".repeat(1 << 20);
                });
    assertThatThrownBy(
            () ->
                failing.map(it -> it + "x".repeat(1 << 18)).saveAsTextFile(bucket + "/out").await())
        .hasMessageContaining("The last row");
    assertThat(faults.requests()).anyMatch(it -> it.is("POST", "?uploads"));
    await().until(() -> s3.keys(bucket).isEmpty() && s3.openUploads(bucket).isEmpty());
  }

  @Test
  void aCheckpointIsKeptInTheStoreUntilItsRunCloses() {
    s3.put(bucket + "/saved/.filbert-checkpoints-v1/dead/0-attempt", "dead");
    Dataset<Double> random =
        run.range(0, 1000, 3).map(i -> Math.random()).checkpoint(bucket + "/saved");
    assertThat(random.collect().await()).hasSize(1000).isEqualTo(random.collect().await());
    assertThat(s3.keys(bucket)).hasSize(4);
    run.close().await();
    await().until(() -> s3.keys(bucket).isEmpty());
  }

  @Test
  void parquetFetchesOnlyTheColumnsAndFilesThatAJobNeeds() {
    run.range(0, 60_000, 3)
        .map(i -> new Row(i, new BigInteger(400, new Random(i)).toString(36), List.of(1, 2)))
        .write(Parquet.sink(bucket + "/rows", Row.class))
        .await();
    long size = s3.get(bucket + "/rows/part-00000.parquet").length;
    faults.reset();
    Dataset<Row> rows = run.read(Parquet.source(bucket + "/rows", Row.class), 1);
    assertThat(
            rows.filter(it -> it.id() < 100)
                .map(it -> it.tags().size())
                .reduce(Integer::sum)
                .await())
        .isEqualTo(200);
    List<Long> fetched =
        faults.requests().stream()
            .filter(it -> it.has("Range"))
            .map(it -> it.headers().get("Range").split("[=-]"))
            .map(range -> Long.parseLong(range[2]) - Long.parseLong(range[1]))
            .toList();
    // Three footers, and one column. The other lies so near the end that it came with its footer.
    assertThat(fetched).hasSize(4);
    assertThat(fetched.stream().mapToLong(it -> it).sum()).isLessThan(size / 4);
  }

  @Test
  void errorsNameTheirCauseAndNoKey() {
    assertThatThrownBy(() -> run.textFile("s3://missing/a").count().await())
        .hasMessageContaining("s3://missing/a: the bucket does not exist");
    assertThatThrownBy(() -> run.range(0, 1).saveAsTextFile("s3://missing/a").await())
        .hasMessageContaining("the bucket does not exist");

    Dataset<String> inUrl = run.textFile("s3://id:" + S3Server.SECRET_KEY + "@bucket/a");
    assertHidesKeys(catchThrowable(() -> inUrl.count().await()), "s3://bucket/key");

    System.setProperty("aws.secretAccessKey", S3Server.SECRET_KEY + "-wrong");
    try {
      assertHidesKeys(catchThrowable(() -> lines("/a")), "credentials are wrong");
    } finally {
      System.setProperty("aws.secretAccessKey", S3Server.SECRET_KEY);
    }
    String quoting = "<Error><Code>InvalidAccessKeyId</Code><Message>%s</Message></Error>";
    faults.always(
        it -> true,
        server -> Reply.error(403, "").withBody(quoting.formatted(S3Server.ACCESS_KEY)));
    assertHidesKeys(catchThrowable(() -> lines("/a")), "InvalidAccessKeyId");
  }

  private static void assertHidesKeys(Throwable failure, String cause) {
    assertThat(Throwables.getStackTrace(failure))
        .contains(cause)
        .doesNotContain(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
  }

  @Test
  void anExecutorThatIsKilledInAnUploadLeavesNothing() {
    var killed =
        faults.inject(
            it -> it.is("PUT", "partNumber=1"),
            1,
            server -> {
              Reply stored = server.call();
              String pid = texts(bucket + "/pid").get(0);
              ProcessHandle executor = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
              executor.destroyForcibly();
              return stored;
            });
    Filbert cluster = Filbert.start("local-cluster[2,1,256]").await();
    try {
      String pid = bucket + "/pid";
      Run spread = cluster.newRun("killed");
      spread
          .range(0, 20, 1)
          .map(
              i -> {
                if (i == 0) {
                  Store.put(Address.of(pid), ("" + ProcessHandle.current().pid()).getBytes(UTF_8));
                }
                return "x".repeat(1 << 20);
              })
          .saveAsTextFile(bucket + "/out")
          .await();
    } finally {
      cluster.close().await();
    }
    assertThat(killed).hasValue(0);
    assertThat(faults.requests()).filteredOn(it -> it.is("POST", "?uploads")).hasSize(2);
    assertThat(s3.keys(bucket)).containsExactly("out/_SUCCESS", "out/part-00000", "pid");
    assertThat(s3.get(bucket + "/out/part-00000")).hasSize(20 * ((1 << 20) + 1));
    assertThat(s3.openUploads(bucket)).isEmpty();
  }
}
