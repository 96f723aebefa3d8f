package dev.filbert;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayersTest {
  /** From the ground up. A package may use those in earlier rows; the empty name is the API. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("function", "id", "config", "concurrent", "code", "spi"),
          List.of(""),
          List.of("text"),
          List.of("serial", "log"),
          List.of("key"),
          List.of("column"),
          List.of("io", "bytecode", "measure"),
          List.of("transport"),
          List.of("cluster", "storage"),
          List.of("flow"),
          List.of("sort"),
          List.of("table"),
          List.of("shuffle"),
          List.of("plan", "protocol"),
          List.of("lineage"),
          List.of("optimizer"),
          List.of("scheduler", "executor", "submitter"),
          List.of("dataset"),
          List.of("host"),
          List.of("result"),
          List.of("master"));

  private static final JavaClasses ENGINE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.filbert");

  @Test
  void packagesUseOnlyTheLayersBelowThem() {
    Set<String> violations = new TreeSet<>();
    for (JavaClass type : ENGINE) {
      String from = packageOf(type);
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .filter(target -> target.getName().startsWith("dev.filbert."))
          .filter(
              target ->
                  !packageOf(target).equals(from) && layerOf(packageOf(target)) >= layerOf(from))
          .forEach(target -> violations.add(type.getName() + " uses " + target.getName()));
    }
    assertThat(ENGINE.size()).isPositive();
    assertThat(violations).isEmpty();
  }

  @Test
  void thePartsOfTheHostFormNoCycle() {
    slices().matching("dev.filbert.host.(*)..").should().beFreeOfCycles().check(ENGINE);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(ENGINE.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  /** Stack traces tell Filbert's frames from a user's by it. */
  @Test
  void everyPackageSaysWhatItIsFor() {
    assertThat(ENGINE).allMatch(type -> ENGINE.contain(type.getPackageName() + ".package-info"));
  }

  @Test
  void lineageKnowsNoFutureAndPlanningNoCluster() {
    noClasses()
        .that()
        .resideInAPackage("dev.filbert.lineage..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx..", "dev.filbert.protocol..")
        .check(ENGINE);
    noClasses()
        .that()
        .haveNameMatching("dev.filbert.submitter.Planner.*")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("dev.filbert.(transport.*|storage.*|submitter.(RunJobs|Actions))")
        .check(ENGINE);
  }

  @Test
  void onlyTheLocalFileSystemTouchesTheDisk() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.filbert.io", "dev.filbert.io.fs")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, File.class, RandomAccessFile.class, FileChannel.class)
        .check(ENGINE);
    slices()
        .matching("dev.filbert.(**)")
        .should()
        .beFreeOfCycles()
        .check(ENGINE.that(resideInAPackage("dev.filbert.io..")));
  }

  @Test
  void theSchedulerCannotDecodeAPlan() {
    noClasses()
        .that()
        .resideInAPackage("dev.filbert.scheduler..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.filbert.plan..", "dev.filbert.serial..", "dev.filbert.function..")
        .check(ENGINE);
  }

  @Test
  void onlyTheClusterPackageKnowsHazelcast() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.filbert.cluster..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.hazelcast..", "io.vertx.spi.cluster.hazelcast..")
        .check(ENGINE);
  }

  @Test
  void nothingUsesUnsafe() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("sun..", "jdk.internal..")
        .check(ENGINE);
  }

  private static String packageOf(JavaClass type) {
    String[] parts = type.getPackageName().split("\\.");
    return parts.length == 2 ? "" : parts[2];
  }

  private static int layerOf(String name) {
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> LAYERS.get(layer).contains(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("The package " + name + " has no layer"));
  }
}
