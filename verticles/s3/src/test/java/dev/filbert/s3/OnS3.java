package dev.filbert.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.NewFile;
import dev.filbert.s3.testing.FaultProxy;
import dev.filbert.s3.testing.S3Server;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** A server for each test class, and an empty bucket for each test. */
abstract class OnS3 {
  static final int PART = 5 << 20;
  static final S3FileSystem FILES = new S3FileSystem(new Limits(PART, PART, Duration.ofSeconds(1)));

  static S3Server s3;
  static FaultProxy faults;
  String bucket;

  @BeforeAll
  static void startServer() throws Exception {
    System.setProperty("aws.maxAttempts", "3");
    s3 = new S3Server();
    faults = s3.faults();
  }

  @AfterAll
  static void stopServer() throws Exception {
    s3.close();
  }

  @BeforeEach
  void makeBucket() {
    faults.reset();
    bucket = s3.newBucket();
  }

  /** Stages a file for each text, and gives the names to publish them by. */
  static Map<String, String> stage(Draft draft, String... texts) throws IOException {
    Map<String, String> winners = new LinkedHashMap<>();
    for (String text : texts) {
      String attempt = "attempt-" + winners.size();
      try (NewFile file = draft.newFile(attempt)) {
        file.write(text.getBytes(UTF_8));
        file.commit();
      }
      winners.put("part-" + winners.size(), attempt);
    }
    return winners;
  }

  static void save(String folder, boolean overwrite, String... texts) throws IOException {
    Draft draft = FILES.create(folder, overwrite, List.of());
    draft.publish(stage(draft, texts));
  }

  /** The text of each object whose path starts with this one. */
  List<String> texts(String path) {
    return s3.keys(path).stream()
        .map(key -> new String(s3.get(bucket + "/" + key), UTF_8))
        .toList();
  }

  static boolean isCopy(FaultProxy.Request request, String to) {
    return request.is("PUT", to) && request.has("x-amz-copy-source");
  }
}
