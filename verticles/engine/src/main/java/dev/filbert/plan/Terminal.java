package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flow;

/** Consumes the records of a result stage. */
public interface Terminal {
  /** Hands {@code results} the values that go to the submitter. */
  void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception;
}
