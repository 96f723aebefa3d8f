package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.bytecode.Guards;
import dev.filbert.column.Batch;
import dev.filbert.column.Guard;
import dev.filbert.column.Layout;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Flow;
import dev.filbert.table.JoinTable;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;

/** A join's word to the table scan beneath it: a row matters only if this component is a key. */
public record Sieve(String column, JoinTable keys) {
  /** A sieve that has not paid its way in this many rows then tries only one batch in ten. */
  private static final int TRIAL_ROWS = 16 << 10;

  Guard and(Guard other) {
    Pair<Object, Object> bounds = keys.keyBounds();
    return bounds == null
        ? other
        : Guards.all(List.of(other, Guards.between(column, bounds.key(), bounds.value())));
  }

  Flow.Step<Batch, Batch> stepFor(Class<?> record, Costs costs) {
    int component =
        Arrays.stream(record.getRecordComponents())
            .map(RecordComponent::getName)
            .toList()
            .indexOf(column);
    Use key = Use.only(Part.of(record, column), Use.WHOLE);
    // Each row that is tried costs 1, and each that is dropped earns 4.
    long[] credit = {TRIAL_ROWS};
    return next ->
        batch -> {
          int count = batch.count();
          if (credit[0] <= 0) {
            credit[0] += count / 10 + 1;
          } else if (batch.columns().layout().kind == Layout.Kind.RECORD) {
            batch.fill(key);
            batch.keep(
                keys.retain(batch.columns().part(component), batch.rows(), count, batch.choices()));
            costs.rowsSieved += count - batch.count();
            credit[0] = Math.min(TRIAL_ROWS, credit[0] - count + 4L * (count - batch.count()));
          }
          if (batch.count() > 0) {
            next.accept(batch);
          }
        };
  }
}
