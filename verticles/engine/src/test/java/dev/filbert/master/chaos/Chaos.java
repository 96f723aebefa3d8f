package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.io.local.Folders;
import dev.filbert.master.Waits;
import dev.filbert.master.chaos.Workload.Answer;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs jobs on real nodes under faults, and compares each answer with a fault-free run's. */
final class Chaos {
  /** A round whose answer was right, or whose job failed with a cause. */
  record Round(
      Fault fault,
      long attempts,
      Optional<Duration> resumed,
      long needlessRepeats,
      Optional<String> failure) {
    boolean isKill() {
      return fault == Fault.KILL_EXECUTOR || fault == Fault.KILL_SCHEDULER;
    }

    @Override
    public String toString() {
      String kill =
          resumed
              .filter(time -> isKill())
              .map(
                  time ->
                      ", resumed in %d ms, %d surviving outputs redone"
                          .formatted(time.toMillis(), needlessRepeats))
              .orElse("");
      return "%-18s %s, %d attempts%s"
          .formatted(fault, failure.orElse("same answer"), attempts, kill);
    }
  }

  /** Vert.x fails some writes to a lost peer twice. The command's own log leaves that out. */
  private static final Pattern STACK_TRACE =
      Pattern.compile("(?m)^(?!\\s|.*Promise already completed).*\\R\\s+at ");

  private final Testbed cluster;
  private final Answer expected;
  private int outputs;

  Chaos(Testbed cluster) {
    this.cluster = cluster;
    Run run = cluster.filbert().newRun("fault-free");
    expected = Workload.run(run, nextOutput(), () -> false).await();
    run.close().await();
  }

  /** The arguments: rounds, a seed, a layout, whether to use namespaces, then any faults. */
  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("filbert-chaos-");
    boolean namespaces = Boolean.parseBoolean(args[3]);
    List<Fault> faults =
        (args.length > 4 ? Stream.of(args).skip(4).map(Fault::valueOf) : Stream.of(Fault.values()))
            .filter(fault -> namespaces || !fault.needsNamespaces())
            .toList();
    List<Round> rounds = new ArrayList<>();
    System.out.printf("Roles %s, seed %s. The nodes' logs are in %s.%n", args[2], args[1], folder);
    PrintStream console = System.err;
    try (PrintStream log =
            new PrintStream(folder.resolve("submitter.log").toFile(), StandardCharsets.UTF_8);
        Testbed cluster = new Testbed(folder, Testbed.Layout.valueOf(args[2]), namespaces)) {
      System.setErr(log);
      cluster.start();
      Chaos chaos = new Chaos(cluster);
      Random random = new Random(Long.parseLong(args[1]));
      for (int i = 0; i < Integer.parseInt(args[0]); i++) {
        System.out.printf("%tT %4d ", System.currentTimeMillis(), i + 1);
        rounds.add(chaos.round(faults.get(i % faults.size()), random));
        System.out.println(rounds.get(i));
      }
    } finally {
      System.setErr(console);
    }
    long failed = rounds.stream().filter(round -> round.failure.isPresent()).count();
    System.out.printf(
        "%d rounds gave the fault-free answer, and %d a clear failure.%n",
        rounds.size() - failed, failed);
    summarise(rounds, Fault.KILL_EXECUTOR);
    summarise(rounds, Fault.KILL_SCHEDULER);
    requireNoStackTrace(folder);
  }

  Round round(Fault fault, Random random) throws Exception {
    Run run = cluster.filbert().newRun(fault.name());
    Timeline timeline = new Timeline(run);
    Path output = nextOutput();
    var striking = new AtomicBoolean(true);
    Future<Answer> answer = Workload.run(run, output, striking::get);
    // By then there are map outputs to lose, and the last stage is still to come.
    timeline.awaitEndedTasks(random.nextInt(Workload.PARTITIONS, Workload.TASKS - 4));
    long struck = System.currentTimeMillis();
    AutoCloseable remedy = fault.inject(cluster, random);
    striking.set(false);
    try (remedy) {
      if (random.nextBoolean() || fault == Fault.FULL_DISK) {
        Waits.until("the answer under " + fault, answer::isComplete);
      }
    }
    Waits.until("the answer after " + fault, answer::isComplete);
    Optional<String> failure =
        Optional.ofNullable(answer.cause())
            .filter(cause -> fault.mayFailTheJob() && cause instanceof JobFailedException)
            .map(Throwable::getMessage);
    if (failure.isEmpty()) {
      Answer actual = answer.await();
      assertThat(actual.inputs()).isEqualTo(expected.inputs());
      assertThat(actual.total()).isEqualTo(expected.total());
      assertThat(actual.equals(expected)).as("%s has the fault-free answer", output).isTrue();
    }
    run.close().await();
    timeline.awaitEnd();
    Folders.deleteTree(output);
    cluster.recover();

    return new Round(
        fault,
        timeline.attempts(),
        timeline.resumedAfter(struck),
        timeline.needlessRepeats(),
        failure);
  }

  /** Every fault here is one that a node should expect. */
  private static void requireNoStackTrace(Path folder) throws IOException {
    List<Path> noisy = new ArrayList<>();
    try (var logs = Files.newDirectoryStream(folder, "node*.log")) {
      for (Path log : logs) {
        if (STACK_TRACE.matcher(Files.readString(log)).find()) {
          noisy.add(log);
        }
      }
    }
    assertThat(noisy).as("logs with a stack trace").isEmpty();
  }

  private Path nextOutput() {
    return cluster.folder.resolve("output-" + outputs++);
  }

  private static void summarise(List<Round> rounds, Fault fault) {
    List<Round> kills = rounds.stream().filter(round -> round.fault == fault).toList();
    List<Duration> times = kills.stream().flatMap(kill -> kill.resumed.stream()).sorted().toList();
    if (!times.isEmpty()) {
      System.out.printf(
          "%s: work resumed in %d ms (median of %d), %d ms at worst; %d surviving outputs"
              + " redone.%n",
          fault,
          times.get(times.size() / 2).toMillis(),
          times.size(),
          times.get(times.size() - 1).toMillis(),
          kills.stream().mapToLong(Round::needlessRepeats).sum());
    }
  }
}
