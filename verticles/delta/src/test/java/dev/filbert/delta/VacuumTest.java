package dev.filbert.delta;

import static dev.filbert.delta.ForeignLog.field;
import static dev.filbert.delta.ForeignLog.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.delta.table.Mode;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class VacuumTest extends Tables {
  private static void age(Path file, Duration age) throws IOException {
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
  }

  private Path plant(String name, int days) throws IOException {
    Path file = Path.of(table, name);
    Files.createDirectories(file.getParent());
    age(Files.createFile(file), Duration.ofDays(days));
    return file;
  }

  @Test
  void versionsWithinTheTimeStayReadable() throws Exception {
    for (int version = 0; version < 3; version++) {
      write(sales(version, version + 2, 1), byDay().overwrite());
      age(log(version, "json"), Duration.ofHours(5 - 2 * version));
    }
    for (Path file : dataFiles()) {
      age(file, Duration.ofDays(100));
    }

    assertThat(Delta.vacuum(table, Duration.ofSeconds(Long.MAX_VALUE))).isZero();
    assertThat(Delta.vacuum(table, Duration.ofHours(4))).isZero();
    assertThat(Delta.vacuum(table, Duration.ofHours(2))).isEqualTo(2);
    assertThat(read(Delta.source(table, Sale.class).version(1))).isEqualTo(sales(1, 3, 1));
    assertThatThrownBy(() -> read(Delta.source(table, Sale.class).version(0)))
        .hasMessageContaining("vacuum");
    assertThat(Delta.vacuum(table, Duration.ZERO)).isEqualTo(2);
    assertThat(read(Sale.class)).isEqualTo(sales(2, 4, 1));
  }

  @Test
  void aRunningWritersFilesStay() throws Exception {
    write(sales(0, 2, 1), byDay());
    write(sales(2, 4, 1), byDay().overwrite());
    var deleted = new AtomicInteger();
    Interference.Step vacuuming =
        commit -> {
          deleted.set(Delta.vacuum(table, Duration.ZERO));
          return commit.call();
        };
    write(sales(4, 6, 1), Interference.sink(table, Mode.APPEND, vacuuming));

    assertThat(deleted).hasValue(2);
    assertThat(read(Sale.class)).isEqualTo(sales(2, 6, 1));
  }

  @Test
  void whatDeadWritersLeftGoesAfterAWeekAndNothingElseDoes() throws Exception {
    write(sales(0, 2, 1), byDay());
    List<Path> dead =
        List.of(plant("day=1/x.parquet", 8), plant("day=1/." + UUID.randomUUID() + ".tmp", 8));
    List<Path> others =
        List.of(
            plant("day=1/young.parquet", 6),
            plant("notes.txt", 8),
            plant("_change_data/x.parquet", 8),
            plant("inner/x.parquet", 8),
            plant("inner/_delta_log/x.json", 8),
            plant("../elsewhere/x.parquet", 8));
    Files.createSymbolicLink(Path.of(table, "link"), folder.resolve("elsewhere"));

    assertThat(Delta.vacuum(table, Duration.ofDays(9))).isZero();
    assertThat(Delta.vacuum(table, Duration.ZERO)).isEqualTo(2);
    assertThat(dead).noneMatch(Files::exists);
    assertThat(others).allMatch(Files::exists);
    assertThatThrownBy(() -> Delta.vacuum(folder + "/elsewhere", Duration.ZERO))
        .hasMessageContaining("no Delta table");
  }

  @Test
  void deletionVectorsAndFilesNamedThroughALinkStayWhileTheyAreNeeded() throws Exception {
    var log = new ForeignLog(table).protocol(List.of("deletionVectors"), List.of());
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of(table));
    JsonObject file = log.file("a.parquet", "select range id from range(4)");
    file.put("path", link.resolve("a.parquet").toUri().toString());
    JsonObject first = log.deleting(file, false, 0);
    log.metadata(struct(field("id", "long")), List.of()).action("add", first).commit(0);
    log.remove(first).action("add", log.deleting(file, false, 0, 1)).commit(1);
    for (Path old : dataFiles()) {
      age(old, Duration.ofDays(100));
    }
    record Id(long id) {}

    assertThat(Delta.vacuum(table, Duration.ofHours(1))).isZero();
    assertThat(Delta.vacuum(table, Duration.ZERO)).isEqualTo(1);
    assertThat(read(Id.class)).containsExactly(new Id(2), new Id(3));
    write(List.of(new Id(9)), Delta.sink(table, Id.class).overwrite());
    assertThat(read(Id.class)).containsExactly(new Id(9));
  }
}
