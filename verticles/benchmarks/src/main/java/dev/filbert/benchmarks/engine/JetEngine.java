package dev.filbert.benchmarks.engine;

import static com.hazelcast.jet.aggregate.AggregateOperations.counting;
import static com.hazelcast.jet.aggregate.AggregateOperations.summingLong;
import static com.hazelcast.jet.aggregate.AggregateOperations.topN;
import static dev.filbert.benchmarks.Engine.ordinary;
import static java.util.Objects.requireNonNull;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.ComparatorEx;
import com.hazelcast.function.Functions;
import com.hazelcast.function.ToLongFunctionEx;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.accumulator.LongAccumulator;
import com.hazelcast.jet.aggregate.AggregateOperation;
import com.hazelcast.jet.aggregate.AggregateOperation1;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.JoinClause;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.SinkBuilder;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.file.FileFormat;
import com.hazelcast.jet.pipeline.file.FileSources;
import dev.filbert.benchmarks.Data;
import dev.filbert.benchmarks.Engine;
import dev.filbert.benchmarks.Hashes;
import dev.filbert.benchmarks.SortDigest;
import dev.filbert.benchmarks.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** The workloads as Jet light jobs on one embedded member. Jet has no loops, so no PageRank. */
public final class JetEngine implements Engine {
  private static final int THREADS = 2;

  /** The member is in this JVM, so this is the cheapest way for a job to hand over its answer. */
  private static final AtomicLong ANSWER = new AtomicLong();

  private final HazelcastInstance member;

  public JetEngine(String master) {
    var config = new Config().setClusterName(UUID.randomUUID().toString());
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.setProperty("hazelcast.logging.type", "none");
    config.setProperty("hazelcast.socket.bind.any", "false");
    var network = config.getNetworkConfig().setPort(0);
    network.getInterfaces().setEnabled(true).addInterface("127.0.0.1");
    network.getJoin().getMulticastConfig().setEnabled(false);
    network.getJoin().getAutoDetectionConfig().setEnabled(false);
    config.getJetConfig().setEnabled(true).setCooperativeThreadCount(THREADS);
    member = Hazelcast.newHazelcastInstance(config);
  }

  @Override
  public Map<String, Callable<Long>> programs(Workload workload, Data data, Path text) {
    return switch (workload) {
      case TINY -> ordinary(() -> answer(range(Pipeline.create(), 2).aggregate(counting())));
      case TINY_REDUCE -> ordinary(this::tinyReduce);
      case COLD, WORDCOUNT -> ordinary(() -> wordCount(text));
      case REDUCE -> ordinary(() -> reduce(data));
      case SORT -> ordinary(() -> sort(data));
      case JOIN -> ordinary(() -> join(data));
      case TASKS, PAGERANK, COLLECT -> Map.of();
    };
  }

  private long tinyReduce() {
    return answer(
        range(Pipeline.create(), 2)
            .groupingKey(n -> n)
            .aggregate(summingLong(n -> n))
            .aggregate(counting()));
  }

  private long wordCount(Path text) {
    ComparatorEx<Map.Entry<String, Long>> byCount =
        (a, b) -> Engine.compareCounts(a.getKey(), a.getValue(), b.getKey(), b.getValue());
    String folder = requireNonNull(text.getParent()).toString();
    return answer(
        Pipeline.create()
            .readFrom(
                FileSources.files(folder)
                    .glob(text.getFileName().toString())
                    .format(FileFormat.lines())
                    .build())
            .flatMap(line -> Traversers.traverseArray(line.split(" ")))
            .groupingKey(Functions.wholeItem())
            .aggregate(counting())
            .aggregate(topN(10, byCount))
            .map(top -> Hashes.inOrder(top, e -> Hashes.entry(e.getKey(), e.getValue()))));
  }

  private long reduce(Data data) {
    return answer(
        pairs(Pipeline.create(), data, data.reduceRecords(), data.reduceKeys())
            .groupingKey(Map.Entry::getKey)
            .aggregate(summingLong(Map.Entry::getValue))
            .aggregate(checksum(e -> Hashes.pair(e.getKey(), e.getValue()))));
  }

  private long sort(Data data) {
    Sink<Map.Entry<String, byte[]>> digest =
        SinkBuilder.sinkBuilder("digest", context -> new SortDigest())
            .<Map.Entry<String, byte[]>>receiveFn(
                (d, e) -> d.add(e.getKey().hashCode(), e.getValue()))
            .destroyFn(d -> ANSWER.set(SortDigest.of(List.of(d))))
            .build();
    Pipeline pipeline = Pipeline.create();
    range(pipeline, data.sortRecords())
        .map(i -> Map.entry((String) data.sortKey(i), Hashes.bytes(i, Data.SORT_VALUE_BYTES)))
        .sort((a, b) -> a.getKey().compareTo(b.getKey()))
        .writeTo(digest);
    return run(pipeline);
  }

  private long join(Data data) {
    Pipeline pipeline = Pipeline.create();
    var small = range(pipeline, data.joinKeys()).map(i -> Map.entry(i, Data.value(i)));
    return answer(
        pairs(pipeline, data, data.joinFacts(), data.joinKeys())
            .innerHashJoin(
                small,
                JoinClause.joinMapEntries((Map.Entry<Long, Long> fact) -> fact.getKey()),
                (fact, value) -> Hashes.joined(fact.getKey(), fact.getValue(), value))
            .aggregate(checksum(hash -> hash)));
  }

  private static BatchStage<Map.Entry<Long, Long>> pairs(
      Pipeline pipeline, Data data, int count, int keys) {
    return range(pipeline, count).map(i -> Map.entry(data.keyNumber(i, keys), Data.value(i)));
  }

  private static BatchStage<Long> range(Pipeline pipeline, int count) {
    return pipeline.readFrom(
        Sources.<Long>batchFromProcessor(
            "range", ProcessorMetaSupplier.of(THREADS, () -> new Range(count))));
  }

  /** A sum that wraps around, which Jet's own refuses to do. */
  private static <T> AggregateOperation1<T, LongAccumulator, Long> checksum(
      ToLongFunctionEx<T> hash) {
    return AggregateOperation.withCreate(LongAccumulator::new)
        .<T>andAccumulate((sum, item) -> sum.addAllowingOverflow(hash.applyAsLong(item)))
        .andCombine(LongAccumulator::addAllowingOverflow)
        .andExportFinish(LongAccumulator::get);
  }

  private long answer(BatchStage<Long> stage) {
    stage.writeTo(
        SinkBuilder.sinkBuilder("answer", context -> ANSWER)
            .<Long>receiveFn(AtomicLong::set)
            .build());
    return run(stage.getPipeline());
  }

  private long run(Pipeline pipeline) {
    member.getJet().newLightJob(pipeline).join();
    return ANSWER.getAndSet(0);
  }

  @Override
  public void close() {
    member.getLifecycleService().terminate();
  }

  /** A cooperative source of this processor's share of the numbers below a count. */
  private static final class Range extends AbstractProcessor {
    private final long count;
    private long next;
    private long end;
    private final Traverser<Long> numbers = () -> next < end ? next++ : null;

    Range(long count) {
      this.count = count;
    }

    @Override
    protected void init(Processor.Context context) {
      next = count * context.globalProcessorIndex() / THREADS;
      end = count * (context.globalProcessorIndex() + 1) / THREADS;
    }

    @Override
    public boolean complete() {
      return emitFromTraverser(numbers);
    }
  }
}
