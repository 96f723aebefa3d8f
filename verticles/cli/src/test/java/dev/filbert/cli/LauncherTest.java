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
    file("tools/bin/java", "#!/bin/sh\necho started\n");
    file(
        "tools/bin/mvn",
        """
        #!/bin/sh
        echo build | tee -a builds
        [ ! -e broken ] || exit 1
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
  void theLockOfAKilledLauncherIsBroken() throws Exception {
    Child gone = shell.spawn(List.of("true"));
    gone.end();
    Path build = Files.createDirectories(clone.resolve("target/quick"));
    Files.createSymbolicLink(build.resolve("lock"), Path.of("" + gone.process.pid()));

    assertThat(start().end().quietOutput()).isEqualTo("started\n");
  }

  private Child start() throws IOException {
    return shell.spawn(List.of(clone.resolve("scripts/filbert").toString(), "classpath"));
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
