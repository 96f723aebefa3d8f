package dev.filbert.host;

import dev.filbert.Run;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.program.Masks;
import dev.filbert.host.program.ResultJson;
import dev.filbert.log.LogLine;
import dev.filbert.log.RunLog;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run as outsiders see it. Once it has ended, it holds none of the user's objects or classes. */
public final class HostedRun {
  private final Journal journal;
  private final Ticket ticket;
  private final RunLog log;
  private final boolean program;
  volatile @Nullable Lifecycle lifecycle;
  @Nullable String resultJson;
  @Nullable HeapMemory memory;
  private @Nullable Masks masks;
  boolean dropped;
  boolean revived;
  boolean changed;
  long weight;

  /** The last event that was published on the bus. */
  public long published;

  HostedRun(Journal journal, Ticket ticket, boolean program, RunLog log) {
    this.log = log;
    this.journal = journal;
    this.ticket = ticket;
    this.program = program;
    published = journal.seq();
  }

  public Journal journal() {
    return journal;
  }

  public RunLog log() {
    return log;
  }

  /** An ended run has been weighed and stored, so its log takes no more. */
  void logged(List<LogLine> lines) {
    if (!journal.state().hasEnded()) {
      log.append(lines, masks()::hide);
    }
  }

  public Ticket ticket() {
    return ticket;
  }

  public boolean isProgram() {
    return program;
  }

  /** Whether its host has let go of it, so that nothing which it still does is the run's. */
  public boolean isDropped() {
    return dropped;
  }

  /** Whether it began on another host, or has ended before. */
  public boolean isRevived() {
    return revived;
  }

  public Masks masks() {
    if (masks == null) {
      masks = ticket.masks();
    }
    return masks;
  }

  /** The journal's detail, and what the run was asked to do. */
  public JsonObject detail() {
    JsonObject detail = masks().hide(journal.report().detail());
    if (program) {
      detail.put("args", masks().args()).put("resumable", ticket.resumable());
      detail.put("retries", ticket.retries());
    }
    if (ticket.timeout() > 0) {
      detail.put("timeoutMillis", ticket.timeout());
    }
    if (ticket.upload() != null) {
      detail.put(
          "upload", JsonObject.of("id", ticket.upload().id(), "digest", ticket.upload().digest()));
    }
    return detail;
  }

  /** Roughly what it takes in memory once it has ended. */
  long weigh() {
    return journal.bytes()
        + log.weight()
        + (resultJson == null ? 0 : resultJson.length())
        + (memory == null ? 0 : memory.bytes())
        + (ticket.program() == null ? 0 : 2L * ResultJson.encode(ticket.args()).length());
  }

  /** Tells whether it had yet to end. */
  public boolean cancel(String reason, boolean interrupt) {
    Lifecycle going = lifecycle;
    if (going != null) {
      going.cancel(reason, interrupt);
    }
    return going != null;
  }

  /** The run itself, until it has ended. */
  public Optional<Run> run() {
    return Optional.ofNullable(lifecycle).map(Lifecycle::run);
  }

  /** The result of a run that succeeded, unless it was for its Java caller alone. */
  public Optional<String> resultJson() {
    return Optional.ofNullable(resultJson);
  }
}
