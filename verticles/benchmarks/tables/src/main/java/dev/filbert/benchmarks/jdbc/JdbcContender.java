package dev.filbert.benchmarks.jdbc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

/**
 * One engine's JVM. The arguments are its class, the URL, rows, their digest, repeats and tasks.
 */
public final class JdbcContender {
  static final String MARK = "seconds ";

  private JdbcContender() {}

  public static void main(String[] args) {
    // Engines leave threads behind, above all when they fail.
    try (Connection db = DriverManager.getConnection(args[1]);
        Statement sql = db.createStatement()) {
      var engine =
          Class.forName(args[0])
              .asSubclass(JdbcEngine.class)
              .getConstructor(String.class)
              .newInstance(args[1]);
      long rows = Long.parseLong(args[2]);
      long digest = Long.parseLong(args[3]);
      sql.execute("create table warm (like orders)");
      engine.write("warm", rows / 10);
      engine.read("warm", rows / 10);
      sql.execute("drop table warm");
      for (String task : Arrays.copyOfRange(args, 5, args.length)) {
        double[] seconds = new double[Integer.parseInt(args[4])];
        for (int i = 0; i < seconds.length; i++) {
          long cpu = cpuMillis();
          seconds[i] = time(engine, sql, JdbcBench.Task.valueOf(task), rows, digest);
          System.err.printf(
              "%s %s %.2f s, own CPU %d ms%n",
              engine.getClass().getSimpleName(), task, seconds[i], cpuMillis() - cpu);
        }
        Arrays.sort(seconds);
        System.out.println(MARK + seconds[seconds.length / 2]);
      }
      engine.close();
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static long cpuMillis() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }

  private static double time(
      JdbcEngine engine, Statement sql, JdbcBench.Task task, long rows, long expected)
      throws SQLException {
    boolean reads = task == JdbcBench.Task.READ;
    if (!reads) {
      String key = task == JdbcBench.Task.WRITE_KEYED ? " including indexes" : "";
      sql.execute("create table copy (like orders" + key + "); checkpoint");
    }
    long start = System.nanoTime();
    long digest = reads ? engine.read("orders", rows) : 0;
    if (!reads) {
      engine.write("copy", rows);
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    if (!reads) {
      digest = digest(sql, "copy");
      sql.execute("drop table copy");
    }
    if (digest != expected) {
      throw new IllegalStateException(task + " gave the digest " + digest + ", not " + expected);
    }
    return seconds;
  }

  static long digest(Statement sql, String table) throws SQLException {
    try (ResultSet sum = sql.executeQuery("select sum(" + Orders.DIGEST + ") from " + table)) {
      sum.next();
      return sum.getLong(1);
    }
  }
}
