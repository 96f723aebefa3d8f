package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the signatures that users compile against. This module is the one that sees them all. */
class PublicApiTest {
  private static final Path RELEASED = Path.of("src/test/resources/public-api.txt");
  private static final Path CURRENT = Path.of("target/public-api.txt");

  private static final Pattern PUBLIC =
      Pattern.compile(
          "dev\\.filbert\\.((delta|function|formats|io|jdbc|web)\\.)?[A-Z].*"
              + "|dev\\.filbert\\.(master\\.MasterPlugin.*|\\w+\\.(Scheduler|Executor|ResultGetter)Verticle)");

  @Test
  void noReleasedSignatureChanges() throws IOException {
    Set<String> current = new TreeSet<>();
    for (JavaClass imported :
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.filbert")) {
      if (PUBLIC.matcher(imported.getName()).matches() && isVisible(imported.reflect())) {
        current.addAll(signaturesOf(imported.reflect()));
      }
    }
    Files.write(CURRENT, current);

    assertThat(current)
        .as(
            "To release this API, copy %s over %s. What it takes away needs its upgrade step in the"
                + " changelog",
            CURRENT, RELEASED)
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(RELEASED));
  }

  private static boolean isVisible(Class<?> type) {
    return type == null || (isVisible(type.getModifiers()) && isVisible(type.getEnclosingClass()));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static List<String> signaturesOf(Class<?> type) {
    List<String> signatures = new ArrayList<>();
    // Java 23 and later say here whether a class is sealed.
    signatures.add(type.toGenericString().replaceFirst("(non-)?sealed ", ""));
    Stream.concat(Stream.of(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
        .filter(Objects::nonNull)
        .map(Type::getTypeName)
        .filter(name -> !name.startsWith("java.lang."))
        .forEach(name -> signatures.add("extends " + name));
    addAll(type.getDeclaredFields(), Field::toGenericString, signatures);
    addAll(type.getDeclaredConstructors(), Constructor::toGenericString, signatures);
    addAll(type.getDeclaredMethods(), Method::toGenericString, signatures);
    return signatures.stream()
        .map(line -> type.getName() + ": " + line.replace(type.getName() + ".", ""))
        .map(line -> line.replaceAll("\\b(java\\.lang|dev\\.filbert)\\.|synchronized ", ""))
        .toList();
  }

  private static <M extends Member> void addAll(
      M[] members, Function<M, String> text, List<String> into) {
    Stream.of(members)
        .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
        .map(text)
        .forEach(into::add);
  }
}
