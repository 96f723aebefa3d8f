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
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSinkTest {
  @TempDir Path folder;

  @SuppressWarnings("unchecked")
  private static Sink.Output<String, Object> open(FileSink<String> sink, Path... inputs)
      throws Exception {
    return (Sink.Output<String, Object>) sink.open(List.of(inputs));
  }

  private FileSink<String> sink(String name) {
    return TextFiles.sink(folder.resolve(name).toString());
  }

  private static Object attempt(Sink.Output<String, Object> output, Iterator<String> records)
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

  private static Object attempt(Sink.Output<String, Object> output, String line) throws Exception {
    return attempt(output, List.of(line).iterator());
  }

  private static void save(FileSink<String> sink, String... partitions) throws Exception {
    var output = open(sink);
    List<Object> receipts = new ArrayList<>();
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
    Object second = attempt(output, "b");
    Object first = attempt(output, "a");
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
    Object winner = attempt(output, "won");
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
  void aSinksPlainTextIsNeverTakenForAnArchive() throws Exception {
    Files.writeString(folder.resolve("part-00000"), "BZh91AY&SY\n");
    Files.createFile(folder.resolve("_SUCCESS"));
    assertThat(Splits.lines(folder, 2)).containsExactly("BZh91AY&SY");
  }

  @Test
  void anInterruptDoesNotCloseWhatIsBeingRead() throws Exception {
    Files.writeString(folder.resolve("a.txt"), "bolt\nnut\n");
    Thread.currentThread().interrupt();
    try {
      assertThat(Splits.lines(folder, 2)).containsExactly("bolt", "nut");
    } finally {
      Thread.interrupted();
    }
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

  @ParameterizedTest
  @ValueSource(strings = {"table/out", "table", "table/*", "table/out/part-*", "link", "links"})
  void aReaderFinishesACommitThatStoppedBetweenItsRenames(String input) throws Exception {
    Path staging = folder.resolve("table/.filbert-staging-v1-0");
    Files.writeString(Files.createDirectories(staging.resolve("result")).resolve("part-0"), "new");
    Files.writeString(
        Files.createDirectories(staging.resolve("replaced/out")).resolve("part-0"), "old");
    Files.createFile(staging.resolve("lock"));
    Files.createSymbolicLink(folder.resolve("link"), Path.of("table/out"));
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("links")).resolve("a"), Path.of("../link/part-0"));

    assertThat(lines(folder.resolve(input), 1)).containsExactly("new");

    save(sink("table/other"), "other");
    assertThat(names(folder.resolve("table"))).containsExactly("other", "out");
    assertThat(lines(folder.resolve("table/out"), 1)).containsExactly("new");
  }

  @Test
  void aListingDuringOverwritesIsOfOneWholeOutput() throws Exception {
    save(sink("out"), "a");
    var writing =
        CompletableFuture.runAsync(
            () -> {
              try {
                for (int i = 0; i < 40; i++) {
                  save(sink("out").overwrite(), "bb", "bb", "bb");
                  save(sink("out").overwrite(), "a");
                }
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            });
    try {
      while (!writing.isDone()) {
        assertThat(Listing.of(folder.toString(), false).stream().map(InputFile::size).toList())
            .isIn(List.of(2L), List.of(3L, 3L, 3L));
      }
    } finally {
      writing.join();
    }
    assertThat(names(folder)).containsExactly("out");
  }

  @Test
  void aPathThatCouldNeverBeMadeIsRefusedAtTheStart() throws Exception {
    Files.createSymbolicLink(folder.resolve("broken"), folder.resolve("nowhere"));
    for (String name : List.of("n".repeat(300), "a/" + "n".repeat(300) + "/b", "broken/out")) {
      assertThatThrownBy(() -> open(sink(name))).isInstanceOf(IOException.class);
    }
    save(sink("absent/../out/."), "a");
    assertThat(names(folder)).containsExactly("broken", "out");
    assertThat(lines(folder.resolve("out"), 1)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"my out", "my out/inner"})
  void aMountPointIsRefusedAtTheStart(String mount) throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "unshare -rm mount --bind . .").start().waitFor() == 0,
        "needs a mount namespace of its own");
    Files.createDirectories(folder.resolve("my out/inner"));
    Process submitter =
        new ProcessBuilder(
                "unshare",
                "-rm",
                "sh",
                "-c",
                "mount --bind \"$0\" \"$0\" && exec \"$@\" </dev/null",
                folder.resolve(mount).toString(),
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Waiting.class.getName(),
                folder.resolve("my out").toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(submitter.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .contains(mount + " is a mount point");
    assertThat(names(folder)).containsExactly("my out");
  }

  static final class Waiting {
    public static void main(String[] args) throws Exception {
      TextFiles.sink(args[0]).overwrite().open(List.of());
      System.out.println("open");
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
