package dev.filbert.master;

import dev.filbert.code.ClassPath;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The command line of a {@code local-cluster} child. */
final class ChildCommand {
  /** What decides how users' functions read and format text, or how the child logs. */
  private static final List<String> INHERITED_PROPERTIES =
      List.of(
          "file.encoding",
          "user.language",
          "user.country",
          "user.timezone",
          "java.io.tmpdir",
          "logback.configurationFile");

  private static final List<String> INHERITED_OPTIONS =
      List.of(
          "-XX:SharedArchiveFile=",
          "-Xshare",
          "-Xlog:disable",
          "--add-opens=",
          "--enable-",
          "--sun-misc-",
          "-Dvertx.",
          "-Dio.netty.",
          "-Dslf4j.");

  private ChildCommand() {}

  /** The AWS SDK's properties, as its variables, since a command line must hold no key. */
  static Map<String, String> environment() {
    Map<String, String> variables = new HashMap<>();
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.matches("aws\\.\\w+")) {
        String words = name.replace("disableEc2Metadata", "ec2MetadataDisabled");
        variables.put(
            words.replaceAll("\\.|(?=[A-Z])", "_").toUpperCase(Locale.ROOT),
            System.getProperty(name, ""));
      }
    }
    return variables;
  }

  static List<String> of(int cores, int mebibytes) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The options below are HotSpot's.
    command.add("-XX:+IgnoreUnrecognizedVMOptions");
    command.add("-Xms" + mebibytes + "m");
    command.add("-Xmx" + mebibytes + "m");
    // Tasks want throughput, not short pauses, and these collectors also start sooner than G1.
    command.add(cores == 1 ? "-XX:+UseSerialGC" : "-XX:+UseParallelGC");
    // A killed JVM would leave this file behind.
    command.add("-XX:-UsePerfData");
    // The parent has already said whatever SLF4J has to say about this class path.
    command.add("-Dslf4j.internal.verbosity=ERROR");
    // From Java 24 on, every child would otherwise warn that Hazelcast uses Unsafe.
    command.add("-Dsun.misc.unsafe.memory.access=allow");
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (INHERITED_OPTIONS.stream().anyMatch(option::startsWith)) {
        command.add(option);
      }
    }
    for (String name : INHERITED_PROPERTIES) {
      String value = System.getProperty(name, "");
      if (!value.isEmpty()) {
        command.add("-D" + name + "=" + value);
      }
    }
    command.addAll(List.of("-cp", classPath(), Worker.class.getName()));
    return command;
  }

  private static String classPath() {
    if (String.valueOf(Worker.class.getResource("Worker.class")).startsWith("jar:nested:")) {
      throw new IllegalStateException(
          "The master local-cluster cannot start processes from Spring Boot's executable jar. Run"
              + " what this unpacks: java -Djarmode=tools -jar app.jar extract");
    }
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return String.join(File.pathSeparator, ClassPath.of(loader));
  }
}
