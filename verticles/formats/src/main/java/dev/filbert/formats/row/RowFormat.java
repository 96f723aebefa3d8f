package dev.filbert.formats.row;

import dev.filbert.io.TableFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** A format that leaves the choice of its columns to {@link RowColumns}. */
public interface RowFormat<T> extends TableFormat<T> {
  RowColumns columns();

  RowFormat<T> with(RowColumns columns);

  @Override
  default RowFormat<T> partitionBy(List<String> names) {
    return with(columns().partitionBy(names));
  }

  @Override
  default Function<T, String> folders() {
    return new RowFolders(columns())::of;
  }

  @Override
  default boolean needsSurvey() {
    return columns().needsSurvey();
  }

  @Override
  default Object survey(Iterator<T> records) {
    return Survey.of(records, columns());
  }

  @Override
  default RowFormat<T> surveyed(List<Object> findings) {
    return with(columns().surveyed(Survey.merged(findings)));
  }
}
