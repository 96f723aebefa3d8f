package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A JVM on this one's class path, whose output goes to a file. Closing kills it. */
public final class Jvm implements AutoCloseable {
  private final Process process;
  private final Path log;

  /** Starts {@code main}, behind a {@code prefix} such as a command that enters a namespace. */
  public Jvm(List<String> prefix, Path log, Class<?> main, String... args) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    // As the launcher does, or Java 24 and later warn of Hazelcast.
    command.add("-Dsun.misc.unsafe.memory.access=allow");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    this.log = log;
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Ends this JVM when the one that started it has gone, so that a killed test leaves nothing. */
  static void liveAsLongAsParent() throws IOException {
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public String output() throws IOException {
    return Files.readString(log);
  }

  public void awaitOutput(String text) throws IOException {
    Waits.until(text + " in " + log, () -> output().contains(text) || !process.isAlive());
    assertThat(output()).contains(text);
  }

  public int awaitExit() {
    Waits.until("the end of " + log, () -> !process.isAlive());
    return process.exitValue();
  }

  /** Sends a signal, such as STOP. */
  public void signal(String name) throws IOException, InterruptedException {
    String kill = "kill -" + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).isZero();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
