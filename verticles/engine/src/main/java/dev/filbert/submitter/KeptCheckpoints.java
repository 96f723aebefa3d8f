package dev.filbert.submitter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.filbert.cluster.Secrets;
import dev.filbert.io.FileSystems;
import dev.filbert.io.KeptFolder;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Fingerprint;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Sources;
import dev.filbert.plan.Terminals;
import dev.filbert.serial.Canonical;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A resumable run's checkpoints, which outlive the try. A later one reads them if every checksum
 * holds. Their content is part of their fingerprint, so whatever was built on one that is lost is
 * not taken for something built on its replacement.
 */
final class KeptCheckpoints {
  /** The note that has the locations of the run's folders, each ended by a zero. */
  private static final String FOLDERS = "checkpoint-folders-v1";

  private record Kept(
      KeptFolder folder, List<Sources.SavedFile> files, List<Additions.Added> added) {}

  private final Resumption resumption;

  KeptCheckpoints(Resumption resumption) {
    this.resumption = resumption;
  }

  static void deleteAll(RunMemory memory) {
    for (String location : foldersIn(memory).split("\0", 0)) {
      try {
        if (!location.isEmpty()) {
          new KeptFolder(FileSystems.of(location), location, "").remove();
        }
      } catch (IOException e) {
        LoggerFactory.getLogger(KeptCheckpoints.class)
            .warn("Could not delete the checkpoints in {}: {}", location, e.toString());
      }
    }
  }

  /**
   * For the run's context.
   *
   * @param forThisTry saves a checkpoint that no later try could recognise
   */
  Future<Operator> save(
      PlannedDataset saved,
      PlannedDataset.SaveFirst work,
      Supplier<Future<Sources.Checkpoint>> forThisTry) {
    return resumption.additions.watching(
        saved.call,
        work.input(),
        watch ->
            resumption
                .keyOf("checkpoint", watch)
                .compose(
                    key ->
                        key.isEmpty()
                            ? forThisTry.get()
                            : findOrSave(key.get(), work.folder(), watch)
                                .map(kept -> new Sources.Checkpoint(kept.folder, kept.files)))
                .map(found -> adopt(saved, requireNonNull(work.input().fingerprint), found)));
  }

  private Future<Kept> findOrSave(String key, @Nullable String path, Additions.Watch watch) {
    Call call = watch.call;
    RunJobs run = resumption.run;
    return run.offLoop(call, () -> Optional.<Kept>ofNullable(resumption.recall(key)))
        .compose(
            found ->
                found.isEmpty()
                    ? saveAnew(key, path, watch)
                    : isIntact(call, found.get())
                        .compose(
                            intact -> {
                              if (intact) {
                                watch.restore(found.get().added);
                                return Future.succeededFuture(found.get());
                              }
                              return run.chore(call, found.get().folder::remove)
                                  .transform(removed -> saveAnew(key, path, watch));
                            }));
  }

  private Future<Boolean> isIntact(Call call, Kept kept) {
    Actions actions = resumption.actions;
    return actions
        .plan(new Lineage.Range(call, 0, 0, kept.files.size()))
        .compose(
            tasks ->
                actions.gatherAnew(
                    call, tasks, new Terminals.VerifyCheckpoint(kept.folder, kept.files)))
        .map(answers -> !Actions.concat(answers).contains(false));
  }

  private Future<Kept> saveAnew(String key, @Nullable String path, Additions.Watch watch) {
    Call call = watch.call;
    Actions actions = resumption.actions;
    return resumption
        .run
        .offLoop(call, () -> newFolder(path, key))
        .compose(
            folder ->
                actions
                    .gatherAnew(call, watch.dataset, new Terminals.WriteCheckpoint(folder))
                    .recover(failure -> actions.undo(call, folder::remove, failure))
                    .map(files -> new Kept(folder, Actions.concat(files), watch.added())))
        .compose(kept -> resumption.run.chore(call, () -> resumption.record(key, kept)).map(kept));
  }

  private Operator adopt(PlannedDataset saved, Fingerprint input, Sources.Checkpoint found) {
    String content =
        found.files().stream().map(file -> file.size() + ":" + file.checksum()).toList().toString();
    var version = new InputVersion(saved.call.site, content, List.of());
    saved.version = version;
    saved.fingerprint =
        new Fingerprint(Canonical.hash(input.recipe(), content), input.code(), input.doubt());
    resumption.inputs.add(version);
    return found;
  }

  /** The folder is noted before it is made, so that a kill leaves none that is unknown. */
  private synchronized KeptFolder newFolder(@Nullable String path, String key) throws IOException {
    RunMemory memory = resumption.memory;
    String prefix = Canonical.hash(key, memory.tryNumber()).substring(0, 16) + "-";
    String parent = path == null ? ownFolder().toString() : path.isEmpty() ? "." : path;
    KeptFolder folder = KeptFolder.of(parent, resumption.run.id().lasting(), prefix);
    String noted = foldersIn(memory);
    if (!noted.contains(folder.location() + "\0")) {
      memory.note(FOLDERS, (noted + folder.location() + "\0").getBytes(UTF_8));
    }
    folder.create();
    return folder;
  }

  /** One that lasts as long as the run's memory does. */
  private Path ownFolder() throws IOException {
    Path lasting = resumption.memory.checkpointFolder();
    if (lasting == null) {
      return requireNonNull(resumption.run.storage().shelf().scratch().newPath("kept").getParent());
    }
    Secrets.createOwnersFolder(lasting);
    return lasting;
  }

  private static String foldersIn(RunMemory memory) {
    byte[] noted = memory.recall(FOLDERS);
    return noted == null ? "" : new String(noted, UTF_8);
  }
}
