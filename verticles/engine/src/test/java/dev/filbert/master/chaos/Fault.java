package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.io.local.Folders;
import dev.filbert.master.Node.Role;
import dev.filbert.master.NodeMain;
import dev.filbert.master.Waits;
import dev.filbert.master.chaos.Testbed.Place;
import io.vertx.core.Future;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What is done to a cluster while a job runs. */
enum Fault {
  KILL_EXECUTOR,
  KILL_SCHEDULER,
  TERMINATE_EXECUTOR,
  PAUSE_EXECUTOR,
  PAUSE_SCHEDULER,
  DELETE_FILES,
  CORRUPT_FILES,
  DELETE_SCRATCH,
  FULL_DISK,
  CRASHING_TASK,
  ROLLING_RESTART,
  SLOW_LINK,
  SPLIT_NETWORK;

  boolean needsNamespaces() {
    return this == FULL_DISK || this == SLOW_LINK || this == SPLIT_NETWORK;
  }

  /** These may take so many outputs away, one after another, that a stage gives up. */
  boolean mayFailTheJob() {
    return this == CRASHING_TASK || this == SLOW_LINK;
  }

  /** Strikes, and returns what ends the fault. A pause or split lasts until it is noticed. */
  AutoCloseable inject(Testbed cluster, Random random) throws IOException, InterruptedException {
    List<Place> executors = cluster.withRole(Role.EXECUTOR);
    Place executor = executors.get(random.nextInt(executors.size()));
    Place leader = cluster.leader();
    return switch (this) {
      case KILL_EXECUTOR -> end(executor, "KILL");
      case KILL_SCHEDULER -> end(leader, "KILL");
      case TERMINATE_EXECUTOR -> end(executor, "TERM");
      case PAUSE_EXECUTOR -> pause(executor);
      case PAUSE_SCHEDULER -> pause(leader);
      case DELETE_FILES, CORRUPT_FILES -> damageFiles(executors, random);
      case DELETE_SCRATCH -> deleteScratch(random.nextBoolean() ? executors : List.of(executor));
      case FULL_DISK -> fill(executor.disk.resolve("filler"));
      case CRASHING_TASK -> crash(cluster);
      case ROLLING_RESTART -> restartInTurn(cluster.places, random);
      case SLOW_LINK -> {
        Place slowed = random.nextBoolean() ? executor : leader;
        AutoCloseable remedy = cluster.network.slow(slowed.host, 400 << random.nextInt(4));
        Thread.sleep(random.nextInt(4000));
        yield remedy;
      }
      case SPLIT_NETWORK -> {
        var sides = List.of(List.of(executor), List.of(leader), List.of(leader, executor));
        yield split(cluster.network, sides.get(random.nextInt(sides.size())));
      }
    };
  }

  private static AutoCloseable end(Place place, String signal)
      throws IOException, InterruptedException {
    place.jvm.signal(signal);
    return place.jvm::awaitExit;
  }

  private static AutoCloseable pause(Place place) throws IOException, InterruptedException {
    place.jvm.signal("STOP");
    Waits.until("the paused node's removal", () -> !place.isMember());
    return () -> place.jvm.signal("CONT");
  }

  private static AutoCloseable split(Network network, List<Place> side)
      throws IOException, InterruptedException {
    List<Network.Host> hosts = side.stream().map(place -> place.host).toList();
    network.split(hosts);
    Waits.until("the far side's removal", () -> side.stream().noneMatch(Place::isMember));
    return () -> network.heal(hosts);
  }

  /** Runs a task that ends each JVM that it is given, beside the job. */
  private static AutoCloseable crash(Testbed cluster) throws IOException {
    Run run = cluster.filbert().newRun("crashing");
    Future<Void> job = run.range(0, 1, 1).foreach(n -> Runtime.getRuntime().halt(1));
    Waits.until("the crashing job's end", job::isComplete);
    assertThat(job.cause()).isInstanceOf(JobFailedException.class).hasMessageContaining("crash");
    run.close().await();
    int died = 0;
    for (Place place : cluster.places) {
      died += place.restartIfDead() ? 1 : 0;
    }
    assertThat(died).as("nodes that the task ended").isBetween(1, 2);
    return () -> {};
  }

  private static AutoCloseable restartInTurn(List<Place> all, Random random)
      throws IOException, InterruptedException {
    List<Place> places = new ArrayList<>(all);
    Collections.shuffle(places, random);
    for (Place place : places) {
      place.jvm.signal("TERM");
      place.jvm.awaitExit();
      place.restartIfDead();
      place.jvm.awaitOutput(NodeMain.READY);
    }
    return () -> {};
  }

  private static AutoCloseable fill(Path filler) {
    assertThatThrownBy(() -> Files.write(filler, new byte[64 << 20])).hasMessageContaining("space");
    return () -> Files.delete(filler);
  }

  /** Moves each folder away first, since its node goes on writing. */
  private static AutoCloseable deleteScratch(List<Place> places) throws IOException {
    for (Place place : places) {
      if (Files.exists(place.workDir)) {
        Folders.deleteTree(Files.move(place.workDir, place.disk.resolve("deleted")));
      }
    }
    return () -> {};
  }

  private AutoCloseable damageFiles(List<Place> executors, Random random) throws IOException {
    int damaged = 0;
    for (Place executor : executors) {
      for (Path file : dataFiles(executor.workDir.toFile()).toList()) {
        try {
          damage(file, random);
          damaged++;
        } catch (NoSuchFileException freedMeanwhile) {
          // Then there is nothing to damage.
        }
      }
    }
    assertThat(damaged).as("shuffle files to damage").isPositive();
    return () -> {};
  }

  private void damage(Path file, Random random) throws IOException {
    if (this == DELETE_FILES) {
      Files.delete(file);
      return;
    }
    try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      ByteBuffer one = ByteBuffer.allocate(1);
      long position = random.nextLong(Math.max(1, channel.size()));
      channel.read(one, position);
      channel.write(one.put(0, (byte) ~one.get(0)).rewind(), position);
    }
  }

  private static Stream<Path> dataFiles(File file) {
    File[] children = file.listFiles();
    if (children != null) {
      return Stream.of(children).flatMap(Fault::dataFiles);
    }
    return file.length() > 0 ? Stream.of(file.toPath()) : Stream.empty();
  }
}
