package dev.filbert.jobs;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** Lets a test see into, and hold up, the tasks of a local master, which share its statics. */
final class Probe implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, List<Object>> NOTES = new ConcurrentHashMap<>();
  private static final Map<UUID, CountDownLatch> GATES = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  Probe() {
    NOTES.put(id, Collections.synchronizedList(new ArrayList<>()));
    GATES.put(id, new CountDownLatch(1));
  }

  <T> T note(T value) {
    NOTES.get(id).add(value);
    return value;
  }

  List<Object> notes() {
    return new ArrayList<>(NOTES.get(id));
  }

  void awaitNotes(int count) {
    LocalFilbert.await().until(() -> notes().size() >= count);
  }

  /** Blocks until the test opens the gate, or the thread is interrupted. */
  void pass() throws InterruptedException {
    GATES.get(id).await();
  }

  boolean isOpen() {
    return GATES.get(id).getCount() == 0;
  }

  void open() {
    GATES.get(id).countDown();
  }
}
