package dev.filbert.benchmarks;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An engine, and how its JVM is started. */
public enum Entrant {
  FILBERT("engine.FilbertEngine"),
  SPARK("spark.RddEngine"),
  SPARK_SQL("spark.SqlEngine"),
  JET("engine.JetEngine"),
  PLAIN("engine.PlainEngine");

  private final String className;

  Entrant(String className) {
    this.className = "dev.filbert.benchmarks." + className;
  }

  Engine start(String master) throws ReflectiveOperationException {
    return Class.forName(className)
        .asSubclass(Engine.class)
        .getConstructor(String.class)
        .newInstance(master);
  }

  boolean competes(Row row, Variant variant) {
    if (this == FILBERT || this == SPARK) {
      return true;
    }
    return row.master.equals(Row.LOCAL) && variant == Variant.STANDARD;
  }

  /** A JVM for {@link Contender}. */
  ProcessBuilder jvm(Path root, String heap, List<String> extraOptions, List<String> arguments) {
    List<String> program = new ArrayList<>(List.of(Contender.class.getName(), name()));
    program.addAll(arguments);
    return jvm(root, "", heap, extraOptions, program);
  }

  /**
   * A JVM with the flags that the engine's makers ask for.
   *
   * @param part the module below the benchmarks' own whose jars it needs, unless it is Spark's
   */
  public ProcessBuilder jvm(
      Path root, String part, String heap, List<String> extraOptions, List<String> program) {
    Path module = root.resolve("verticles/benchmarks");
    boolean spark = this == SPARK || this == SPARK_SQL;
    Path build = module.resolve(spark ? "spark" : part).resolve("target/quick");
    var process = new ProcessBuilder(new ArrayList<>());
    List<String> command = process.command();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Xmx" + heap);
    if (spark) {
      command.add("@" + module.resolve("spark/jvm.options"));
      process.environment().put("SPARK_HOME", build.toString());
      process.environment().put("SPARK_SCALA_VERSION", "2.13");
      process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
      process.environment().put("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
      process.environment().put("JAVA_HOME", System.getProperty("java.home"));
    } else if (this == JET) {
      command.add("@" + root.resolve("conf/hazelcast.options"));
    } else if (this == PLAIN) {
      command.add("-Djava.util.concurrent.ForkJoinPool.common.parallelism=2");
    } else {
      command.addAll(extraOptions);
    }
    command.addAll(List.of("-cp", build.resolve("jars") + File.separator + "*"));
    command.addAll(program);
    return process;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
