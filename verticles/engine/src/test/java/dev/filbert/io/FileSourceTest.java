package dev.filbert.io;

import static dev.filbert.io.Splits.lines;
import static dev.filbert.io.Splits.linesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Source;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FileSourceTest {
  @TempDir Path folder;

  /** Each file holds its own name. */
  private void create(String... names) throws IOException {
    for (String name : names) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), name + "\n");
    }
  }

  @Test
  void aFolderGivesItsVisibleFilesInPathOrder() throws Exception {
    create("b", "a", "day=2/c", ".hidden", "_SUCCESS", "_temporary/x");
    assertThat(lines(folder, 3)).containsExactly("a", "b", "day=2/c");
    assertThat(lines(folder.resolve(".hidden"), 1)).containsExactly(".hidden");
  }

  @Test
  void globsMatchEachFileOnce() throws Exception {
    create("a.log", "b.log", "c.txt", ".d.log", "x/e.log", "x/y/f.log");
    assertThat(lines(folder + "/*.log", 2)).containsExactly("a.log", "b.log");
    assertThat(lines(folder + "/{a,c}.???", 2)).containsExactly("a.log", "c.txt");
    assertThat(lines(folder + "/*/*.log", 2)).containsExactly("x/e.log");
    assertThat(lines(folder + "/**/*.log", 2))
        .containsExactly("a.log", "b.log", "x/e.log", "x/y/f.log");
    assertThat(lines(folder + "/x/**", 2)).containsExactly("x/e.log", "x/y/f.log");
  }

  @Test
  void aNameThatExistsIsNotAGlob() throws Exception {
    create("my data [1]/a{b}.txt", "my data 1/ab.txt");
    assertThat(lines(folder + "/my data [1]/a{b}.txt", 1)).containsExactly("my data [1]/a{b}.txt");
    assertThat(lines(folder + "/my data [1]/*.txt", 1)).containsExactly("my data [1]/a{b}.txt");
  }

  @Test
  void aFileThatLinksReachTwiceIsRefused() throws Exception {
    create("real/a");
    Files.createSymbolicLink(folder.resolve("latest"), folder.resolve("real"));
    assertThatThrownBy(() -> lines(folder, 1))
        .hasMessageContainingAll("latest/a", "real/a", "twice");
    assertThat(lines(folder + "/latest", 1)).containsExactly("real/a");
    Files.createSymbolicLink(folder.resolve("real/b"), Path.of("a"));
    assertThatThrownBy(() -> lines(folder + "/real/*", 1))
        .hasMessageContainingAll("real/b", "twice");
    assertThatThrownBy(() -> lines(folder + "/{real,real/a}", 1)).hasMessageContaining("slash");
  }

  @Test
  void whatCannotBeListedIsNamed() throws Exception {
    assertThatThrownBy(() -> lines(folder + "/none.txt", 1))
        .hasMessageContaining("none.txt does not exist");
    assertThatThrownBy(() -> lines(folder + "/*.none", 1))
        .hasMessageContainingAll("No input matches", "*.none");
    assertThatThrownBy(() -> lines(folder + "/a[", 1)).hasMessageContaining("a[ does not exist");
    assertThatThrownBy(() -> lines("ftp://host/a", 1)).hasMessageContaining("not a URL");
    for (String url : new String[] {Path.of("s3://bucket/a").toString(), "file:/a", "dbfs:/a"}) {
      assertThatThrownBy(() -> lines(url, 1)).hasMessageContaining("one slash");
    }
    assertThatThrownBy(() -> lines("./s3:/a", 1)).hasMessageContaining("does not exist");
    assertThatThrownBy(() -> lines("s3://bucket/a", 1)).hasMessageContaining("filbert-s3");
    Files.createSymbolicLink(folder.resolve("loop"), folder);
    assertThatThrownBy(() -> lines(folder, 1))
        .hasMessageContaining("loop links to a folder that holds it");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aNameThatTheLocaleCannotDecodeIsRefused() throws Exception {
    var touch = new ProcessBuilder("sh", "-c", "touch \"$(printf 'caf\\351')\"");
    assertThat(touch.directory(folder.toFile()).start().waitFor()).isZero();
    assertThatThrownBy(() -> lines(folder, 1)).hasMessageContainingAll("caf", "locale");
  }

  @Test
  void nothingToReadIsOneEmptyPartition() throws Exception {
    assertThat(linesOf(folder).split(4)).hasSize(1);
    Files.createFile(folder.resolve("empty"));
    assertThat(lines(folder, 4)).isEmpty();
  }

  @Test
  void smallFilesArePackedAndLargeOnesCut() throws Exception {
    String[] names = IntStream.range(1000, 1500).mapToObj(i -> "small/" + i).toArray(String[]::new);
    create(names);
    assertThat(linesOf(folder).split(4)).hasSize(4);
    assertThat(lines(folder, 7)).containsExactly(names);

    try (var sparse = new RandomAccessFile(folder.resolve("large").toFile(), "rw")) {
      sparse.setLength(1000L << 20);
    }
    assertThat(linesOf(folder.resolve("large")).split(2)).hasSize(8);
    assertThat(linesOf(folder.resolve("large")).split(49)).hasSize(49);
  }

  @Test
  void aFileThatChangedOrWentAfterListingIsNamed() throws Exception {
    create("a");
    Path file = folder.resolve("a");
    Source.Split<String> split = linesOf(file).split(1).get(0);
    assertThat(split.files()).containsExactly(file);

    Files.writeString(file, "b\n");
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    assertThatThrownBy(() -> Splits.read(split)).hasMessageContaining(file + " has changed");
    Files.delete(file);
    assertThatThrownBy(() -> Splits.read(split))
        .hasMessageContainingAll(file.toString(), "every executor");
  }

  @Test
  void aFileThatChangesWhileItIsReadFailsTheRead() throws Exception {
    create("a");
    try (Source.Records<String> records = linesOf(folder).split(1).get(0).open()) {
      records.next();
      Files.writeString(folder.resolve("a"), "longer\n");
      assertThatThrownBy(records::hasNext).hasMessageContaining("has changed");
    }
  }
}
