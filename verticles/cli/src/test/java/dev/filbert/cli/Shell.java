package dev.filbert.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.host.program.ProgramFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A user's shell in an empty folder. It runs the unpacked release through a symbolic link, and ends
 * whatever a test left running.
 */
final class Shell implements BeforeEachCallback, AfterEachCallback {
  private static Path home;

  final Map<String, String> environment = new HashMap<>();
  private final List<Child> children = new ArrayList<>();
  private Path root;

  static synchronized Path home() throws Exception {
    if (home == null) {
      Path archive = Path.of(System.getProperty("filbert.archive"));
      Path folder = archive.normalize().resolveSibling("installation");
      // The JVMs that run the tests share it, and so its class-data archives.
      try (var lock = FileChannel.open(Path.of(folder + ".lock"), CREATE, WRITE)) {
        lock.lock();
        if (folder.toFile().lastModified() <= archive.toFile().lastModified()) {
          system("rm", "-rf", folder.toString());
          Files.createDirectories(folder);
          system("tar", "-xzf", archive.toString(), "-C", folder.toString());
        }
      }
      home = folder.resolve(archive.getFileName().toString().replace(".tar.gz", ""));
    }
    return home;
  }

  static void system(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    root = Files.createTempDirectory("filbert-shell");
    Files.createDirectories(folder());
    Files.createDirectories(temporaryFolder());
    Files.createSymbolicLink(root.resolve("filbert"), home().resolve("bin/filbert"));
    environment.put("FILBERT_STATE_DIR", root.resolve("state").toString());
    environment.put(
        "FILBERT_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + temporaryFolder());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("LC_ALL", "C");
    environment.put("TERM", "xterm");
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    children.forEach(Child::kill);
    system("rm", "-rf", root.toString());
  }

  Path folder() {
    return root.resolve("work");
  }

  Path temporaryFolder() {
    return root.resolve("tmp");
  }

  Path write(String name, String text) throws IOException {
    return Files.writeString(folder().resolve(name), text);
  }

  static String sourceOf(String program) throws IOException {
    try (InputStream in = Shell.class.getResourceAsStream("/programs/" + program + ".java")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** Puts one of the test programs into the folder, and gives the file's name. */
  String source(String program) throws IOException {
    return write(program + ".java", sourceOf(program)).getFileName().toString();
  }

  String jar(String program) throws IOException {
    return ProgramFiles.compile(folder().resolve(source(program)), folder()).toString();
  }

  Child.Ending run(String... args) throws Exception {
    return start(args).end();
  }

  Child start(String... args) throws IOException {
    List<String> command = new ArrayList<>(List.of(root.resolve("filbert").toString()));
    command.addAll(List.of(args));
    return spawn(command);
  }

  /** Everything that the terminal shows arrives as standard output. */
  Child startOnTerminal(String args) throws IOException {
    return spawn(List.of("script", "-qefc", "exec ../filbert " + args, "/dev/null"));
  }

  /** Starts a node on free ports. */
  Child node(String... args) throws IOException {
    return start(
        Stream.concat(Stream.of("node", "--port=0", "--http-port=0", "--cores=1"), Stream.of(args))
            .toArray(String[]::new));
  }

  Child spawn(List<String> command) throws IOException {
    var builder = new ProcessBuilder(new ArrayList<>(command)).directory(folder().toFile());
    if (System.getProperty("os.name").equals("Linux")) {
      // A build that runs in the background ignores SIGINT, and its children would inherit that.
      builder.command().addAll(0, List.of("env", "--default-signal=INT"));
    }
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("FILBERT_") || name.endsWith("_OPTIONS"));
    builder.environment().putAll(environment);
    var child =
        new Child(
            builder, Files.createTempFile(root, "out", ""), Files.createTempFile(root, "err", ""));
    children.add(child);
    return child;
  }

  /** Waits for a file, and gives up at once if a command has failed. */
  void awaitFile(String name) {
    Child.patiently()
        .until(
            () -> {
              for (Child child : children) {
                assertThat(child.process.isAlive() || child.process.exitValue() == 0)
                    .as(child.output())
                    .isTrue();
              }
              return Files.exists(folder().resolve(name));
            });
  }
}
