package dev.filbert.examples;

import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;

/**
 * PageRank as LDBC Graphalytics defines it: ranks start at 1/N, and the rank of vertices without
 * out-edges is spread over all.
 */
public final class PageRank implements Program {
  private static final double DAMPING = 0.85;
  private static final Pattern EDGE = Pattern.compile("\\s*(-?\\d+)[\\s,;]+(-?\\d+)(?:[\\s,;].*)?");

  @Override
  public String name() {
    return "pagerank";
  }

  @Override
  public String description() {
    return "Ranks the vertices of a directed graph.";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.required("input", STRING, "lines of 'source target'; # starts a comment"),
        Parameter.optional("iterations", INTEGER, "how many rounds to run", 20)
            .between(0, Integer.MAX_VALUE),
        Parameter.optional("top", INTEGER, "how many vertices to give", 20)
            .between(0, Integer.MAX_VALUE));
  }

  @Override
  public Future<List<Pair<Long, Double>>> execute(Run run, JsonObject args) {
    int iterations = args.getInteger("iterations");
    PairDataset<Long, Long> edges =
        run.textFile(args.getString("input"))
            .filter(line -> !line.isBlank() && !line.stripLeading().startsWith("#"))
            .mapToPair(PageRank::edge);
    // Grouping with the targets gives the vertices that have no out-edges an empty list.
    PairDataset<Long, long[]> links =
        edges
            .cogroup(edges.values().distinct().keyBy(target -> target))
            .mapValues(group -> toArray(group.key()))
            .cache();

    long vertices = links.count().await();
    PairDataset<Long, Double> ranks = links.mapValues(targets -> 1.0 / vertices);
    for (int i = 0; i < iterations; i++) {
      PairDataset<Long, Pair<long[], Double>> ranked = links.join(ranks);
      double stranded =
          ranked
              .values()
              .filter(v -> v.key().length == 0)
              .map(Pair::value)
              .fold(0.0, Double::sum)
              .await();
      double base = (1 - DAMPING + DAMPING * stranded) / vertices;
      ranks =
          ranked
              .flatMapToPair(PageRank::shares)
              .reduceByKey(Double::sum)
              .mapValues(sum -> base + DAMPING * sum);
    }
    return ranks.takeOrdered(args.getInteger("top"), PageRank::highestFirst);
  }

  private static Pair<Long, Long> edge(String line) {
    Matcher edge = EDGE.matcher(line);
    if (!edge.matches()) {
      throw new IllegalArgumentException(
          "An edge is two whole numbers, unlike: " + Excerpt.of(line));
    }
    return Pair.of(Long.valueOf(edge.group(1)), Long.valueOf(edge.group(2)));
  }

  private static long[] toArray(Iterable<Long> targets) {
    return StreamSupport.stream(targets.spliterator(), false).mapToLong(target -> target).toArray();
  }

  private static List<Pair<Long, Double>> shares(Pair<Long, Pair<long[], Double>> vertex) {
    long[] targets = vertex.value().key();
    List<Pair<Long, Double>> shares = new ArrayList<>(targets.length + 1);
    // A share of nothing keeps a vertex that no edge leads to.
    shares.add(Pair.of(vertex.key(), 0.0));
    for (long target : targets) {
      shares.add(Pair.of(target, vertex.value().value() / targets.length));
    }
    return shares;
  }

  private static int highestFirst(Pair<Long, Double> a, Pair<Long, Double> b) {
    int byRank = Double.compare(b.value(), a.value());
    return byRank != 0 ? byRank : Long.compare(a.key(), b.key());
  }
}
