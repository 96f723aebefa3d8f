package dev.filbert.jdbc.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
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

  private static PostgresServer shared;

  private final int port;
  private final AtomicInteger databases = new AtomicInteger();

  @SuppressWarnings("UnusedVariable") // If it were collected, its input could end.
  private final Process keeper;

  private PostgresServer(Path programs) throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (InputStream file = PostgresServer.class.getResourceAsStream("postgres.sh")) {
      String script = new String(file.readAllBytes(), UTF_8);
      keeper =
          new ProcessBuilder(
                  "sh", "-c", script, "sh", "" + programs, "" + port, PASSWORD, "-c fsync=off")
              .redirectErrorStream(true)
              .start();
    }
    var output = keeper.inputReader(UTF_8);
    List<String> said = new ArrayList<>();
    for (String line = output.readLine(); !"ready".equals(line); line = output.readLine()) {
      if (line == null) {
        throw new IOException("PostgreSQL did not start:\n" + String.join("\n", said));
      }
      said.add(line);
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
