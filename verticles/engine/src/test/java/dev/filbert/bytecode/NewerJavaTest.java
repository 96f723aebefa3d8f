package dev.filbert.bytecode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs a JDK 25, either in FILBERT_TEST_JDK_25 or beside the one that runs the tests. */
class NewerJavaTest {
  private static final String PROGRAM =
      """
      import dev.filbert.*;
      import dev.filbert.bytecode.*;
      import dev.filbert.column.*;
      import dev.filbert.function.*;
      import java.util.*;

      public class Patterns {
        enum Mode { AIR, SHIP }
        sealed interface Event {}
        record Click(String page, long at) implements Event {}
        record Sale(long id, double price, String city, Mode mode) implements Event {}

        public static void main(String[] args) {
          show((Event e) -> switch (e) {
            case Click click -> click.page();
            case Sale sale when sale.price() > 5 -> sale.city();
            case Sale _ -> "";
          });
          show((Pair<Long, Sale> p) -> p instanceof Pair(var _, Sale(var id, _, _, _)) ? id : 0);
          show((Sale s) -> switch (s.mode()) { case null -> 0; case AIR -> s.id(); case SHIP -> 1; });
          show((Sale s) -> s.city() + " " + s.mode() + new Click(s.city(), s.id()));
          show((Sale s) -> List.of(s).getFirst().id());
          show((Sale s) -> "" + s);
          Condition<Sale> dear =
              s -> s.price() > 5 && switch (s.mode()) { case AIR -> true; case SHIP -> false; };
          Guard guard = Behaviour.of(dear).guardAt(path -> path.isEmpty() ? null : path.getLast().name());
          System.out.println(guard + " " + guard.mayHold(
              name -> Extent.of(name.equals("mode") ? Mode.SHIP : (Object) 9.0)));
        }

        static <T> void show(Mapper<T, ?> function) {
          Behaviour behaviour = Behaviour.of(function);
          System.out.println(behaviour.isPure() + " " + names(behaviour.useOf(0, Use.WHOLE)));
        }

        static String names(Use use) {
          var names = new TreeSet<String>();
          use.parts().forEach((part, inner) -> names.add(part.name() + names(inner)));
          return use.isWhole() ? "*" : names.toString();
        }
      }
      """;

  @Test
  void followsPatternsInASourceFile(@TempDir Path folder) throws Exception {
    Optional<Path> jdk = findJdk();
    assumeTrue(jdk.isPresent(), "There is no JDK 25");
    Path source = Files.writeString(folder.resolve("Patterns.java"), PROGRAM);
    String java = jdk.orElseThrow().resolve("bin/java").toString();

    Process process =
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), source.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8).lines())
        .containsExactly(
            "true [city*, page*, price*]",
            "true [key[], value[id*]]",
            "true [id*, mode[]]",
            "true [city*, id*, mode*]",
            "true [id*]",
            "true *",
            "price > 5.0 and mode = AIR false");
  }

  private static Optional<Path> findJdk() throws IOException {
    String named = System.getenv("FILBERT_TEST_JDK_25");
    if (named != null) {
      return Optional.of(Path.of(named));
    }
    try (Stream<Path> homes = Files.list(Path.of(System.getProperty("java.home")).getParent())) {
      return homes
          .filter(home -> home.getFileName().toString().matches("(.*\\D)?25(\\D.*)?"))
          .filter(home -> Files.isExecutable(home.resolve("bin/javac")))
          .min(Path::compareTo);
    }
  }
}
