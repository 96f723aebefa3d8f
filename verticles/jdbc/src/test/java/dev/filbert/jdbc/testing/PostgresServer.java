package dev.filbert.jdbc.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A real PostgreSQL on loopback, which ends with this JVM, however that ends. */
public final class PostgresServer {
  public static final String PASSWORD = "made-up-s3cret";

  /** Its input ends when the JVM does. */
  private static final String SCRIPT =
      """
      bin=$1 port=$2 password=$3
      folder=$(mktemp -d /tmp/filbert-postgres-XXXXXX) && cd "$folder" || exit
      trap '"$bin/pg_ctl" -D data -s -m immediate stop; cd /; rm -rf "$folder"' EXIT
      trap '' HUP INT PIPE
      echo "$password" >password
      "$bin/initdb" -D data -U filbert --pwfile password -A password -E UTF8 --no-locale -N >log 2>&1 &&
        "$bin/pg_ctl" -D data -s -w -l log start </dev/null >>log 2>&1 \\
          -o "-p $port -h 127.0.0.1 -k '' -c fsync=off" || { cat log; exit; }
      echo ready
      read -r ended
      """;

  private static PostgresServer shared;

  private final int port;
  private final AtomicInteger databases = new AtomicInteger();

  @SuppressWarnings("UnusedVariable") // If it were collected, its input could end.
  private final Process keeper;

  private PostgresServer(Path programs) throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    List<String> command = new ArrayList<>();
    // PostgreSQL refuses to run as root.
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    command.addAll(List.of("sh", "-c", SCRIPT, "sh", programs.toString(), "" + port, PASSWORD));
    keeper = new ProcessBuilder(command).redirectErrorStream(true).start();
    var output = keeper.inputReader(UTF_8);
    List<String> said = new ArrayList<>();
    for (String line; !"ready".equals(line = output.readLine()); said.add(line)) {
      if (line == null) {
        throw new IOException("PostgreSQL did not start:\n" + String.join("\n", said));
      }
    }
  }

  /** This JVM's server. Without PostgreSQL, the test is skipped, or fails if {@code CI=true}. */
  public static synchronized PostgresServer get() {
    if (shared == null) {
      Optional<Path> programs = programs();
      if (programs.isEmpty()) {
        String need = "This test needs PostgreSQL's initdb, on the PATH or in /usr/lib/postgresql.";
        if ("true".equals(System.getenv("CI"))) {
          throw new AssertionError(need);
        }
        System.err.println("Skipped: " + need);
        Assumptions.abort(need);
      }
      try {
        shared = new PostgresServer(programs.get());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  public int port() {
    return port;
  }

  /** An empty database. Its URL holds the user and the password. */
  public TestDatabase newDatabase() {
    String name = "test" + databases.incrementAndGet();
    new TestDatabase(url("postgres")).execute("create database " + name + " template template0");
    return new TestDatabase(url(name));
  }

  private String url(String database) {
    return "jdbc:postgresql://127.0.0.1:%s/%s?user=filbert&password=%s"
        .formatted(port, database, PASSWORD);
  }

  private static Optional<Path> programs() {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    Stream<Path> debians =
        Stream.of(versions == null ? new File[0] : versions)
            .map(version -> version.toPath().resolve("bin"))
            .sorted(Comparator.reverseOrder());
    Stream<Path> path = Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of);
    return Stream.concat(debians, path)
        .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
        .findFirst();
  }
}
