package dev.filbert.examples;

import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Lloyd's k-means. Each starting centre is the point farthest from those before it. */
public final class KMeans implements Program {
  /** A group of points, by their mean. */
  public record Cluster(List<Double> centre, long size) {}

  private record Sum(double[] total, long count) {
    Sum plus(Sum other) {
      double[] both = new double[total.length];
      Arrays.setAll(both, i -> total[i] + other.total[i]);
      return new Sum(both, count + other.count);
    }

    double[] mean() {
      return DoubleStream.of(total).map(x -> x / count).toArray();
    }
  }

  @Override
  public String name() {
    return "kmeans";
  }

  @Override
  public String description() {
    return "Groups points into clusters.";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.required(
            "input", STRING, "a point on each line, as numbers with spaces or commas between"),
        Parameter.required("k", INTEGER, "how many clusters to find").between(1, Integer.MAX_VALUE),
        Parameter.optional("iterations", INTEGER, "the most rounds to run", 20)
            .between(1, Integer.MAX_VALUE));
  }

  @Override
  public Future<List<Cluster>> execute(Run run, JsonObject args) {
    int k = args.getInteger("k");
    int iterations = args.getInteger("iterations");
    Dataset<double[]> points =
        run.textFile(args.getString("input"))
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .map(KMeans::point)
            .cache();

    List<double[]> centres = startingCentres(points, k);
    List<Sum> sums = List.of();
    for (int i = 0; i < iterations; i++) {
      List<double[]> before = centres;
      Map<Integer, Sum> byCentre =
          points
              .mapToPair(p -> Pair.of(nearest(before, p), new Sum(p, 1)))
              .reduceByKey(Sum::plus)
              .collectAsMap()
              .await();
      sums = List.copyOf(new TreeMap<>(byCentre).values());
      centres = sums.stream().map(Sum::mean).toList();
      if (Arrays.deepEquals(centres.toArray(), before.toArray())) {
        break;
      }
    }
    return Future.succeededFuture(
        sums.stream()
            .map(sum -> new Cluster(DoubleStream.of(sum.mean()).boxed().toList(), sum.count))
            .toList());
  }

  private static List<double[]> startingCentres(Dataset<double[]> points, int k) {
    List<double[]> centres = new ArrayList<>(points.take(1).await());
    while (!centres.isEmpty() && centres.size() < k) {
      double[] farthest = points.maxBy(p -> gap(centres, p)).await();
      if (gap(centres, farthest) == 0) {
        break;
      }
      centres.add(farthest);
    }
    return centres;
  }

  private static double[] point(String line) {
    // A comma beside another separator is a decimal comma, which must not pass for two numbers.
    String separator =
        line.contains(";") ? ";" : line.matches(".*[^,\\s]\\s+[^,\\s].*") ? "\\s+" : ",";
    try {
      double[] point =
          Stream.of(line.strip().split(separator)).mapToDouble(Double::parseDouble).toArray();
      if (point.length > 0 && DoubleStream.of(point).allMatch(Double::isFinite)) {
        return point;
      }
      throw new NumberFormatException();
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "A point is numbers with decimal points, unlike: " + Excerpt.of(line));
    }
  }

  private static double gap(List<double[]> centres, double[] point) {
    return squaredDistance(centres.get(nearest(centres, point)), point);
  }

  private static int nearest(List<double[]> centres, double[] point) {
    int nearest = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int i = 0; i < centres.size(); i++) {
      double distance = squaredDistance(centres.get(i), point);
      if (distance < least) {
        least = distance;
        nearest = i;
      }
    }
    return nearest;
  }

  private static double squaredDistance(double[] a, double[] b) {
    if (a.length != b.length) {
      throw new IllegalArgumentException(
          "Some points have " + a.length + " numbers, and some " + b.length);
    }
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sum;
  }
}
