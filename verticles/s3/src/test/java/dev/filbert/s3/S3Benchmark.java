package dev.filbert.s3;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.formats.Parquet;
import dev.filbert.io.local.Folders;
import dev.filbert.s3.testing.S3Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.Util;

/** Behind {@code scripts/bench-s3}. The server shares this JVM and its cores with Filbert. */
public final class S3Benchmark {
  private static final int WARM_UPS = 5;
  private static final List<String> Q6_COLUMNS =
      List.of("quantity", "extendedprice", "discount", "shipdate");

  record LineItem(
      long orderKey,
      double quantity,
      double extendedPrice,
      double discount,
      LocalDate shipDate,
      String comment) {}

  record Order(
      long orderKey,
      long custKey,
      String orderStatus,
      double totalPrice,
      LocalDate orderDate,
      String orderPriority,
      String clerk,
      int shipPriority,
      String comment) {}

  private S3Benchmark() {}

  public static void main(String[] args) throws Exception {
    String disk = args[0];
    int rounds = Integer.parseInt(args[1]);
    Path output = Files.createTempDirectory(Path.of(disk), ".rewritten-");
    Filbert filbert = Filbert.start("local[2]").await();
    try (var s3 = new S3Server()) {
      String bucket = s3.newBucket();
      for (String table : List.of("/lineitem.parquet", "/orders.parquet")) {
        s3.put(bucket + table, Files.readAllBytes(Path.of(disk + table)));
      }
      if (q6(filbert.newRun("disk"), disk) != q6(filbert.newRun("s3"), bucket)) {
        throw new AssertionError("Q6 has another answer on S3");
      }
      reportRanges(s3, Files.readAllBytes(Path.of(disk, "lineitem.parquet")));

      System.setProperty("aws.endpointUrlS3", s3.directEndpoint().toString());
      compare("Q6", filbert, 4 * WARM_UPS, rounds, run -> q6(run, disk), run -> q6(run, bucket));
      compare(
          "Rewrite",
          filbert,
          WARM_UPS,
          rounds,
          run -> rewrite(run, disk, output + "/out"),
          run -> rewrite(run, bucket, bucket + "/out"));
    } finally {
      filbert.close().await();
      Folders.deleteTree(output);
    }
  }

  private static double q6(Run run, String tables) {
    LocalDate from = LocalDate.of(1994, 1, 1);
    LocalDate until = LocalDate.of(1995, 1, 1);
    return run.read(Parquet.source(tables + "/lineitem.parquet", LineItem.class))
        .filter(l -> !l.shipDate().isBefore(from) && l.shipDate().isBefore(until))
        .filter(l -> l.discount() >= 0.05 && l.discount() <= 0.07 && l.quantity() < 24)
        .map(l -> l.extendedPrice() * l.discount())
        .reduce(Double::sum)
        .await();
  }

  private static void rewrite(Run run, String tables, String output) {
    run.read(Parquet.source(tables + "/orders.parquet", Order.class))
        .sortBy(Order::custKey, true)
        .write(Parquet.sink(output, Order.class).overwrite())
        .await();
  }

  private static void reportRanges(S3Server s3, byte[] file) throws IOException {
    int footer = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
    var stored = new ByteArrayInputStream(file, file.length - 8 - footer, footer);
    long needed =
        Util.readFileMetaData(stored).row_groups.stream()
            .flatMap(group -> group.columns.stream())
            .filter(it -> Q6_COLUMNS.contains(it.meta_data.path_in_schema.get(0)))
            .mapToLong(it -> it.meta_data.total_compressed_size)
            .sum();
    var ranges =
        s3.faults().requests().stream()
            .filter(it -> it.has("Range"))
            .map(it -> it.headers().get("Range").split("[=-]"))
            .mapToLong(it -> Long.parseLong(it[2]) - Long.parseLong(it[1]) + 1)
            .summaryStatistics();
    System.out.printf(
        "Q6 fetched %,d bytes in %d ranges. Its columns have %,d, and the file %,d.%n",
        ranges.getSum(), ranges.getCount(), needed, file.length);
  }

  private static void compare(
      String name, Filbert filbert, int warmUps, int rounds, Consumer<Run> disk, Consumer<Run> s3) {
    double[][] millis = new double[2][rounds];
    for (int round = -warmUps; round < rounds; round++) {
      for (int side = 0; side < 2; side++) {
        Run run = filbert.newRun(name);
        long start = System.nanoTime();
        (side == 0 ? disk : s3).accept(run);
        millis[side][Math.max(0, round)] = (System.nanoTime() - start) / 1e6;
        run.close().await();
      }
    }
    Arrays.stream(millis).forEach(Arrays::sort);
    double onDisk = millis[0][rounds / 2];
    double onS3 = millis[1][rounds / 2];
    System.out.printf(
        "%s: %.0f ms on disk, %.0f ms through S3Proxy, %.2f times%n",
        name, onDisk, onS3, onS3 / onDisk);
  }
}
