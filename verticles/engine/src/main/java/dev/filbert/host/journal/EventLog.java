package dev.filbert.host.journal;

import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;

/**
 * A run's recent events. A reader is only a cursor into it, so a slow one costs nothing. Task
 * events have a track of their own, where they cannot push out the end of a job.
 */
final class EventLog {
  static final int PAGE_SIZE = 256;

  /** Enough to replay a run to a reader who comes a moment late. */
  private static final int UNWATCHED_LENGTH = 16_384;

  private static final int WATCHED_LENGTH = 131_072;

  private static final class Track {
    final List<RunEvent> events = new ArrayList<>();
    volatile int limit = UNWATCHED_LENGTH;

    /** The last event that was dropped. */
    long floor;

    void add(RunEvent event) {
      events.add(event);
      if (events.size() > limit) {
        List<RunEvent> oldest = events.subList(0, events.size() / 4);
        floor = oldest.get(oldest.size() - 1).seq();
        oldest.clear();
      }
    }

    int indexAfter(long seq) {
      int low = 0;
      int high = events.size();
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (events.get(middle).seq() <= seq) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }

    long seqAt(int index) {
      return index < events.size() ? events.get(index).seq() : Long.MAX_VALUE;
    }
  }

  private final Track main = new Track();
  private final Track tasks = new Track();
  private long seq;
  private boolean complete;

  /** Its first event follows {@code seq}; a reader who is further back gets a snapshot. */
  EventLog(long seq) {
    this.seq = seq;
    main.floor = seq;
  }

  long seq() {
    return seq;
  }

  int size() {
    return main.events.size() + tasks.events.size();
  }

  /** Keeps more from now on. Any thread may call it. */
  void expectReader(boolean ofTasks) {
    main.limit = WATCHED_LENGTH;
    if (ofTasks) {
      tasks.limit = WATCHED_LENGTH;
    }
  }

  void add(Happening what, long now) {
    main.add(new RunEvent(++seq, now, what));
  }

  void addTask(Happening what, long now) {
    tasks.add(new RunEvent(++seq, now, what));
  }

  /** Replaces the stage's previous progress, unless something else has happened since. */
  void addProgress(Happening.StageProgress progress, long now) {
    for (int i = main.events.size() - 1;
        i >= 0 && main.events.get(i).what() instanceof Happening.StageProgress earlier;
        i--) {
      if (earlier.stage() == progress.stage()) {
        main.events.remove(i);
        break;
      }
    }
    add(progress, now);
  }

  void addLast(Happening.RunEnded end, long now) {
    seq++; // The number of every later snapshot, which must precede the end.
    add(end, now);
    complete = true;
  }

  boolean canServe(long after) {
    return after >= main.floor && after <= seq;
  }

  /** A page that starts a reader afresh. */
  Page startingWith(Happening snapshot, long now) {
    if (!complete) {
      return new Page(List.of(new RunEvent(seq, now, snapshot)), seq, false, false);
    }
    RunEvent end = main.events.get(main.events.size() - 1);
    return new Page(List.of(new RunEvent(seq - 1, end.time(), snapshot), end), seq, false, true);
  }

  Page after(long after, boolean withTasks, long now) {
    long from = complete ? Math.min(after, seq - 1) : after;
    int m = main.indexAfter(from);
    int t = withTasks ? tasks.indexAfter(from) : tasks.events.size();
    boolean gap = withTasks && from < tasks.floor;
    List<RunEvent> page = new ArrayList<>();
    while (gap || m < main.events.size() || t < tasks.events.size()) {
      if (page.size() == PAGE_SIZE) {
        return new Page(page, page.get(PAGE_SIZE - 1).seq(), true, false);
      } else if (gap && tasks.floor < main.seqAt(m)) {
        page.add(
            new RunEvent(
                tasks.floor, now, new Happening.Prepared("tasks-skipped", new JsonObject())));
        gap = false;
      } else {
        page.add(main.seqAt(m) < tasks.seqAt(t) ? main.events.get(m++) : tasks.events.get(t++));
      }
    }
    return new Page(page, seq, false, complete);
  }
}
