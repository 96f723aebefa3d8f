package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ExecutorMetrics;
import java.util.LinkedHashMap;
import java.util.Map;

/** A registered executor, and what occupies its cores. */
final class ExecutorSession {
  final Address peer;
  final ExecutorInfo info;

  /** Every launch without a terminal report, oldest first. Those past its cores wait there. */
  final Map<AttemptId, Attempt> attempts = new LinkedHashMap<>();

  ExecutorMetrics metrics = ExecutorMetrics.NONE;
  long lastHeard;

  /** It takes no more attempts, and its loss is nobody's fault. */
  boolean draining;

  boolean gone;

  /** It is emptying for a task that must run alone, or is running that task. */
  boolean exclusive;

  private int killed;
  private int stuck;
  private int stuckFromEarlierSessions;

  ExecutorSession(Address peer, ExecutorInfo info) {
    this.peer = peer;
    this.info = info;
  }

  /** Attempts that hold a core or wait for one. */
  int load() {
    return attempts.size() + stuckFromEarlierSessions;
  }

  int stuckCores() {
    return stuck;
  }

  boolean isUsable() {
    return !gone && !draining && stuck < info.cores();
  }

  boolean isIdle() {
    return isUsable() && !exclusive && load() < info.cores();
  }

  /** Whether it runs nothing that will ever end. */
  boolean isQuiet() {
    return load() <= stuck;
  }

  void killSent() {
    killed++;
  }

  void killedAttemptEnded() {
    killed--;
    stuck = Math.min(stuck, stuckFromEarlierSessions + killed);
  }

  void reportStuck(int cores) {
    stuck = cores;
    stuckFromEarlierSessions = Math.max(0, cores - killed);
  }

  @Override
  public String toString() {
    return "executor " + info.id() + " on " + info.host();
  }
}
