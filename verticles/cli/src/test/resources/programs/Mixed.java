import dev.filbert.*;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.*;

/** The soak's work. Each submitter compiles its own version, and a good run returns that. */
public class Mixed implements Program {
  static final long VERSION = 0;

  record Key(long number, String text) {}

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    PairDataset<Key, Long> pairs =
        run.range(0, 5_000, 4).mapToPair(n -> Pair.of(new Key(n % 500, "k"), VERSION));
    return switch (args.getString("kind")) {
      case "shuffle" -> pairs.reduceByKey(Long::sum).values().max().map(sum -> sum / 10);
      case "cache" -> {
        pairs.cache().count().await();
        yield pairs.join(pairs.distinct()).values().map(Pair::value).sortBy(n -> n, true).first();
      }
      case "broadcast" -> {
        Broadcast<long[]> table = run.broadcast(new Random(1).longs(200_000).toArray());
        LongAccumulator sum = run.longAccumulator("sum");
        yield pairs
            .foreach(p -> sum.add(p.value() * table.value().length))
            .map(done -> sum.value() / 5_000 / 200_000);
      }
      case "large" ->
          run.range(0, 2, 2)
              .map(n -> new Random(n).longs(200_000).toArray())
              .collect()
              .map(arrays -> VERSION * arrays.get(1).length / 200_000);
      case "fail" -> pairs.groupByKey().map(group -> 1 / (group.key().number() - 7)).count();
      default ->
          pairs.cache().groupByKey().foreachPartition(groups -> Thread.sleep(Long.MAX_VALUE));
    };
  }
}
