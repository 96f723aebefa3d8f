package dev.filbert.io;

import dev.filbert.Source;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Drives sources as the engine does, on the calling thread. */
final class Splits {
  private Splits() {}

  static <T> List<T> read(Source<T> source, int partitions) throws Exception {
    List<T> all = new ArrayList<>();
    for (Source.Split<T> split : source.split(partitions)) {
      all.addAll(read(split));
    }
    return all;
  }

  static <T> List<T> read(Source.Split<T> split) throws Exception {
    List<T> all = new ArrayList<>();
    try (Source.Records<T> records = split.open()) {
      records.forEachRemaining(all::add);
    }
    return all;
  }

  static Source<String> linesOf(Object path) {
    return TextFiles.lines(path.toString(), StandardCharsets.UTF_8);
  }

  static List<String> lines(Object path, int partitions) throws Exception {
    return read(linesOf(path), partitions);
  }
}
