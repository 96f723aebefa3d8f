package dev.filbert.scheduler;

import dev.filbert.protocol.ToExecutor.StageInputs;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A running stage's tasks that wait for a core, by where they would like to run. A ticket may stand
 * in several lines; once it is used or cancelled, it is dropped when it reaches the front.
 */
final class TaskQueue implements Comparable<TaskQueue> {
  /** A task's claim to one launch. */
  record Ticket(Task task, long since) {
    @SuppressWarnings("ReferenceEquality") // A task's next ticket may have equal components.
    boolean isValid() {
      return task.ticket == this;
    }
  }

  record Match(Ticket ticket, ExecutorSession executor) {}

  /** How many choosy tasks are looked at for one core, which bounds the cost of a turn. */
  private static final int LOOK_AHEAD = 64;

  final Stage stage;

  /** The arrival of the earliest job that needed the stage when it started. */
  final long priority;

  /** What the next launch is told to read. */
  StageInputs inputs;

  private final Turn turn;
  private final long localityWaitNanos;
  private final Deque<Ticket> choosy = new ArrayDeque<>(0);
  private final Deque<Ticket> retries = new ArrayDeque<>(0);
  private final Deque<Ticket> anywhere = new ArrayDeque<>();
  private final Deque<Ticket> copies = new ArrayDeque<>(0);
  private final Deque<Ticket> withHome = new ArrayDeque<>(0);
  private final Map<ExecutorSession, Deque<Ticket>> byExecutor = new LinkedHashMap<>();
  private final Map<String, Deque<Ticket>> byHost = new HashMap<>();
  private int size;

  TaskQueue(Stage stage, StageInputs inputs) {
    this.stage = stage;
    this.priority = stage.jobs.get(0).arrival;
    this.inputs = inputs;
    this.turn = stage.run.state.turn;
    this.localityWaitNanos = stage.run.state.settings.localityWait().toNanos();
  }

  int size() {
    return size;
  }

  /** Queues a task or, if it has an attempt already, a copy of that. */
  void add(Task task) {
    if (task.ticket == null && size++ == 0) {
      stage.run.pool.reconsider(this);
    }
    Ticket ticket = new Ticket(task, turn.now());
    task.ticket = ticket;
    ExecutorSession home = home(task);
    if (!task.attempts.isEmpty()) {
      copies.add(ticket);
    } else if (task.isChoosy()) {
      choosy.add(ticket);
    } else if (home != null) {
      withHome.add(ticket);
      byExecutor.computeIfAbsent(home, executor -> new ArrayDeque<>()).add(ticket);
      byHost.computeIfAbsent(home.info.host(), host -> new ArrayDeque<>()).add(ticket);
    } else if (task.launches > 0) {
      retries.add(ticket);
    } else {
      anywhere.add(ticket);
    }
  }

  void remove(Task task) {
    if (task.ticket != null && --size == 0) {
      stage.run.pool.reconsider(this);
    }
    task.ticket = null;
  }

  void rehome(ExecutorSession executor) {
    Deque<Ticket> line = byExecutor.remove(executor);
    if (line != null) {
      for (Ticket ticket : line) {
        if (ticket.isValid()) {
          add(ticket.task);
        }
      }
    }
  }

  /** The best pairing of a task with one of the {@code idle} executors, of which there is one. */
  @Nullable Match match(Set<ExecutorSession> idle) {
    Match match = choosy.isEmpty() ? null : secondChance(idle);
    if (match == null && !byExecutor.isEmpty()) {
      match = atHome(idle);
    }
    Ticket homeless = match == null ? homeless() : null;
    if (homeless != null) {
      match = new Match(homeless, idle.iterator().next());
    }
    if (match == null) {
      match = awayFromHome(idle, turn.now());
    }
    return match == null ? copy(idle) : match;
  }

  /** A task that loses nothing by waiting at this executor. */
  @Nullable Task nextFor(ExecutorSession executor) {
    Ticket ticket = front(byExecutor.get(executor));
    if (ticket == null) {
      ticket = homeless();
    }
    // A backlog would keep the executor from ever being free for a choosy task.
    return ticket == null || front(choosy) != null ? null : ticket.task;
  }

  @Override
  public int compareTo(TaskQueue other) {
    int order = Long.compare(priority, other.priority);
    return order != 0 ? order : stage.compareTo(other.stage);
  }

  /** Retries go first, since a stream may wait for them. */
  private @Nullable Ticket homeless() {
    Ticket retry = front(retries);
    return retry != null ? retry : front(anywhere);
  }

  private static @Nullable ExecutorSession home(Task task) {
    ExecutorSession holder = task.stage.run.cache.holderFor(task);
    return holder != null && holder.isUsable() ? holder : null;
  }

  private @Nullable Match atHome(Set<ExecutorSession> idle) {
    if (idle.size() <= byExecutor.size()) {
      for (ExecutorSession executor : idle) {
        Ticket ticket = front(byExecutor.get(executor));
        if (ticket != null) {
          return new Match(ticket, executor);
        }
        byExecutor.remove(executor);
      }
      return null;
    }
    for (var homes = byExecutor.entrySet().iterator(); homes.hasNext(); ) {
      Map.Entry<ExecutorSession, Deque<Ticket>> home = homes.next();
      Ticket ticket = front(home.getValue());
      if (ticket == null) {
        homes.remove();
      } else if (idle.contains(home.getKey())) {
        return new Match(ticket, home.getKey());
      }
    }
    return null;
  }

  private @Nullable Match awayFromHome(Set<ExecutorSession> idle, long now) {
    Ticket oldest = front(withHome);
    if (oldest == null || now - oldest.since < localityWaitNanos) {
      return null;
    }
    for (ExecutorSession executor : idle) {
      Ticket ticket = front(byHost.get(executor.info.host()));
      if (ticket != null && now - ticket.since >= localityWaitNanos) {
        return new Match(ticket, executor);
      }
      if ((now - oldest.since) / 2 >= localityWaitNanos) {
        return new Match(oldest, executor);
      }
    }
    return null;
  }

  /** The first choosy task whose pause is over and that accepts an idle executor. */
  private @Nullable Match secondChance(Set<ExecutorSession> idle) {
    Iterator<Ticket> line = choosy.iterator();
    for (int seen = 0; seen < LOOK_AHEAD && line.hasNext(); ) {
      Ticket ticket = line.next();
      if (!ticket.isValid()) {
        line.remove();
        continue;
      }
      seen++;
      Optional<ExecutorSession> emptiest =
          turn.now() - ticket.task.pausedUntil.orElse(turn.now()) < 0
              ? Optional.empty()
              : idle.stream()
                  .filter(ticket.task::accepts)
                  .min(Comparator.comparingInt(ExecutorSession::load));
      if (emptiest.isPresent()) {
        // A suspect keeps its ticket outside the line, while the executor empties for it.
        line.remove();
        return new Match(ticket, emptiest.get());
      }
    }
    return null;
  }

  private @Nullable Match copy(Set<ExecutorSession> idle) {
    if (front(copies) == null) {
      return null;
    }
    for (Ticket ticket : copies) {
      if (ticket.isValid()) {
        for (ExecutorSession executor : idle) {
          if (executor != ticket.task.attempts.get(0).executor) {
            return new Match(ticket, executor);
          }
        }
      }
    }
    return null;
  }

  private static @Nullable Ticket front(@Nullable Deque<Ticket> line) {
    if (line == null) {
      return null;
    }
    while (!line.isEmpty() && !line.element().isValid()) {
      line.remove();
    }
    return line.peek();
  }
}
