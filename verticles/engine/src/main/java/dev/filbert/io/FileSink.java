package dev.filbert.io;

import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes a folder with one file for each partition, or a single file, which appears whole or not at
 * all. Every executor must see its parent.
 */
public final class FileSink<T> implements Sink.Resumable<T> {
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

  private enum Shape {
    FOLDER,
    PARTITIONED,
    SINGLE_FILE
  }

  private final String path;
  private final String extension;
  private final Format<T> format;
  private final boolean text;
  private final boolean overwrite;
  private final Shape shape;

  private FileSink(
      String path,
      String extension,
      Format<T> format,
      boolean text,
      boolean overwrite,
      Shape shape) {
    this.path = path;
    this.extension = extension;
    this.format = format;
    this.text = text;
    this.overwrite = overwrite;
    this.shape = shape;
  }

  /**
   * Files named like {@code part-00000.csv}, compressed if the folder is named like {@code x.gz}.
   */
  public static <T> FileSink<T> text(String path, String extension, Format<T> format) {
    return new FileSink<>(path, extension, format, true, false, Shape.FOLDER);
  }

  /** Files of a format that does its own compression. */
  public static <T> FileSink<T> binary(String path, String extension, Format<T> format) {
    return new FileSink<>(path, extension, format, false, false, Shape.FOLDER);
  }

  /** A sink that replaces whatever is at the path, once the job has succeeded. */
  public FileSink<T> overwrite() {
    return new FileSink<>(path, extension, format, text, true, shape);
  }

  /**
   * A sink that puts each record in folders such as {@code day=2025-12-25}, one level for each of
   * these components, and leaves those out of the files.
   */
  public FileSink<T> partitionBy(String... components) {
    if (!(format instanceof TableFormat<T> table)) {
      throw new IllegalStateException("partitionBy needs a format with columns, such as CSV");
    } else if (shape == Shape.PARTITIONED) {
      throw new IllegalStateException("Give all of the components in one call of partitionBy");
    }
    return shaped(Shape.PARTITIONED, table.partitionBy(List.of(components)));
  }

  /** A sink whose path is one file, with the records in the dataset's order. */
  public FileSink<T> singleFile() {
    if (!(format instanceof Joinable)) {
      throw new IllegalStateException("singleFile needs a format that is FileSink.Joinable");
    }
    return shaped(Shape.SINGLE_FILE, format);
  }

  private FileSink<T> shaped(Shape wanted, Format<T> changed) {
    if (shape != Shape.FOLDER && shape != wanted) {
      throw new IllegalStateException(
          "partitionBy writes folders and singleFile one file, so a sink cannot have both. For one"
              + " file in each folder, first bring each value's records into one partition.");
    }
    return new FileSink<>(path, extension, changed, text, overwrite, wanted);
  }

  @Override
  public String destination() {
    return FileSystems.nameOf(path);
  }

  @Override
  public boolean takeOver(WriteId id) throws IOException {
    return FileSystems.of(path).takeOver(path, id);
  }

  @Override
  public boolean isMissing() throws IOException {
    return FileSystems.of(path).holdsNothing(path);
  }

  @Override
  public Output<T, ?> open(List<Path> inputs) throws IOException {
    return open(inputs, null);
  }

  @Override
  public Output<T, ?> open(List<Path> inputs, @Nullable WriteId id) throws IOException {
    FileSystem files = FileSystems.of(path);
    new DeltaFolders(files).refuseOutput(destination());
    Optional<Compression> compression =
        text ? Compression.of(files.asPath(path).normalize()) : Optional.empty();
    String ending = extension + compression.map(Compression::ending).orElse("");
    boolean surveys = format instanceof TableFormat<T> table && table.needsSurvey();
    SurveyOutput.Opened<T> opened;
    if (shape == Shape.SINGLE_FILE) {
      FileDraft draft = files.createFile(path, overwrite, inputs);
      if (id != null) {
        draft.sign(id);
      }
      opened = known -> new SingleFileOutput<>(files, draft, ending, (Joinable<T>) known);
    } else {
      Draft draft = files.create(path, overwrite, inputs);
      if (id != null) {
        draft.sign(id);
      }
      boolean partitioned = shape == Shape.PARTITIONED;
      // Without any record, a survey finds no columns to write.
      opened = known -> new FolderOutput<>(draft, ending, known, partitioned, !surveys);
    }
    return surveys ? new SurveyOutput<>((TableFormat<T>) format, opened) : opened.with(format);
  }

  /** Writes a file and commits it, or else leaves nothing. */
  static <T> void fill(
      NewFile file, Optional<Compression> compression, Format<T> format, Iterator<T> records)
      throws Exception {
    try (file) {
      try (OutputStream plain = file.buffered();
          OutputStream out = compression.isPresent() ? compression.get().compress(plain) : plain) {
        format.write(records, out);
      }
      file.commit();
    } catch (CharacterCodingException e) {
      throw new IOException("A string holds half of a surrogate pair, which UTF-8 cannot store", e);
    }
  }
}
