package dev.filbert.io;

import com.esotericsoftware.kryo.io.Output;
import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes a folder with one file for each partition, which appears whole or not at all. Every
 * executor must see the folder's parent.
 */
public final class FileSink<T> implements Sink<T> {
  private static final long serialVersionUID = 1;

  /** Writes one partition's file. It flushes what it has buffered, and may close the stream. */
  @FunctionalInterface
  public interface Format<T> extends Serializable {
    void write(Iterator<T> records, OutputStream out) throws Exception;
  }

  /** A format whose partitions can be written apart, as pieces, and then joined into one file. */
  @FunctionalInterface
  public interface Joinable<T> extends Format<T> {
    /** Writes a piece that follows another. The first is written as a whole file. */
    default void writeMore(Iterator<T> records, OutputStream out) throws Exception {
      write(records, out);
    }

    default void join(List<InputFile> pieces, OutputStream out) throws IOException {
      for (InputFile piece : pieces) {
        try (InputStream in = piece.read(0, piece.size())) {
          in.transferTo(out);
        }
      }
    }
  }

  private final String path;
  private final String extension;
  private final Format<T> format;
  private final boolean text;
  private final boolean overwrite;

  private FileSink(
      String path, String extension, Format<T> format, boolean text, boolean overwrite) {
    this.path = path;
    this.extension = extension;
    this.format = format;
    this.text = text;
    this.overwrite = overwrite;
  }

  /**
   * Files named like {@code part-00000.csv}, compressed if the folder is named like {@code x.gz}.
   */
  public static <T> FileSink<T> text(String path, String extension, Format<T> format) {
    return new FileSink<>(path, extension, format, true, false);
  }

  /** Files of a format that does its own compression. */
  public static <T> FileSink<T> binary(String path, String extension, Format<T> format) {
    return new FileSink<>(path, extension, format, false, false);
  }

  /** A sink that replaces whatever is at the path, once the job has succeeded. */
  public FileSink<T> overwrite() {
    return new FileSink<>(path, extension, format, text, true);
  }

  @Override
  public Output<T, ?> open(List<Path> inputs) throws IOException {
    FileSystem files = FileSystems.of(path);
    Optional<Compression> compression =
        text ? Compression.of(files.asPath(path).normalize()) : Optional.empty();
    String ending = extension + compression.map(Compression::ending).orElse("");
    return new Parts<>(files.create(path, overwrite, inputs), ending, format);
  }

  /** An attempt's receipt is the name of its file. */
  private record Parts<T>(Draft draft, String ending, Format<T> format)
      implements Output<T, String> {
    @Override
    public String write(Iterator<T> records) throws Exception {
      String name = TaskContext.get().attemptId() + ending;
      Optional<Compression> compression = Compression.of(Path.of("part" + ending));
      try (NewFile file = draft.newFile(name)) {
        try (OutputStream plain = file.buffered();
            OutputStream out =
                compression.isPresent() ? compression.get().compress(plain) : plain) {
          format.write(records, out);
        }
        file.commit();
      } catch (CharacterCodingException e) {
        throw new IOException(
            "A string holds half of a surrogate pair, which UTF-8 cannot store", e);
      }
      return name;
    }

    @Override
    public void commit(List<String> receipts) throws IOException {
      // Equal widths keep name order the same as partition order.
      int digits = Math.max(5, Integer.toString(receipts.size() - 1).length());
      Map<String, String> winners = new LinkedHashMap<>();
      for (String receipt : receipts) {
        String number = Integer.toString(winners.size());
        winners.put("part-" + "0".repeat(digits - number.length()) + number + ending, receipt);
      }
      draft.publish(winners);
    }

    @Override
    public void abort() throws IOException {
      draft.discard();
    }
  }
}
