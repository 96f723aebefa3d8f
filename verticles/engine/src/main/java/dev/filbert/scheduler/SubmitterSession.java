package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import java.util.HashMap;
import java.util.Map;

/** A registered submitter. */
final class SubmitterSession {
  final Address peer;
  final Address blockServer;

  /** Attempts whose value or updates it has been sent, and has not confirmed. */
  final Map<AttemptId, Attempt> unconfirmed = new HashMap<>();

  SubmitterSession(Address peer, Address blockServer) {
    this.peer = peer;
    this.blockServer = blockServer;
  }
}
