package dev.filbert.generator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The operators that a program starts with. */
final class Sources {
  static final List<Operator> ALL =
      List.of(
          new Operator("parallelize", Sources::parallelize),
          new Operator("range", Sources::range),
          new Operator("read", Sources::read),
          new Operator("text files", Sources::textFiles));

  private Sources() {}

  private static void parallelize(Scope s, Dialect d) {
    List<Row> rows = rows(s, d);
    var pairs = rows.stream().map(d::pair).toList();
    var all = s.flip() ? s.run.parallelize(pairs) : s.run.parallelize(pairs, s.count());
    s.givesInOrder(all.mapToPair(pair -> pair), rows.stream());
  }

  private static void range(Scope s, Dialect d) {
    var numbers = s.flip() ? s.run.range(0, s.size) : s.run.range(0, s.size, s.count());
    s.givesInOrder(numbers.mapToPair(i -> d.pair(row(d, i))), rows(s, d).stream());
  }

  /** A source whose first partition is empty and whose last has most of the rows. */
  private static void read(Scope s, Dialect d) {
    List<Row> rows = rows(s, d);
    Source<Row> source =
        partitions ->
            IntStream.range(0, partitions)
                .mapToObj(
                    i ->
                        split(rows.subList(end(rows, i - 1, partitions), end(rows, i, partitions))))
                .toList();
    var all = s.flip() ? s.run.read(source) : s.run.read(source, s.count());
    s.givesInOrder(all.mapToPair(d::pair), rows.stream());
  }

  private static void textFiles(Scope s, Dialect d) throws IOException {
    Path file = Files.write(s.newPath(), IntStream.range(0, s.size).mapToObj(i -> "" + i).toList());
    String path = file.toString();
    Dataset<String> lines =
        switch (s.choose(8)) {
          case 0 -> s.run.textFile(path, s.n);
          case 1 -> s.run.textFile(path);
          case 2 -> s.run.textFile(path, ISO_8859_1, s.n);
          case 3 -> s.run.textFile(path, ISO_8859_1);
          case 4 -> s.run.wholeTextFiles(path, s.n).flatMap(Sources::lines);
          case 5 -> s.run.binaryFiles(path, s.n).mapValues(Sources::text).flatMap(Sources::lines);
          case 6 -> s.run.binaryFiles(path).mapValues(Sources::text).flatMap(Sources::lines);
          default -> s.run.wholeTextFiles(path).flatMap(Sources::lines);
        };
    s.givesInOrder(
        lines.mapToPair(line -> d.pair(row(d, Long.parseLong(line)))), rows(s, d).stream());
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static List<String> lines(Pair<String, String> file) {
    return file.value().lines().toList();
  }

  private static List<Row> rows(Scope s, Dialect d) {
    return IntStream.range(0, s.size).mapToObj(i -> row(d, i)).toList();
  }

  /** A quarter of the rows share a key. */
  private static Row row(Dialect d, long index) {
    var random = new SplittableRandom(index);
    long key = random.nextInt(4) == 0 ? 1 : random.nextInt(1000);
    return new Row(d.keyNumber(key), random.nextInt(20));
  }

  private static int end(List<Row> rows, int partition, int partitions) {
    int last = partitions - 1;
    return partition == last
        ? rows.size()
        : Math.max(0, partition) * rows.size() / (4 * partitions);
  }

  private static Source.Split<Row> split(List<Row> slice) {
    List<Row> rows = new ArrayList<>(slice);
    return () -> {
      Iterator<Row> rest = rows.iterator();
      return new Source.Records<>() {
        @Override
        public boolean hasNext() {
          return rest.hasNext();
        }

        @Override
        public Row next() {
          return rest.next();
        }
      };
    };
  }
}
