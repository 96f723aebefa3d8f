package dev.filbert.transport;

import dev.filbert.id.Address;

/** A message on its way to the mailbox named {@code to}, or to all that follow that topic. */
record Mail(Address from, String to, boolean isTopic, Message body) {
  /** Comes back from a mailbox that has closed. */
  record Undeliverable() implements Message {}
}
