package dev.filbert.cli.inspect;

import dev.filbert.Source;
import dev.filbert.delta.Delta;
import dev.filbert.formats.Csv;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import dev.filbert.io.Compression;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import dev.filbert.io.TextFiles;
import dev.filbert.io.TextStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The formats, and how a file shows which it has. */
enum Format {
  CSV("CSV", "csv|tsv|tab|psv"),
  JSON("JSON", "json|jsonl|ndjson"),
  PARQUET("Parquet", "parquet"),
  DELTA("Delta Lake", ""),
  TEXT("Text", "log|md");

  /** Stands in for the record that is not known yet. */
  private record Unknown(String column) {}

  final String title;
  private final String endings;

  Format(String title, String endings) {
    this.title = title;
    this.endings = endings;
  }

  static Format named(String name) {
    for (Format format : values()) {
      if (format.name().equalsIgnoreCase(name)) {
        return format;
      }
    }
    throw new IllegalArgumentException(
        "The format is csv, json, parquet, delta or text, not '" + name + "'.");
  }

  /** The format that the files' names or first bytes declare, or null. */
  static @Nullable Format of(List<InputFile> files) throws IOException {
    InputFile named = null;
    Format format = null;
    for (InputFile file : files) {
      Format own = byEnding(file);
      if (own != null && format != null && own != format) {
        throw new IOException(
            "%s and %s differ in format. Choose some files with a glob, such as '**/*.csv'."
                .formatted(named, file));
      } else if (own != null) {
        named = file;
        format = own;
      }
    }
    InputFile first = files.stream().filter(file -> file.size() > 0).findFirst().orElse(null);
    if (first == null) {
      return TEXT;
    } else if (start(first.read(0, Math.min(first.size(), 5))).equals("PAR1\u0015")) {
      return PARQUET;
    } else if (format != null) {
      return format;
    }
    String text = start(new TextStream(FileSlice.whole(first), StandardCharsets.ISO_8859_1));
    return text.matches("(?s)\\s*(\\[\\s*)?\\{\\s*[\"}].*") ? JSON : null;
  }

  private static String start(InputStream in) throws IOException {
    try (in) {
      return new String(in.readNBytes(256), StandardCharsets.ISO_8859_1);
    }
  }

  private static @Nullable Format byEnding(InputFile file) {
    String name = file.name().toLowerCase(Locale.ROOT);
    for (String ending : Compression.ENDINGS) {
      name = name.endsWith(ending) ? name.substring(0, name.length() - ending.length()) : name;
    }
    for (Format format : values()) {
      if (format != DELTA && name.matches("(?s).*\\.(" + format.endings + ")")) {
        return format;
      }
    }
    return null;
  }

  /** The class whose {@code source} reads the format. */
  Class<?> reader() {
    return switch (this) {
      case CSV -> Csv.class;
      case PARQUET -> Parquet.class;
      case DELTA -> Delta.class;
      case JSON -> JsonLines.class;
      case TEXT -> TextFiles.class;
    };
  }

  /** A source that takes the format's options. */
  Source<?> source(String path) {
    return switch (this) {
      case CSV -> Csv.source(path);
      case PARQUET -> Parquet.source(path, Unknown.class);
      case DELTA -> Delta.source(path, Unknown.class);
      case JSON -> JsonLines.source(path, Unknown.class);
      case TEXT -> TextFiles.lines(path, StandardCharsets.UTF_8);
    };
  }
}
