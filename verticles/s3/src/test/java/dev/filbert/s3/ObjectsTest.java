package dev.filbert.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.Ranges;
import dev.filbert.io.fs.Ranges.Range;
import dev.filbert.s3.testing.FaultProxy.Fault;
import dev.filbert.s3.testing.FaultProxy.Reply;
import dev.filbert.s3.testing.FaultProxy.Request;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Reading and writing one object, on a store that misbehaves. */
class ObjectsTest extends OnS3 {
  private static boolean completes(Request request) {
    return request.is("POST", "uploadId=");
  }

  private static boolean commitsLog(Request request) {
    return request.is("PUT", "/log/0") && request.has("If-None-Match");
  }

  private static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private void upload(byte[] bytes) throws IOException {
    try (NewFile file = FILES.newFile(bucket + "/file")) {
      file.write(bytes);
      file.commit();
    }
  }

  private void assertNothingIsLeft() {
    assertThat(s3.keys(bucket)).isEmpty();
    assertThat(s3.openUploads(bucket)).isEmpty();
  }

  private byte[] read(Entry file, long start, long end) throws IOException {
    try (InputStream in = FILES.read(file, start, end)) {
      return in.readAllBytes();
    }
  }

  @Test
  void aLargeFileGoesInEqualPartsDespiteThrottlingAndLostReplies() throws IOException {
    byte[] bytes = noise(2 * PART + 7);
    faults.inject(it -> it.is("PUT", "partNumber=1"), 1, server -> Reply.error(503, "SlowDown"));
    faults.inject(it -> it.is("PUT", "partNumber=2"), 1, Fault.LOST_REPLY);
    faults.inject(ObjectsTest::completes, 1, Fault.LOST_REPLY);
    upload(bytes);
    assertThat(Arrays.equals(read(FILES.find(bucket + "/file"), 0, bytes.length), bytes)).isTrue();
    assertThat(faults.requests().stream().filter(it -> it.is("PUT", "partNumber")))
        .extracting(it -> Integer.valueOf(it.headers().get("x-amz-decoded-content-length")))
        .containsExactly(PART, PART, PART, PART, 7);
  }

  @Test
  void aCompletionThatFailsInsideA200IsAFailure() throws IOException {
    Reply error = Reply.error(200, "InternalError");
    Reply half = error.withBody("<CompleteMultipartUploadResult><Location>http://");
    for (Reply reply : List.of(error, half, half.cutAt(9), error.withBody(""))) {
      faults.reset();
      faults.always(ObjectsTest::completes, server -> reply);
      assertThatThrownBy(() -> upload(noise(PART + 1))).hasMessageContaining(bucket + "/file");
      assertNothingIsLeft();
    }
    faults.reset();
    faults.inject(ObjectsTest::completes, 1, server -> error);
    faults.inject(ObjectsTest::completes, 1, server -> half);
    upload(noise(PART + 1));
    assertThat(s3.get(bucket + "/file")).hasSize(PART + 1);
  }

  @Test
  void aWriterThatStopsAfterItsFirstPartLeavesNothingEvenIfInterrupted() throws IOException {
    try (NewFile file = FILES.newFile(bucket + "/file")) {
      file.write(noise(PART + 1));
      assertThat(s3.openUploads(bucket)).containsExactly("file");
      Thread.currentThread().interrupt();
    }
    assertThat(Thread.interrupted()).isTrue();
    assertNothingIsLeft();
  }

  @Test
  void onlyTheUploadsOfDeadWritersAreDropped() throws IOException {
    for (String key : List.of("t/a/dead", "t/alive", "t2/dead")) {
      var unused = new Multipart(Address.of(bucket + "/" + key));
    }
    FILES.dropUnfinished(bucket + "/t", it -> it.name().equals("dead"));
    assertThat(s3.openUploads(bucket)).containsExactlyInAnyOrder("t/alive", "t2/dead");
  }

  @Test
  void aFailedLastPartIsNeverASuccess() throws IOException {
    faults.inject(it -> it.is("PUT", "partNumber=2"), 1, server -> Reply.error(400, "BadDigest"));
    NewFile file = FILES.newFile(bucket + "/file");
    file.write(noise(PART + 1));
    assertThatThrownBy(file::commit).hasMessageContaining("BadDigest");
    assertThatThrownBy(file::commit).hasMessageContaining("failed");
    file.close();
    file.close();
    assertThatThrownBy(file::commit).hasMessageContaining("failed");
    assertNothingIsLeft();
  }

  @Test
  void aReadGoesOnWhereItsConnectionClosed() throws IOException {
    s3.put(bucket + "/text", "one\ntwo\nsix\n");
    Entry file = FILES.find(bucket + "/text");
    faults.always(it -> it.is("GET", "/text"), server -> server.call().cutAt(4));
    assertThat(read(file, 0, file.size)).asString(UTF_8).isEqualTo("one\ntwo\nsix\n");

    faults.reset();
    faults.inject(it -> it.is("GET", "/text"), 1, server -> server.call().cutAt(4));
    faults.always(it -> it.is("GET", "/text"), server -> server.call().cutAt(0));
    assertThatThrownBy(() -> read(file, 0, file.size))
        .hasMessageContaining(bucket + "/text from byte 4");
  }

  @Test
  void anObjectThatIsReplacedAtTheSameSizeIsNamed() throws IOException {
    s3.put(bucket + "/in/a", "old old");
    Entry file = FILES.list(bucket + "/in").get(0);
    assertThat(read(file, 0, 3)).asString(UTF_8).isEqualTo("old");
    s3.put(bucket + "/in/a", "new new");
    assertThatThrownBy(() -> read(file, 4, 7)).hasMessageContaining(bucket + "/in/a has changed");
    assertThat(faults.requests())
        .filteredOn(it -> it.is("GET", "/in/a"))
        .hasSize(2)
        .allMatch(it -> file.version.equals(it.headers().get("If-Match")));
  }

  @Test
  void aConditionalPutKnowsItsOwnCommitAndTriesAgainAfterAConflict() throws IOException {
    String log = bucket + "/log/0";
    faults.inject(
        ObjectsTest::commitsLog, 1, server -> Reply.error(409, "ConditionalRequestConflict"));
    var lost = faults.inject(ObjectsTest::commitsLog, 1, Fault.LOST_REPLY);
    assertThat(FILES.createIfAbsent(log, "first".getBytes(UTF_8))).isTrue();
    assertThat(lost).hasValue(0);
    assertThat(FILES.createIfAbsent(log, "second".getBytes(UTF_8))).isFalse();
    assertThat(texts(bucket)).containsExactly("first");
  }

  @Test
  void aStoreThatIgnoresTheConditionIsRefused() {
    faults.always(
        it -> it.has("If-None-Match"),
        server -> {
          s3.keys(bucket).forEach(key -> s3.delete(bucket + "/" + key));
          return server.call();
        });
    assertThatThrownBy(() -> FILES.createIfAbsent(bucket + "/log/0", new byte[1]))
        .hasMessageContaining("ignores If-None-Match");
    assertNothingIsLeft();
  }

  @Test
  void theOptionalChecksumsCanBeSwitchedOff() throws IOException {
    faults.always(
        it -> it.headers().toString().matches("(?i).*x-amz-(trailer|checksum-crc|sdk-checksum).*"),
        server -> Reply.error(400, "InvalidArgument"));
    assertThatThrownBy(() -> save(bucket + "/out", true, "a")).hasMessageContaining("400");
    System.setProperty("aws.requestChecksumCalculation", "when_required");
    try {
      save(bucket + "/out", true, "a", "b");
      save(bucket + "/out", true, "c".repeat(PART + 1));
    } finally {
      System.clearProperty("aws.requestChecksumCalculation");
    }
    assertThat(s3.keys(bucket)).containsExactly("out/_SUCCESS", "out/part-0");
    assertThat(s3.get(bucket + "/out/part-0")).hasSize(PART + 1);
  }

  @Test
  void aListingThatIsCutShortIsNeverTakenForWhole() {
    s3.put(bucket + "/in/a", "a");
    faults.always(it -> it.is("GET", "list-type"), server -> server.call().withBody(""));
    assertThatThrownBy(() -> FILES.list(bucket + "/in")).hasMessageContaining("Cannot list");
  }

  @Test
  void rangesAreFetchedAtOnceWithinTheWindowAndNearOnesTogether() throws IOException {
    s3.put(bucket + "/file", new byte[ReadAhead.WINDOW_BYTES + (8 << 20)]);
    Entry file = FILES.find(bucket + "/file");
    var together = new CountDownLatch(4);
    faults.always(
        it -> it.is("GET", "/file"),
        server -> {
          together.countDown();
          together.await();
          return server.call();
        });
    Ranges ranges = FILES.ranges(file);
    var near = List.of(new Range(0, 10), new Range(100, 200), new Range(1 << 20, file.size));
    ranges.expect(List.of(near).iterator());
    ranges.read(100, new byte[50], 0, 50);
    ranges.close();
    assertThat(faults.requests())
        .filteredOn(it -> it.is("GET", "/file"))
        .extracting(it -> it.headers().get("Range"))
        .contains("bytes=0-199")
        .hasSizeBetween(4, 10);
  }

  @Test
  void rangesGiveTheObjectsBytesWhateverWasExpected() throws IOException {
    byte[] bytes = noise(3 << 20);
    s3.put(bucket + "/file", bytes);
    Entry file = FILES.find(bucket + "/file");
    for (int seed = 0; seed < 10; seed++) {
      var random = new Random(seed);
      List<List<Range>> rounds = new ArrayList<>();
      while (rounds.size() < 3) {
        rounds.add(
            random
                .longs(random.nextInt(6), -100, bytes.length)
                .mapToObj(
                    start -> new Range(start, start + random.nextInt(1 << random.nextInt(22))))
                .toList());
      }
      Ranges ranges = FILES.ranges(file);
      ranges.read(bytes.length - 8, new byte[8], 0, 8);
      ranges.expect(rounds.iterator());
      for (Range range : rounds.stream().flatMap(List::stream).toList()) {
        int start = (int) Math.max(0, range.start());
        int end = (int) Math.min(bytes.length, range.end() + 100L * random.nextInt(2));
        byte[] read = new byte[Math.max(0, end - start)];
        ranges.read(start, read, 0, read.length);
        assertThat(Arrays.mismatch(read, Arrays.copyOfRange(bytes, start, start + read.length)))
            .as("seed %s", seed)
            .isNegative();
      }
      ranges.close();
    }
  }
}
