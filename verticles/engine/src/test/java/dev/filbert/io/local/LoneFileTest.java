package dev.filbert.io.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoneFileTest {
  private final LocalDisk disk = new LocalDisk();
  @TempDir Path folder;

  @Test
  void aFileAppearsOnlyAtItsCommit() throws IOException {
    Path target = folder.resolve("a/b/file");
    try (NewFile file = disk.newFile(target.toString())) {
      file.write('x');
    }
    assertThat(target.getParent()).isEmptyDirectory();
    try (NewFile file = disk.newFile(target.toString())) {
      file.write('y');
      assertThat(target).doesNotExist();
      file.commit();
    }
    assertThat(target).hasContent("y");
    assertThat(disk.find(target.toString()).modified).isEqualTo(target.toFile().lastModified());
  }

  @Test
  void onlyTheFirstCreatorSucceeds() throws IOException {
    String location = folder.resolve("log/0").toString();
    assertThat(disk.createIfAbsent(location, "first".getBytes(UTF_8))).isTrue();
    assertThat(disk.createIfAbsent(location, "second".getBytes(UTF_8))).isFalse();
    assertThat(Path.of(location)).hasContent("first");
    disk.delete(List.of(location, location));
    assertThat(folder.resolve("log")).isEmptyDirectory();
  }
}
