package dev.filbert.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.filbert.WriteId;
import dev.filbert.io.KeptFolder;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.NewFile;
import dev.filbert.s3.testing.FaultProxy;
import dev.filbert.s3.testing.FaultProxy.Fault;
import dev.filbert.s3.testing.FaultProxy.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommitTest extends OnS3 {
  private static final Fault DENIED = server -> Reply.error(403, "AccessDenied");
  private String out;

  @BeforeEach
  void nameTheOutput() {
    out = bucket + "/table/out";
  }

  private void failToSave(boolean overwrite, String... texts) throws IOException {
    Draft draft = FILES.create(out, overwrite, List.of());
    Map<String, String> winners = stage(draft, texts);
    assertThatThrownBy(() -> draft.publish(winners)).hasMessageContaining("AccessDenied");
    draft.discard();
  }

  private List<Entry> listed() throws IOException {
    return FILES.search(catalog -> catalog.listFiles(bucket, it -> it.name().matches("[a-z].*")));
  }

  @Test
  void losingAndLateAttemptsLeaveNothing() throws IOException {
    Draft draft = FILES.create(out, false, List.of());
    stage(draft, "loser", "winner");
    NewFile killed = draft.newFile("killed");
    killed.write(new byte[PART + 1]);
    NewFile late = draft.newFile("late");
    assertThat(s3.keys(out)).isEmpty();

    draft.publish(Map.of("day=1/part-0", "attempt-1"));
    assertThat(s3.openUploads(bucket)).isEmpty();
    assertThatThrownBy(late::commit).hasMessageContaining("its job has ended");
    late.close();
    killed.close();
    assertThat(s3.keys(bucket)).containsExactly("table/out/_SUCCESS", "table/out/day=1/part-0");
    assertThat(texts(bucket)).containsExactly("", "winner");
  }

  @Test
  void aFirstCommitThatFailsLeavesNothing() throws IOException {
    faults.always(it -> isCopy(it, "part-1"), DENIED);
    failToSave(false, "a", "b", "c");
    assertThat(s3.keys(bucket)).isEmpty();
  }

  @Test
  void anOverwriteThatFailsBeforeItHasReplacedAnythingLeavesTheOldOutput() throws IOException {
    save(out, false, "old");
    faults.always(it -> isCopy(it, "part-0"), DENIED);
    failToSave(true, "a", "b");
    assertThat(texts(bucket)).containsExactly("", "old");
  }

  @Test
  void anOverwriteThatFailsHalfwayKeepsTheNewDataAndNeedsAnotherOverwrite() throws IOException {
    save(out, false, "old 0", "old 1");
    faults.always(it -> it.is("DELETE", "/out/part-1"), DENIED);
    assertThatThrownBy(() -> failToSave(true, "new")).hasMessageContaining("is half committed");
    assertThat(texts(bucket + "/table/.filbert")).containsExactly("new");
    assertThatThrownBy(this::listed).hasMessageContaining(out + " is half committed");
    assertThatThrownBy(() -> save(out, false, "other")).hasMessageContaining("already exists");

    faults.reset();
    save(out, true, "newer");
    assertThat(texts(bucket)).containsExactly("", "newer");
  }

  /** A submitter for the next test to kill. */
  public static void main(String[] args) throws IOException {
    save(args[0], false, "dead 0", "dead 1", "dead 2");
  }

  @Test
  void aCommitWhoseSubmitterWasKilledIsRepairedByRunningItAgain() throws Exception {
    faults.always(
        it -> isCopy(it, "part-1"),
        server -> {
          new CountDownLatch(1).await();
          return null;
        });
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classes = System.getProperty("java.class.path");
    var command = new ProcessBuilder(java, "-cp", classes, CommitTest.class.getName(), out);
    command.environment().putAll(s3.environment());
    Process submitter = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      await().forever().until(() -> s3.keys(out + "/part").size() == 2 || !submitter.isAlive());
    } finally {
      submitter.destroyForcibly().waitFor();
    }
    assertThatThrownBy(this::listed).hasMessageContaining(out + " is half committed");

    faults.reset();
    save(out, false, "a", "b");
    assertThat(texts(bucket)).containsExactly("", "a", "b");
  }

  @Test
  void ofTwoCommitsAtOnceOneWaitsForTheOther() throws Exception {
    var patient = new S3FileSystem(Limits.DEFAULT);
    Draft first = patient.create(out, true, List.of());
    Draft second = patient.create(out, true, List.of());
    Draft refused = patient.create(out, false, List.of());
    Map<String, String> seconds = stage(second, "second");
    var waiting =
        new FutureTask<>(
            () -> {
              second.publish(seconds);
              return true;
            });
    faults.inject(
        it -> isCopy(it, "part-1"),
        1,
        server -> {
          new Thread(waiting).start();
          await()
              .until(
                  () ->
                      faults.requests().stream().filter(it -> it.is("GET", Marker.NAME)).count()
                          > 2);
          return server.call();
        });
    first.publish(stage(first, "first", "first"));
    waiting.get();
    assertThatThrownBy(() -> refused.publish(stage(refused, "third")))
        .hasMessageContaining("already exists");
    refused.discard();
    assertThat(texts(bucket)).containsExactly("", "second");
  }

  @Test
  void aCommitSurvivesTheLossOfAnyReply() throws IOException {
    save(out, false, "old", "old");
    var seen = ConcurrentHashMap.<String>newKeySet();
    faults.always(it -> !it.is("HEAD", "") && seen.add(it.line()), Fault.LOST_REPLY);
    save(out, true, "new");
    assertThat(texts(bucket)).containsExactly("", "new");
  }

  @Test
  void aCommitThatPassesDuringAListingIsSeenWhole() throws IOException {
    save(out, false, "a", "a");
    // No marker is in sight at any request, yet the first two answers are of different outputs.
    faults.inject(
        it -> it.is("HEAD", "/out/part-1"),
        1,
        server -> {
          save(out, true, "bb", "bb");
          return server.call();
        });
    assertThat(FILES.search(it -> List.of(it.find(out + "/part-0"), it.find(out + "/part-1"))))
        .extracting(file -> file.size)
        .containsExactly(2L, 2L);
  }

  @Test
  void aFolderThatKeepsGrowingCanBeListed() throws IOException {
    s3.put(out + "/first", "a");
    faults.always(
        it -> it.is("GET", "list-type"),
        server -> {
          s3.put(out + "/file-" + faults.requests().size(), "a");
          return server.call();
        });
    assertThat(listed()).hasSize(2);
  }

  @Test
  void theStagedFilesOfADeadJobGoWithTheNextCommit() throws IOException {
    s3.put(bucket + "/table/.filbert-staging-v1/out/dead/.lease", "");
    s3.put(bucket + "/table/.filbert-staging-v1/out/dead/attempt.staged", "dead");
    save(out, false, "a");
    assertThat(texts(bucket)).containsExactly("", "a");
  }

  @Test
  void aWholeBucketOrAPathWithStepsIsNoOutput() {
    for (String path : List.of("", "/", "/a/../b", "/a//b", "/.")) {
      assertThatThrownBy(() -> save(bucket + path, true)).hasMessageContaining("Name a folder");
    }
  }

  @Test
  void aFolderKnowsItsWriteAndRefusesAnEarlierTry() throws IOException {
    String out = bucket + "/out";
    Draft paused = FILES.create(out, false, List.of());
    paused.sign(new WriteId("abc", 1));
    Map<String, String> old = stage(paused, "old");
    assertThat(FILES.takeOver(out, new WriteId("abc", 2))).isFalse();
    assertThatThrownBy(() -> paused.publish(old)).hasMessageContaining("has gone");

    Draft owner = FILES.create(out, false, List.of());
    owner.sign(new WriteId("abc", 2));
    assertThat(FILES.takeOver(out, new WriteId("abc", 1))).isFalse();
    owner.publish(stage(owner, "new"));
    assertThat(FILES.takeOver(out, new WriteId("abc", 3))).isTrue();
    assertThat(FILES.holdsNothing(out)).isFalse();
    assertThat(FILES.holdsNothing(out + "2")).isTrue();
    assertThat(FILES.takeOver(out, new WriteId("abd", 3))).isFalse();
    assertThat(texts(out + "/part")).containsExactly("new");
  }

  @Test
  void soDoesASingleFileOfOnePartOrMore() throws IOException {
    for (int size : new int[] {1, PART + 1}) {
      String out = bucket + "/file" + size;
      FileDraft paused = FILES.createFile(out, false, List.of());
      paused.sign(new WriteId("abc", 1));
      assertThat(FILES.takeOver(out, new WriteId("abc", 2))).isFalse();
      assertThatThrownBy(() -> paused.result().commit()).hasMessageContaining("took it for dead");

      FileDraft owner = FILES.createFile(out, false, List.of());
      owner.sign(new WriteId("abc", 2));
      try (NewFile file = owner.result()) {
        file.write(new byte[size]);
        file.commit();
      }
      assertThat(FILES.takeOver(out, new WriteId("abc", 3))).isTrue();
      assertThat(FILES.takeOver(out, new WriteId("abd", 3))).isFalse();
    }
  }

  @Test
  void ofTwoRacingSingleFilesOneWinsAndALostReplyIsNoRace() throws IOException {
    for (int size : new int[] {1, PART + 1}) {
      String out = bucket + "/raced" + size;
      Predicate<FaultProxy.Request> last = it -> it.has("if-none-match");
      faults.inject(
          last,
          1,
          server -> {
            s3.put(out, "first");
            return server.call();
          });
      assertThatThrownBy(() -> saveFile(out, size)).hasMessageContaining("already exists");
      assertThat(s3.get(out)).asString().isEqualTo("first");

      s3.delete(out);
      faults.inject(last, 1, FaultProxy.Fault.LOST_REPLY);
      saveFile(out, size);
      assertThat(s3.get(out)).hasSize(size);
    }
  }

  private static void saveFile(String path, int size) throws IOException {
    try (NewFile file = FILES.createFile(path, false, List.of()).result()) {
      file.write(new byte[size]);
      file.commit();
    }
  }

  @Test
  void aKeptCheckpointIsReadAndRemoved() throws IOException {
    var folder = KeptFolder.of(bucket + "/saved", "run", "first-");
    folder.create();
    try (NewFile file = folder.newFile("0")) {
      file.write(7);
      file.commit();
    }
    try (var in = folder.read("0")) {
      assertThat(in.readAllBytes()).containsExactly(7);
    }
    KeptFolder.of(bucket + "/saved", "run", "").remove();
    assertThat(s3.keys(bucket + "/saved")).isEmpty();
  }
}
