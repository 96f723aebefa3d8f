package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

class RunCommandTest {
  private static final String TEXT = "Été, été; the THE the end.\n";
  private static final String COUNTS = "the  3\nété  2\nend  1\n";

  @RegisterExtension final Shell shell = new Shell();

  @Test
  void aGoodRunPrintsOnlyItsResultAndLoadsNoHeavyLibrary() throws Exception {
    shell.write("a text.txt", TEXT);
    shell.environment.merge(
        "FILBERT_JAVA_OPTS", " -Xlog:class+load:file=classes.log", String::concat);

    assertThat(shell.run("run", "wordcount", "input=a text.txt").quietOutput()).isEqualTo(COUNTS);

    assertThat(shell.temporaryFolder()).isEmptyDirectory();
    List<String> classes = Files.readAllLines(shell.folder().resolve("classes.log"));
    assertThat(classes.stream().filter(line -> line.contains(".RunCommand ")))
        .singleElement()
        .asString()
        .endsWith("shared objects file");
    assertThat(
            classes.stream()
                .filter(
                    line ->
                        line.matches(
                            ".*(com.hazelcast|databind.ObjectMapper|kryo.Kryo|cli.inspect) ?.*")))
        .isEmpty();
  }

  @Test
  void inspectPrintsARecordAndLeavesNothingBehind() throws Exception {
    shell.write("towns.csv", "Name;People\nZürich;7\n");

    assertThat(shell.run("inspect", "towns.csv", "trim").quietOutput())
        .contains("Zürich  7", "long people", "Csv.source(\"towns.csv\", Row.class).trim()");
    assertThat(shell.temporaryFolder()).isEmptyDirectory();
  }

  @Test
  void aLocalClusterGivesTheSameAnswerAndLeavesNothingBehind() throws Exception {
    shell.write("text", TEXT);
    Child run = shell.start("run", "wordcount", "input=text", "--master", "local-cluster[2,1,512]");
    Set<ProcessHandle> workers = ConcurrentHashMap.newKeySet();
    Child.patiently()
        .until(
            () -> {
              run.process.children().forEach(workers::add);
              return !run.process.isAlive();
            });

    assertThat(run.end().quietOutput()).isEqualTo(COUNTS);
    assertThat(workers).hasSizeGreaterThanOrEqualTo(2).noneMatch(ProcessHandle::isAlive);
    assertThat(shell.temporaryFolder()).isEmptyDirectory();
  }

  @Test
  void aSourceFileRunsToItsEndDespiteAStrayThread() throws Exception {
    assertThat(shell.run("run", shell.source("Remainders"), "below=5").quietOutput())
        .isEqualTo("chatter\nlabel      sum\né          6\n\\u001b[2J  4\n");
    assertThat(shell.temporaryFolder()).isEmptyDirectory();
  }

  @Test
  void jsonStandsAloneOnStandardOutput() throws Exception {
    Child.Ending ending =
        shell.run("run", "--jar", shell.jar("Remainders"), "Remainders", "--json");

    assertThat(ending.err()).isEqualTo("chatter\n");
    assertThat(new JsonArray(ending.out()))
        .isEqualTo(
            new JsonArray("[{\"label\":\"é\",\"sum\":20},{\"label\":\"\\u001b[2J\",\"sum\":25}]"));
  }

  @Test
  void helpShowsAProgramsParameters() throws Exception {
    assertThat(shell.run("run", "wordcount", "--help").quietOutput())
        .contains("input=STRING [top=20]", "(required)");
  }

  @Test
  void aFailedRunPointsAtTheUsersLine() throws Exception {
    String jar = shell.jar("Faulty");

    assertThat(shell.run("run", jar).message(1)).contains("/ by zero", "at Faulty.java:12");
    assertThat(shell.run("run", jar, "capture=yes").message(1))
        .contains("Faulty.java:10", "Thread), which is not serializable");
    assertThat(shell.run("run", "wordcount", "input=absent.txt").message(1)).contains("absent.txt");
    assertThat(shell.temporaryFolder()).isEmptyDirectory();
  }

  @Test
  void wrongUsageNamesTheBadValue() throws Exception {
    shell.write("Broken.java", "class Broken {\n  int n = \"text\";\n}\n");

    assertThat(shell.run("run", "Broken.java").message(2)).contains("Broken.java:2");
    assertThat(shell.run("run", "wordcont").message(2)).contains("'wordcont'", "'wordcount'");
    assertThat(shell.run("run", "wordcount", "input=a", "top=x").message(2))
        .contains("'top'", "'x'");
    assertThat(shell.run("run", "wordcount", "input=a", "--master=yarn").message(2))
        .contains("yarn", "local[N]");
    assertThat(shell.run("run", "wordcount", "input=a", "--set", "executor.core=1").message(2))
        .contains("'executor.cores'");
    assertThat(shell.run("run", "wordcount", "input=a", "--set", "executor.memory=lots").message(2))
        .contains("executor.memory", "lots");
    assertThat(shell.temporaryFolder()).isEmptyDirectory();
  }

  @Test
  void theClassPathCompilesAProgram() throws Exception {
    String classPath = shell.run("classpath").quietOutput().strip();
    String javac = Path.of(System.getProperty("java.home"), "bin", "javac").toString();

    shell
        .spawn(List.of(javac, "-proc:none", "-cp", classPath, shell.source("Faulty")))
        .end()
        .quietOutput();
    assertThat(shell.folder().resolve("Faulty.class")).exists();
  }

  @Test
  void anInterruptCancelsTheRunAndCleansUp() throws Exception {
    Child run = shell.start("run", shell.source("Gated"), "folder=" + shell.folder());
    shell.awaitFile("started");

    run.signal("INT");

    assertThat(run.end()).isEqualTo(new Child.Ending(130, "", "Cancelled.\n"));
    assertThat(shell.temporaryFolder()).isEmptyDirectory();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aTerminalShowsProgressUntilCtrlC() throws Exception {
    Child run = shell.startOnTerminal("run " + shell.jar("Gated") + " folder=" + shell.folder());
    run.await("█+·+] 3/4 .*Gated.java:\\d+");

    run.process.getOutputStream().write(3);
    run.process.getOutputStream().flush();

    assertThat(run.end().status()).isEqualTo(130);
    assertThat(run.output()).endsWith("\r\u001b[KCancelled.\r\n");
  }

  @Test
  void theDashboardsLinkSignsInOnceAndOutlivesTheRun() throws Exception {
    shell.write("text", TEXT);
    Child run = shell.start("run", "wordcount", "input=text", "--ui");
    run.await("stays up");
    String body = new JsonObject().put("code", run.await("#code=([^&]+)&run=")).encode();
    HttpRequest signIn =
        HttpRequest.newBuilder(URI.create(run.url() + "/api/v1/session"))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpClient browser = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    assertThat(browser.send(signIn, BodyHandlers.discarding()).statusCode()).isEqualTo(204);
    assertThat(browser.send(signIn, BodyHandlers.discarding()).statusCode()).isEqualTo(401);
    run.signal("INT");
    assertThat(run.end().out()).isEqualTo(COUNTS);
  }
}
