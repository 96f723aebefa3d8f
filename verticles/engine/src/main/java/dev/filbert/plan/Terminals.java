package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Specializer;
import dev.filbert.function.Action;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.TemporaryFolder;
import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Frozen;
import dev.filbert.shuffle.KeySample;
import dev.filbert.storage.PieceFile;
import dev.filbert.storage.ValueWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Iterator;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** What actions do with each partition. */
public final class Terminals {
  private Terminals() {}

  /** What a {@link Fold} has so far. {@link FoldStep} is its template. */
  interface Total extends Downstream<Object> {
    /** Starts from this value, and not from the first record. */
    void start(Object first);

    /** The total, or nothing if it never started. */
    List<Object> result();
  }

  public record Collect() implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      records.pushTo(results);
    }
  }

  public record Count() implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      long[] count = {0};
      records.pushTo(record -> count[0]++);
      results.accept(count[0]);
    }
  }

  public record Take(int limit) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      Iterator<Object> each = records.iterator();
      for (int taken = 0; taken < limit && each.hasNext(); taken++) {
        results.accept(each.next());
      }
    }
  }

  /**
   * Folds from the encoded {@code zero} or, without one, from the first record, if there is any.
   */
  public record Fold(byte @Nullable [] zero, Frozen<Combiner<Object, Object, Object>> function)
      implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      Codec codec = site.workspace().codec();
      Total total =
          Specializer.create(FoldStep.class, site.thaw(function), site.workspace().snapshots());
      if (zero != null) {
        total.start(codec.decode(zero));
      }
      records.pushTo(total);
      for (Object value : total.result()) {
        results.accept(value);
      }
    }
  }

  /** The first {@code limit} records in an order, each paired with what it was ordered by. */
  public record Least(int limit, Sorting order, @Nullable Frozen<Mapper<Object, Object>> key)
      implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      var least = new Leaders(limit, order.thaw(site), site.workspace().snapshots()::of);
      if (key == null) {
        records.pushTo(record -> least.offer(record, record));
      } else {
        Mapper<Object, Object> keyOf = site.thaw(key);
        records.pushTo(record -> least.offer(keyOf.apply(record), record));
      }
      for (Pair<Object, Object> leader : least.inOrder()) {
        results.accept(key == null ? leader.value() : leader);
      }
    }
  }

  public record Foreach(Frozen<Action<Object>> action) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      records.pushTo(site.thaw(action)::accept);
    }
  }

  public record ForeachPartition(Frozen<Action<Iterator<Object>>> action) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      site.thaw(action).accept(site.workspace().toKeep(records));
    }
  }

  /** The values of the pairs that have the encoded key. */
  public record Lookup(byte[] key) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      Object wanted = site.workspace().codec().decode(key);
      records.pushTo(
          record -> {
            if (record instanceof Pair<?, ?> pair && Keys.equal(wanted, pair.key())) {
              results.accept(pair.value());
            }
          });
    }
  }

  /** One value for the whole partition. */
  public record Apply(Frozen<Mapper<Iterator<Object>, Object>> function) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      results.accept(site.thaw(function).apply(site.workspace().toKeep(records)));
    }
  }

  /** Gives the sink's receipt. A sink {@code toFiles} does not care where keys lie. */
  public record Write(Frozen<Sink.Output<Object, Object>> output, boolean toFiles)
      implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      results.accept(site.thaw(output).write(site.workspace().toKeep(records)));
    }
  }

  /** See {@link Site#share}. */
  public record Share(String fingerprint) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      site.share(fingerprint, records).pushTo(results);
    }
  }

  /** Gives the name and size of the file that it wrote in {@code folder}. */
  public record WriteCheckpoint(TemporaryFolder folder) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      String name = site.partition() + "-" + TaskContext.get().attemptId();
      try (NewFile stored = begin(name)) {
        var checksum = new CRC32C();
        var file = new PieceFile(new CheckedOutputStream(stored.buffered(), checksum));
        var writer =
            new ValueWriter(
                (frame, length) -> {
                  try {
                    file.append(frame, length);
                  } catch (IOException e) {
                    throw new UncheckedIOException(e.getMessage(), e);
                  }
                });
        records.pushTo(writer::write);
        writer.flush();
        file.close();
        stored.commit();
        results.accept(new Sources.SavedFile(name, file.size(), checksum.getValue()));
      }
    }

    private NewFile begin(String name) throws IOException {
      try {
        return folder.newFile(name);
      } catch (NoSuchFileException e) {
        throw new PermanentFailure(
            "This executor cannot see the checkpoint folder "
                + folder
                + ". Pass checkpoint() a folder on a file system that all hosts share.");
      }
    }
  }

  /** Gives whether the partition's file is as it was written. */
  public record VerifyCheckpoint(TemporaryFolder folder, List<Sources.SavedFile> files)
      implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      results.accept(isIntact(files.get(site.partition())));
    }

    private boolean isIntact(Sources.SavedFile file) {
      try (var in = new CheckedInputStream(folder.read(file.name()), new CRC32C())) {
        return in.transferTo(OutputStream.nullOutputStream()) == file.size()
            && in.getChecksum().getValue() == file.checksum();
      } catch (IOException lost) {
        return false;
      }
    }
  }

  /** Gives the heap that all the pairs of the dataset's shuffle would take. */
  public record Measure() implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      results.accept(site.shuffle(0).totalHeapBytes());
    }
  }

  /**
   * Gives the number of pairs, and then up to {@code size} of their keys, drawn evenly: fewer if
   * they would take more than about {@code bytes}.
   */
  public record SampleKeys(int size, long bytes) implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      var sample = new KeySample(size, bytes, site.partition(), site.workspace().codec());
      records.pushTo(record -> sample.offer(((Pair<?, ?>) record).key()));
      results.accept(sample.seen());
      for (Object key : sample.keys()) {
        results.accept(key);
      }
    }
  }
}
