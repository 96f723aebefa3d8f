package dev.filbert.web.dashboard;

import static dev.filbert.Parameter.Type.BOOLEAN;
import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.OBJECT;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Filbert;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Programs whose arguments, tries, logs and results are worth showing. */
final class RunPrograms {
  static final String CAUSE = "The ledger is closed. ".repeat(6) + "Ask accounting.";

  record Row(String name, BigDecimal amount, Object extra) {}

  private RunPrograms() {}

  static void register(Filbert filbert) {
    Programs.register(filbert);
    filbert
        .register("login", new Login())
        .register("ledger", new Ledger())
        .register("touchy", RunPrograms::touchy)
        .register("numbers", (run, args) -> Future.succeededFuture(numbers()))
        .register("rows", (run, args) -> Future.succeededFuture(rows()))
        .register("unlisted", (run, args) -> run.textFile(args.getString("input")).count());
  }

  /** Waits at gate 0, and fails if that job is cancelled. */
  private static Future<Long> touchy(Run run, JsonObject args) {
    String gates = args.getString("gates");
    return run.range(0, 1, 1)
        .map(n -> Programs.pass(gates, 0))
        .count()
        .recover(cancelled -> Future.failedFuture("It was disturbed."));
  }

  private static Map<Integer, Object> numbers() {
    Map<Integer, Object> numbers = new LinkedHashMap<>();
    numbers.put(10, new BigDecimal("0.12345678901234567890123"));
    numbers.put(2, BigInteger.TWO.pow(70));
    numbers.put(1, List.of(new BigDecimal("1.50"), 2.0, 1e-7, "7 \"8\" \\"));
    return numbers;
  }

  private static List<Row> rows() {
    return List.of(
        new Row("=1+1", new BigDecimal("-1234567890123456789.10"), null),
        new Row("Zoë, \"Z\"\nB", BigDecimal.ONE, Map.of(1, true)));
  }

  /** Tells whether it was given the real secrets. */
  private record Login() implements Program {
    @Override
    public List<Parameter> parameters() {
      return List.of(
          Parameter.optional("pin", STRING, "a secret", null).secret(),
          Parameter.required("url", STRING, "where to sign in"),
          Parameter.optional("id", INTEGER, "who signs in", Long.MAX_VALUE),
          Parameter.optional("top", INTEGER, "how many", 20).between(0, Integer.MAX_VALUE),
          Parameter.optional("dry", BOOLEAN, "whether to pretend", false),
          Parameter.optional("note", STRING, "what to note", "none"),
          Parameter.optional("limits", OBJECT, "by level", null));
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) {
      System.out.println("Signing in with " + args.getString("pin") + Programs.HTML);
      return Future.succeededFuture(
          "s3cret".equals(args.getString("pin")) && args.getString("url").contains("hunter2"));
    }
  }

  /** Counts, and then fails in a second job until gate 0 is open. That job ends at gate 1. */
  private record Ledger() implements Program {
    @Override
    public boolean resumable() {
      return true;
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) {
      String gates = args.getString("gates");
      long rows = run.range(0, 6, 2).count().await();
      System.out.println("Counted " + rows);
      return run.range(0, 1, 1)
          .map(
              n -> {
                if (!Files.exists(Path.of(gates, "0"))) {
                  throw new IllegalStateException(CAUSE);
                }
                return rows + Programs.pass(gates, 1);
              })
          .first();
    }
  }
}
