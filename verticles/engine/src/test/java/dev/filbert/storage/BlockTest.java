package dev.filbert.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockTest {
  @TempDir Path work;
  private ScratchFolder scratch;

  @BeforeEach
  void open() {
    scratch = new ScratchFolder(work);
  }

  @AfterEach
  void nothingIsLeft() throws IOException {
    scratch.close();
    assertThat(work).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 300_000, 100_000_000})
  void framesOfAnySizeComeBackInOrderWhereverTheyAreKept(long memory) {
    var shelf = new BlockShelf(new MemoryBudget(memory), scratch);
    var random = new Random(memory);
    List<List<byte[]>> written = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Block block = shelf.newBlock("shuffle");
    for (int size :
        new int[] {1, 5000, Pieces.MAX_SIZE, Pieces.MAX_SIZE + 1, 1_000_000, 7, 40_000, 2}) {
      byte[] frame = new byte[size];
      if (random.nextBoolean()) {
        random.nextBytes(frame);
      }
      int bucket = 2 * random.nextInt(2);
      written.get(bucket).add(frame);
      block.append(bucket, frame, size);
    }
    block.seal();

    for (int bucket = 0; bucket < 3; bucket++) {
      assertThat(frames(block.read(bucket))).containsExactlyElementsOf(written.get(bucket));
    }
    assertThat(shelf.diskBytes() > 0).isEqualTo(memory < 1_000_000);
    block.free();
    assertThat(shelf.budget().used()).isZero();
    assertThat(shelf.diskBytes()).isZero();
  }

  @Test
  void theLeastRecentlyUsedBlockMovesToDiskUnderItsReader() {
    var shelf = new BlockShelf(new MemoryBudget(70_000), scratch);
    Block old = filled(shelf, "a");
    Frames reader = old.read(0);
    assertThat(reader.next(new Frame())).isTrue();
    Block recent = filled(shelf, "b");
    assertThat(shelf.diskBytes()).isZero();

    Block newest = filled(shelf, "c");

    assertThat(shelf.diskBytes()).isPositive();
    assertThat(frames(reader)).containsExactly(new byte[10_000]);
    recent.free();
    newest.free();
    assertThat(shelf.budget().used()).isZero();
  }

  @Test
  void aDamagedDeletedOrFreedBlockIsUnreadableRatherThanWrong() throws IOException {
    var shelf = new BlockShelf(new MemoryBudget(0), scratch);
    Block block = filled(shelf, "a");
    Path file;
    try (Stream<Path> files = Files.walk(work)) {
      file =
          files
              .filter(path -> path.getFileName().toString().startsWith("block"))
              .findFirst()
              .orElseThrow();
    }
    byte[] intact = Files.readAllBytes(file);

    for (int at = 0; at < intact.length; at++) {
      byte[] damaged = intact.clone();
      damaged[at] ^= 4;
      Files.write(file, damaged);
      assertThatThrownBy(() -> frames(block.read(0))).isInstanceOf(BlockUnreadableException.class);
    }
    Files.delete(file);
    assertThatThrownBy(() -> frames(block.read(0))).isInstanceOf(BlockUnreadableException.class);
    block.free();
    assertThatThrownBy(() -> frames(block.read(0))).isInstanceOf(BlockUnreadableException.class);
  }

  @Test
  void aSweepRemovesTheFolderOfADeadProcessAndNoOther() throws IOException {
    Path live = scratch.newPath("x").getParent();
    Path abandoned = Files.createDirectory(work.resolve("filbert-scratch-dead"));
    Files.createFile(abandoned.resolve("lock"));
    Files.createFile(abandoned.resolve("block-1"));

    new ScratchFolder(work).prepare();

    assertThat(abandoned).doesNotExist();
    assertThat(live).exists();
  }

  @Test
  void aFolderThatCannotBeWrittenIsNamed() throws IOException {
    Path file = Files.createFile(work.resolve("file"));
    var shelf = new BlockShelf(new MemoryBudget(0), new ScratchFolder(file.resolve("below")));

    assertThatThrownBy(shelf.scratch()::prepare)
        .hasMessageContaining(file.resolve("below") + " cannot be written");
    assertThatThrownBy(() -> filled(shelf, "a"))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("Cannot write in " + file);
    Files.delete(file);
  }

  private static Block filled(BlockShelf shelf, String family) {
    Block block = shelf.newBlock(family);
    block.append(0, new byte[10_000], 10_000);
    block.append(0, new byte[10_000], 10_000);
    return block.seal();
  }

  private static List<byte[]> frames(Frames frames) {
    List<byte[]> read = new ArrayList<>();
    for (Frame frame = new Frame(); frames.next(frame); ) {
      read.add(Arrays.copyOf(frame.bytes(), frame.length()));
    }
    return read;
  }
}
