package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The launcher's decisions in a clone. Maven and Java are scripts that note how they were called.
 */
class LauncherTest {
  @RegisterExtension final Shell shell = new Shell();
  private Path clone;
  private Path source;

  @BeforeEach
  void makeClone() throws Exception {
    clone = Files.createDirectories(shell.folder().resolve("a clone"));
    for (String module :
        List.of("engine", "formats", "s3", "delta", "jdbc", "web", "examples", "cli")) {
      file("verticles/" + module + "/pom.xml", "");
      source = file("verticles/" + module + "/src/main/Some.java", "");
    }
    file("pom.xml", "");
    file("conf/filbert.conf", "");
    file("scripts/filbert", Files.readString(Shell.home().resolve("bin/filbert")));
    file("tools/bin/java", "#!/bin/sh\nprintf '%s\\n' \"$@\" >options\necho started\n");
    file(
        "tools/bin/mvn",
        """
        #!/bin/sh
        echo build | tee -a builds
        [ ! -e broken ] || exit 1
        [ ! -e stuck ] || { echo $$ >pid; rm stuck; exec sleep 600; }
        mkdir -p target/quick/filbert-1/filbert-1/lib && touch target/quick/filbert-1/filbert-1/lib/a.jar
        """);
    shell.environment.put("JAVA_HOME", clone.resolve("tools").toString());
    shell.environment.put("PATH", clone.resolve("tools/bin") + ":" + System.getenv("PATH"));
  }

  @Test
  void buildsOnceForManyStartsAndAgainAfterAChange() throws Exception {
    for (Child start : List.of(start(), start(), start())) {
      assertThat(start.end().quietOutput()).isEqualTo("started\n");
    }
    assertThat(builds()).isEqualTo(1);

    Files.setLastModifiedTime(source, FileTime.from(Instant.now()));
    start().end().quietOutput();
    assertThat(builds()).isEqualTo(2);

    Files.delete(source);
    start().end().quietOutput();
    start().end().quietOutput();
    assertThat(builds()).isEqualTo(3);
  }

  @Test
  void aFailedBuildIsShownAndTriedAgain() throws Exception {
    Path broken = file("broken", "");
    assertThat(start().end())
        .isEqualTo(new Child.Ending(1, "", "build\nfilbert: the build failed.\n"));

    Files.delete(broken);
    assertThat(start().end().quietOutput()).isEqualTo("started\n");
  }

  @Test
  void aKilledLauncherLeavesNoLockAndNoScratchFolder() throws Exception {
    startStuck().kill();

    assertThat(start().end().quietOutput()).isEqualTo("started\n");
    assertThat(clone.resolve("target/quick").toFile().list()).noneMatch(n -> n.startsWith("work."));
  }

  @Test
  void sigtermEndsTheLauncherAndWhatItWaitsFor() throws Exception {
    Child launcher = startStuck();
    ProcessHandle maven =
        ProcessHandle.of(Long.parseLong(Files.readString(clone.resolve("pid")).strip()))
            .orElseThrow();

    launcher.signal("TERM");

    assertThat(launcher.end().status()).isEqualTo(143);
    Child.patiently().until(() -> maven.info().command().isEmpty());
  }

  @Test
  void aNodeFillsAMemoryLimitUnlessItsHeapIsChosen() throws Exception {
    for (String limit : List.of("2g", "2G", "2048m", "2097152K", "2147483648")) {
      assertThat(optionsOf("node", "-XX:MaxRAM=" + limit))
          .contains("-Xmx1168m", "-XX:MaxDirectMemorySize=584m");
    }
    assertThat(optionsOf("node", "-XX:MaxRAM=2g -Xmx1g"))
        .filteredOn(option -> option.matches("-Xmx.*|.*DirectMemory.*"))
        .containsExactly("-Xmx1g");
    assertThat(optionsOf("node", "-XX:MaxRAM=256m")).noneMatch(option -> option.startsWith("-Xmx"));
    assertThat(optionsOf("run", "-XX:MaxRAM=2g")).noneMatch(option -> option.startsWith("-Xmx"));
  }

  @Test
  void tmpdirIsJavasTemporaryFolderUnlessAnOptionNamesOne() throws Exception {
    shell.environment.put("TMPDIR", clone.toString());

    assertThat(optionsOf("node", "")).contains("-Djava.io.tmpdir=" + clone);
    assertThat(optionsOf("node", "-Djava.io.tmpdir=/x"))
        .doesNotContain("-Djava.io.tmpdir=" + clone);
  }

  private List<String> optionsOf(String command, String javaOptions) throws Exception {
    shell.environment.put("FILBERT_JAVA_OPTS", javaOptions);
    start(command).end().quietOutput();
    return Files.readAllLines(shell.folder().resolve("options"));
  }

  /** A launcher whose build never ends. The next build does. */
  private Child startStuck() throws IOException {
    Path stuck = file("stuck", "");
    Child launcher = start();
    Child.patiently().until(() -> Files.notExists(stuck));
    return launcher;
  }

  private Child start() throws IOException {
    return start("classpath");
  }

  private Child start(String command) throws IOException {
    return shell.spawn(List.of(clone.resolve("scripts/filbert").toString(), command));
  }

  private int builds() throws IOException {
    return Files.readAllLines(clone.resolve("builds")).size();
  }

  private Path file(String name, String text) throws IOException {
    Path file = clone.resolve(name);
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
    return file;
  }
}
