package dev.filbert.io;

import static dev.filbert.io.Splits.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.spi.CurrentTask;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSinkTest {
  @TempDir Path folder;

  @SuppressWarnings("unchecked")
  private static Sink.Output<String, String> open(FileSink<String> sink, Path... inputs)
      throws Exception {
    return (Sink.Output<String, String>) sink.open(List.of(inputs));
  }

  private FileSink<String> sink(String name) {
    return TextFiles.sink(folder.resolve(name).toString());
  }

  private static String attempt(Sink.Output<String, String> output, Iterator<String> records)
      throws Exception {
    String id = UUID.randomUUID().toString();
    CurrentTask.set(
        (TaskContext)
            Proxy.newProxyInstance(
                TaskContext.class.getClassLoader(),
                new Class<?>[] {TaskContext.class},
                (p, m, a) -> id));
    try {
      return output.write(records);
    } finally {
      CurrentTask.set(null);
    }
  }

  private static String attempt(Sink.Output<String, String> output, String line) throws Exception {
    return attempt(output, List.of(line).iterator());
  }

  private static void save(FileSink<String> sink, String... partitions) throws Exception {
    var output = open(sink);
    List<String> receipts = new ArrayList<>();
    for (String partition : partitions) {
      receipts.add(attempt(output, partition));
    }
    output.commit(receipts);
  }

  private static List<String> names(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.map(child -> child.getFileName().toString()).sorted().toList();
    }
  }

  @Test
  void onlyWinnersAppearAndOnlyAtTheCommit() throws Exception {
    var output = open(sink("deep/out"));
    attempt(output, "loser");
    String second = attempt(output, "b");
    String first = attempt(output, "a");
    assertThat(folder.resolve("deep")).doesNotExist();

    output.commit(List.of(first, second));

    assertThat(names(folder)).containsExactly("deep");
    assertThat(names(folder.resolve("deep/out")))
        .containsExactly("_SUCCESS", "part-00000", "part-00001");
    assertThat(lines(folder.resolve("deep/out"), 1)).containsExactly("a", "b");
  }

  @Test
  void attemptsThatOutliveTheCommitLeaveNoTrace() throws Exception {
    var output = open(sink("out"));
    String winner = attempt(output, "won");
    Stream<String> straddling =
        Stream.of("zombie")
            .map(
                line -> {
                  org.assertj.core.api.Assertions.assertThatCode(
                          () -> output.commit(List.of(winner)))
                      .doesNotThrowAnyException();
                  return line;
                });
    attempt(output, straddling.iterator());
    assertThatThrownBy(() -> attempt(output, "late"))
        .hasMessageContaining("Cannot write to " + folder);

    assertThat(names(folder)).containsExactly("out");
    assertThat(lines(folder, 1)).containsExactly("won");
  }

  @Test
  void abortLeavesNothing() throws Exception {
    var output = open(sink("deep/out"));
    attempt(output, "a");
    output.abort();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void anExistingPathIsRefusedAtTheStartAndAtTheCommit() throws Exception {
    var slower = open(sink("out"));
    save(sink("out"), "first");
    assertThatThrownBy(() -> open(sink("out"))).hasMessageContaining("out already exists");
    assertThatThrownBy(() -> slower.commit(List.of(attempt(slower, "second"))))
        .hasMessageContaining("already exists");
    slower.abort();
    assertThat(names(folder)).containsExactly("out");
    assertThat(lines(folder, 1)).containsExactly("first");
  }

  @Test
  void twoPartitionsReplaceFiveWhole() throws Exception {
    save(sink("out"), "1", "2", "3", "4", "5");
    open(sink("out").overwrite()).abort();
    assertThat(lines(folder, 1)).hasSize(5);
    save(sink("out").overwrite(), "a", "b");
    assertThat(lines(folder, 1)).containsExactly("a", "b");
    assertThat(names(folder)).containsExactly("out");
  }

  @Test
  void aJobCannotOverwriteWhatItReadsByAnyName() throws Exception {
    save(sink("out"), "kept");
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("out"));
    for (String target : List.of("out", "link", "out/../out")) {
      for (String input : List.of("out/part-00000", "link/part-00000")) {
        assertThatThrownBy(() -> open(sink(target).overwrite(), folder.resolve(input)))
            .hasMessageContaining("the job reads");
      }
    }
    assertThat(lines(folder.resolve("out"), 1)).containsExactly("kept");
  }

  @Test
  void theFoldersNameChoosesTheCompression() throws Exception {
    save(sink("out.gz"), "a");
    assertThat(names(folder.resolve("out.gz"))).contains("part-00000.gz");
    assertThat(lines(folder.resolve("out.gz"), 1)).containsExactly("a");
  }

  @Test
  void halfASurrogatePairIsNotWrittenAsAQuestionMark() throws Exception {
    var output = open(sink("out"));
    assertThatThrownBy(() -> attempt(output, "\uD83D")).hasMessageContaining("surrogate");
    output.abort();
  }

  @Test
  void aFullDiskNamesTheFolder() throws Exception {
    Path full = Path.of("/dev/full");
    assumeTrue(Files.exists(full), "needs a device that is always full");
    var file = new AttemptFile(full, folder.resolve("out"));
    assertThatThrownBy(
            () -> {
              try (file) {
                file.write(1);
              }
            })
        .hasMessageContaining("Cannot write to " + folder.resolve("out"));
  }

  @Test
  void aSubmittersStagingIsSweptOnlyOnceItIsDead() throws Exception {
    Process submitter =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Waiting.class.getName(),
                folder.resolve("theirs").toString())
            .start();
    try {
      assertThat(submitter.inputReader().readLine()).isEqualTo("open");
      save(sink("a"), "a");
      assertThat(names(folder)).hasSize(2);
    } finally {
      submitter.destroyForcibly().waitFor();
    }
    save(sink("b"), "b");
    assertThat(names(folder)).containsExactly("a", "b");
  }

  @Test
  void aCommitThatDiedBetweenItsRenamesGivesTheOldOutputBack() throws Exception {
    Path staging = folder.resolve(".filbert-staging-v1-0");
    Files.createDirectories(staging.resolve("result"));
    Files.writeString(
        Files.createDirectories(staging.resolve("replaced/out")).resolve("part-00000"), "old");
    Files.createFile(staging.resolve("lock"));

    assertThatThrownBy(() -> open(sink("out"))).hasMessageContaining("already exists");
    assertThat(names(folder)).containsExactly("out");
    assertThat(lines(folder, 1)).containsExactly("old");
  }

  static final class Waiting {
    public static void main(String[] args) throws Exception {
      TextFiles.sink(args[0]).open(List.of());
      System.out.println("open");
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
