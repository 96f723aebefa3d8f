package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.master.Node.Role;
import dev.filbert.master.Waits;
import dev.filbert.master.chaos.Testbed.Place;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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
  SPLIT_NETWORK;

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
