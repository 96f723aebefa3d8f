package dev.filbert.optimizer;

import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Transforms;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a filter or a join will drop need not be read, if nothing on their way there could
 * notice: no impure function, index, sample, shuffle or cache.
 */
public final class Skipping {
  /** How many steps are searched for a table. */
  private static final int MAX_STEPS = 64;

  private Skipping() {}

  /** What an input's rows must meet to matter, if the step's must meet {@code guards}. */
  static List<Guard> guardsOf(Step step, List<Guard> guards) {
    List<Guard> all =
        new ArrayList<>(isTransparent(step) && !step.isPersisted() ? guards : List.of());
    if (step.operator() instanceof Transforms.Filter
        && step.facts.isPure()
        && all.size() < MAX_STEPS) {
      Guard own = step.facts.functions().get(0).guardAt(path -> columnOf(step.inputs.get(0), path));
      if (!own.equals(Guard.OPEN)) {
        all.add(0, own);
      }
    }
    return all;
  }

  /** The table's component that this part of each element is, if rows may be skipped by it. */
  static @Nullable String columnOf(Step step, List<Part> path) {
    return columnOf(step, path, new int[] {MAX_STEPS});
  }

  private static @Nullable String columnOf(Step step, @Nullable List<Part> path, int[] stepsLeft) {
    Class<?> table = step.table();
    if (path == null || step.isPersisted() || stepsLeft[0]-- <= 0) {
      return null;
    } else if (table != null) {
      return path.size() == 1 && path.get(0).owner().equals(table.getName())
          ? path.get(0).name()
          : null;
    } else if (!isTransparent(step)) {
      return null;
    }
    String column = columnOf(step.inputs.get(0), originOf(step, path), stepsLeft);
    return step.inputs.size() == 1
            || Objects.equals(column, columnOf(step.inputs.get(1), path, stepsLeft))
        ? column
        : null;
  }

  private static @Nullable List<Part> originOf(Step step, List<Part> path) {
    if (step.operator() instanceof Transforms.Map) {
      return step.facts.functions().get(0).originOf(path);
    } else if (step.operator() instanceof Transforms.KeyBy) {
      if (path.isEmpty()) {
        return null;
      }
      List<Part> rest = path.subList(1, path.size());
      return path.get(0).equals(Part.KEY) ? step.facts.functions().get(0).originOf(rest) : rest;
    } else if (!(step.operator() instanceof Transforms.MapValues)
        || (!path.isEmpty() && path.get(0).equals(Part.KEY))) {
      return path;
    }
    List<Part> inValue =
        path.isEmpty()
            ? null
            : step.facts.functions().get(0).originOf(path.subList(1, path.size()));
    if (inValue == null) {
      return null;
    }
    List<Part> inPair = new ArrayList<>(List.of(Part.VALUE));
    inPair.addAll(inValue);
    return inPair;
  }

  private static boolean isTransparent(Step step) {
    Operator operator = step.operator();
    return step.facts.isPure()
        && (operator instanceof Transforms.Map
            || operator instanceof Transforms.KeyBy
            || operator instanceof Transforms.MapValues
            || operator instanceof Transforms.Filter
            || step.lineage instanceof Lineage.Union
            || step.lineage instanceof Lineage.Coalesced);
  }
}
