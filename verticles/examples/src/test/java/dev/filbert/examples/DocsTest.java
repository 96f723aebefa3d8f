package dev.filbert.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The Java in the docs is code that this module compiles. */
class DocsTest {
  private static final Path ROOT = Path.of("../..");
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java *\\R(.*?)^ *```");

  @Test
  void everyJavaBlockAppearsInTheExamples() throws IOException {
    List<String> sources = new ArrayList<>();
    for (Path source : files(Path.of("src"), ".java")) {
      sources.add(essence(Files.readString(source)));
    }
    List<Path> pages = new ArrayList<>(files(ROOT.resolve("docs"), ".md"));
    pages.addAll(Stream.of(ROOT.resolve("README.md")).filter(Files::exists).toList());

    List<Pair<Path, String>> blocks = new ArrayList<>();
    for (Path page : pages) {
      JAVA_BLOCK
          .matcher(Files.readString(page))
          .results()
          .forEach(block -> blocks.add(Pair.of(page, essence(block.group(1)))));
    }

    assertThat(blocks).isNotEmpty();
    assertThat(blocks)
        .filteredOn(block -> sources.stream().noneMatch(source -> source.contains(block.value())))
        .as("Java blocks that no source file of the examples holds")
        .isEmpty();
  }

  /** Whole lines, without indentation, imports or blank lines. */
  private static String essence(String code) {
    return code.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("import "))
        .collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }
}
