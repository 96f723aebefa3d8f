package dev.filbert.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The programs give the same answers when their tasks run in other JVMs. */
class ClusterProgramsTest {
  private static Filbert filbert;

  @BeforeAll
  static void start() {
    Programs.publicFile("books");
    filbert = Filbert.start("local-cluster[2,1,1024]").await();
  }

  @AfterAll
  static void stop() {
    if (filbert != null) {
      filbert.close().await();
    }
  }

  @Test
  void wordcount() throws IOException {
    Programs.checkWordCounts(filbert);
  }

  @Test
  void pagerank() throws IOException {
    Programs.checkInternetRanks(filbert);
  }

  @Test
  void sort(@TempDir Path folder) throws IOException {
    Path book = Programs.publicFile("books/three-kingdoms-23950-0.txt");
    Programs.run(filbert, "sort", "input", book, "output", folder.resolve("out"));
    Run run = filbert.newRun("check");
    assertThat(run.textFile(folder.toString()).collect().await())
        .isEqualTo(Files.readString(book).replaceFirst("^\uFEFF", "").lines().sorted().toList());
  }
}
