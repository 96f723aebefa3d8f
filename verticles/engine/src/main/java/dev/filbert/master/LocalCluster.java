package dev.filbert.master;

import dev.filbert.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The master {@code local-cluster[N,C,M]}: N child JVMs with C cores and M MiB each. */
public final class LocalCluster implements MasterPlugin {
  private static final int MAX_CHILDREN = 256;
  private static final int MIN_MEBIBYTES = 64;

  @Override
  public String form() {
    return "local-cluster[N,C,M]";
  }

  @Override
  public Optional<Workers> claim(String master) {
    List<String> arguments = Brackets.of(master, "local-cluster");
    if (arguments.size() != 3) {
      return Optional.empty();
    }
    int[] numbers =
        arguments.stream().mapToInt(a -> Brackets.positive(master, a, form())).toArray();
    if (numbers[0] > MAX_CHILDREN || numbers[2] < MIN_MEBIBYTES) {
      throw new IllegalArgumentException(
          "The master '%s' may have up to %d children, with at least %d MiB each."
              .formatted(master, MAX_CHILDREN, MIN_MEBIBYTES));
    }
    return Optional.of(new Children(numbers[0], numbers[1], numbers[2]));
  }

  private static final class Children implements Workers {
    private final int count;
    private final int cores;
    private final int mebibytes;
    private final List<Child> children = new ArrayList<>();

    Children(int count, int cores, int mebibytes) {
      this.count = count;
      this.cores = cores;
      this.mebibytes = mebibytes;
    }

    @Override
    public int executors() {
      return count;
    }

    @Override
    public Settings adjust(Settings settings) {
      // Every writer's chunks end up in this JVM, the one member that holds data.
      long share = Runtime.getRuntime().maxMemory() / 4 / (count + 1);
      return settings
          .with("cluster.bind", "127.0.0.1")
          .with("cluster.advertise", "")
          .with("cluster.join", "")
          .with("cluster.port", 0)
          .with("cluster.bus-port", 0)
          .with("executor.cores", cores)
          .with(
              "results.block-store-memory", settings.bytesOr("results.block-store-memory", share));
    }

    @Override
    public void start(Invitation invitation, Consumer<String> failed) {
      List<String> command = ChildCommand.of(cores, mebibytes);
      for (int i = 0; i < count; i++) {
        Child child = new Child(command, invitation, failed);
        children.add(child);
        child.start();
      }
    }

    @Override
    public void prepareToStop() {
      children.forEach(Child::mute);
    }

    @Override
    public void stop() throws InterruptedException {
      children.forEach(Child::kill);
      for (Child child : children) {
        child.awaitEnd();
      }
    }
  }
}
