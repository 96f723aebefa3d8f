package dev.filbert.examples;

import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Pair;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The commonest words of a text. A word is a maximal run of Unicode letters, lower-cased. */
public final class WordCount implements Program {
  @Override
  public String name() {
    return "wordcount";
  }

  @Override
  public String description() {
    return "Counts words, and gives the commonest.";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.required("input", STRING, "a text file, a folder or a glob"),
        Parameter.optional("top", INTEGER, "how many words to give", 20)
            .between(0, Integer.MAX_VALUE),
        Parameter.optional("charset", STRING, "the charset of the files", "UTF-8"));
  }

  @Override
  public Future<List<Pair<String, Long>>> execute(Run run, JsonObject args) {
    return run.textFile(args.getString("input"), charset(args.getString("charset")))
        .flatMapToPair(WordCount::words)
        .reduceByKey(Long::sum)
        .takeOrdered(args.getInteger("top"), WordCount::commonestFirst);
  }

  private static List<Pair<String, Long>> words(String line) {
    List<Pair<String, Long>> words = new ArrayList<>();
    int start = 0;
    while (start < line.length()) {
      int end = start;
      while (end < line.length() && Character.isLetter(line.codePointAt(end))) {
        end += Character.charCount(line.codePointAt(end));
      }
      if (end > start) {
        words.add(Pair.of(line.substring(start, end).toLowerCase(Locale.ROOT), 1L));
      }
      start = end + 1;
    }
    return words;
  }

  static int commonestFirst(Pair<String, Long> a, Pair<String, Long> b) {
    int byCount = Long.compare(b.value(), a.value());
    return byCount != 0 ? byCount : a.key().compareTo(b.key());
  }

  static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Unknown charset '" + name + "'. Try UTF-8, windows-1252, ISO-8859-1 or UTF-16.", e);
    }
  }
}
