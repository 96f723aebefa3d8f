package dev.filbert.io;

import dev.filbert.Sink;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;

/** A first pass that writes nothing, but finds the columns that all files will have. */
record SurveyOutput<T>(TableFormat<T> format, Opened<T> opened) implements Sink.Output<T, Object> {
  /** A destination that has been checked and prepared, and waits for its format. */
  interface Opened<T> extends Serializable {
    Sink.Output<T, ?> with(FileSink.Format<T> format);
  }

  @Override
  public Object write(Iterator<T> records) {
    return format.survey(records);
  }

  @Override
  public Sink.Output<T, ?> nextPass(List<Object> findings) {
    return opened.with(format.surveyed(findings));
  }

  @Override
  public void commit(List<Object> findings) {
    throw new IllegalStateException("Nothing is written before the next pass");
  }

  @Override
  public void abort() throws Exception {
    opened.with(format).abort();
  }
}
