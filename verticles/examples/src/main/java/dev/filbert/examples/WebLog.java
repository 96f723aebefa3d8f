package dev.filbert.examples;

import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Dataset;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sums up a web server's access log, in the common or the combined format, with or without virtual
 * hosts.
 */
public final class WebLog implements Program {
  private static final Pattern LINE =
      Pattern.compile(
          "(\\S++ [^\\[]*+)\\[[^]]*+] \"(?:[^\"\\\\]++|\\\\.)*+\" (\\d{3}) (\\d{1,18}|-)(?!\\S)");
  private static final Pattern VIRTUAL_HOST = Pattern.compile("^(?:[^\\s:]++|\\[\\S+]):\\d++ ");

  /** What a log holds. Lines that are not requests are counted as {@code otherLines}. */
  public record Summary(
      long requests,
      long otherLines,
      Map<Integer, Long> requestsByStatus,
      List<Pair<String, Long>> bytesByClient) {}

  private record Request(String client, int status, long bytes) {}

  @Override
  public String name() {
    return "weblog";
  }

  @Override
  public String description() {
    return "Counts an access log's requests by status, and its bytes by client.";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.required("input", STRING, "access logs, which may be gzipped"),
        Parameter.optional("top", INTEGER, "how many clients to give", 20)
            .between(0, Integer.MAX_VALUE));
  }

  @Override
  public Future<Summary> execute(Run run, JsonObject args) {
    LongAccumulator otherLines = run.longAccumulator("other lines");
    Dataset<Request> requests =
        run.textFile(args.getString("input"))
            .filter(line -> !line.isBlank())
            .<Request>mapMulti(
                (line, out) -> parse(line).ifPresentOrElse(out, () -> otherLines.add(1)))
            .cache();

    Map<Integer, Long> byStatus =
        new TreeMap<>(requests.map(Request::status).countByValue().await());
    long total = byStatus.values().stream().mapToLong(count -> count).sum();
    if (total == 0 && otherLines.value() > 0) {
      throw new IllegalArgumentException("No line is in the common or the combined log format");
    }
    return requests
        .mapToPair(request -> Pair.of(request.client(), request.bytes()))
        .reduceByKey(Long::sum)
        .takeOrdered(args.getInteger("top"), WordCount::commonestFirst)
        .map(clients -> new Summary(total, otherLines.value(), byStatus, clients));
  }

  private static Optional<Request> parse(String line) {
    Matcher fields = LINE.matcher(line);
    if (!fields.lookingAt()) {
      return Optional.empty();
    }
    long bytes = fields.group(3).equals("-") ? 0 : Long.parseLong(fields.group(3));
    int status = Integer.parseInt(fields.group(2));
    return client(fields.group(1)).map(client -> new Request(client, status, bytes));
  }

  /** What precedes the time is the client, its identity (nearly always a dash) and the user. */
  private static Optional<String> client(String beforeTime) {
    List<String> words = List.of(beforeTime.split(" +"));
    if (words.size() > 3 && VIRTUAL_HOST.matcher(beforeTime).find()) {
      words = words.subList(1, words.size());
    }
    // More words are a prefix, a user's name with spaces, or proxies listed after the client.
    int client = words.size() <= 3 ? 0 : words.indexOf("-") - 1;
    while (client > 0 && words.get(client - 1).endsWith(",")) {
      client--;
    }
    return client < 0 ? Optional.empty() : Optional.of(words.get(client).replace(",", ""));
  }
}
