package dev.filbert.submitter;

import dev.filbert.serial.Codec;
import dev.filbert.serial.Decoder;
import dev.filbert.serial.Footprint;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Holds every partition's values until the job ends. */
final class Gathering implements ResultReceiver<List<Object>> {
  private final Codec codec;
  private final String callSite;
  private final long limit;
  private final List<List<Object>> parts;
  private final AtomicLong footprint = new AtomicLong();
  private final AtomicLong encodedBytes = new AtomicLong();

  Gathering(RunJobs run, String callSite, int partitions) {
    codec = run.codec();
    this.callSite = callSite;
    limit = run.maxResultSize();
    parts = new ArrayList<>(Collections.nCopies(partitions, List.of()));
  }

  /** The values of each partition, in partition order. */
  List<List<Object>> parts() {
    return parts;
  }

  long encodedBytes() {
    return encodedBytes.get();
  }

  @Override
  public List<Object> decode(Frames frames) {
    List<Object> values = new ArrayList<>(1);
    Decoder decoder = new Decoder(codec);
    for (Frame frame = new Frame(); frames.next(frame); ) {
      encodedBytes.addAndGet(frame.length());
      int first = values.size();
      for (decoder.open(frame.bytes(), frame.length()); decoder.hasNext(); ) {
        values.add(decoder.read());
      }
      // Small values take several times their encoded size. The estimate errs high, hence the 2.
      int count = values.size() - first;
      if (count > 1
          && footprint.addAndGet(count * Footprint.of(values.get(first + count / 2))) / 2 > limit) {
        throw ResultReceiver.tooLarge(callSite, limit);
      }
    }
    return values;
  }

  @Override
  public Future<?> accept(int index, List<Object> value) {
    parts.set(index, value);
    return Future.succeededFuture();
  }

  @Override
  public boolean rollBack() {
    Collections.fill(parts, List.of());
    footprint.set(0);
    return true;
  }

  @Override
  public Holding holding() {
    return Holding.UNTIL_THE_JOB_ENDS;
  }
}
