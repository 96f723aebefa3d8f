package dev.filbert.benchmarks;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The input of the word counts: 50,000 words in a Zipf distribution, about 12 to a line. */
final class Text {
  private static final int WORDS = 50_000;
  private static final int COLD_BYTES = 200_000;
  private static final int BYTES = 200_000_000;

  private Text() {}

  /** The workload's file in {@code folder}, which is written if it is missing. */
  static Path file(Path folder, Workload workload, Data data) throws IOException {
    int bytes = workload == Workload.COLD ? COLD_BYTES : data.scaled(BYTES);
    boolean ascii = data.variant() != Variant.NON_ASCII;
    Path file = folder.resolve((ascii ? "latin-" : "cyrillic-") + bytes + "-v1.txt");
    if (!Files.exists(file)) {
      Path partial = Files.createTempFile(folder, "text", ".partial");
      write(partial, bytes, ascii ? 'a' : '\u0430');
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
    return file;
  }

  private static void write(Path file, int bytes, char firstLetter) throws IOException {
    var random = new SplittableRandom(1);
    Set<String> vocabulary = new LinkedHashSet<>();
    while (vocabulary.size() < WORDS) {
      int[] letters = random.ints(random.nextInt(3, 10), firstLetter, firstLetter + 26).toArray();
      vocabulary.add(new String(letters, 0, letters.length));
    }
    byte[][] words =
        vocabulary.stream().map(w -> w.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
    double[] cumulative = IntStream.rangeClosed(1, WORDS).mapToDouble(rank -> 1.0 / rank).toArray();
    Arrays.parallelPrefix(cumulative, Double::sum);
    try (var out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      for (long written = 0; written < bytes; ) {
        for (int left = random.nextInt(8, 17); left > 0; left--) {
          int found = Arrays.binarySearch(cumulative, random.nextDouble(cumulative[WORDS - 1]));
          byte[] word = words[found < 0 ? ~found : found];
          out.write(word);
          out.write(left == 1 ? '\n' : ' ');
          written += word.length + 1;
        }
      }
    }
  }
}
