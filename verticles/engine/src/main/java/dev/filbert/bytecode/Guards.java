package dev.filbert.bytecode;

import dev.filbert.column.Extent;
import dev.filbert.column.Guard;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** Combines guards. Each says only what may hold, so none is ever negated. */
public final class Guards {
  static final Guard CLOSED = new Any(List.of());

  private Guards() {}

  /** Holds where each of them does. It is {@link Guard#OPEN} if they all are. */
  public static Guard all(List<Guard> guards) {
    return join(guards, true);
  }

  /** Holds where some value of the column, not null, may lie within the bounds, inclusive. */
  public static Guard between(String column, Object least, Object greatest) {
    return all(List.of(Check.bound(column, ">=", least), Check.bound(column, "<=", greatest)));
  }

  static Guard and(Guard first, Guard second) {
    return join(List.of(first, second), true);
  }

  static Guard or(Guard first, Guard second) {
    return join(List.of(first, second), false);
  }

  /**
   * {@code then} where {@code yes} holds, and {@code otherwise} where {@code no} does. What both
   * branches share is taken out, which restores the {@code &&} and {@code ||} of the source.
   */
  static Guard either(Guard yes, Guard then, Guard no, Guard otherwise) {
    if (holds(List.of(then), otherwise)) {
      return then;
    }
    for (boolean isAll : new boolean[] {true, false}) {
      List<Guard> left = new ArrayList<>(membersOf(then, isAll));
      List<Guard> right = new ArrayList<>(membersOf(otherwise, isAll));
      List<Guard> shared = new ArrayList<>(left);
      shared.removeIf(guard -> !holds(right, guard));
      if (!shared.isEmpty()) {
        left.removeIf(guard -> holds(shared, guard));
        right.removeIf(guard -> holds(shared, guard));
        shared.add(0, either(yes, join(left, isAll), no, join(right, isAll)));
        return join(shared, isAll);
      }
    }
    if (then instanceof Guard.Open) {
      return or(yes, otherwise);
    }
    return otherwise instanceof Guard.Open ? or(no, then) : or(and(yes, then), and(no, otherwise));
  }

  static Guard replaceChecks(Guard guard, Function<Check, Guard> replacement) {
    if (guard instanceof Check check) {
      return replacement.apply(check);
    }
    boolean isAll = !(guard instanceof Any);
    List<Guard> members = new ArrayList<>();
    for (Guard member : membersOf(guard, isAll)) {
      members.add(replaceChecks(member, replacement));
    }
    return join(members, isAll);
  }

  /** What it joins with "and", or else with "or". */
  static List<Guard> membersOf(Guard guard, boolean isAll) {
    if (isAll) {
      return guard instanceof All all
          ? all.guards
          : guard instanceof Guard.Open ? List.of() : List.of(guard);
    }
    return guard instanceof Any any ? any.guards : List.of(guard);
  }

  static int sizeOf(Guard guard) {
    int size = 1;
    if (guard instanceof All || guard instanceof Any) {
      for (Guard member : membersOf(guard, guard instanceof All)) {
        size += sizeOf(member);
      }
    }
    return size;
  }

  static Guard join(List<Guard> guards, boolean isAll) {
    List<Guard> members = new ArrayList<>();
    for (Guard guard : guards) {
      if (membersOf(guard, !isAll).isEmpty()) {
        return guard;
      }
      for (Guard member : membersOf(guard, isAll)) {
        if (!holds(members, member)) {
          members.add(member);
        }
      }
    }
    if (members.size() == 1) {
      return members.get(0);
    } else if (isAll) {
      return members.isEmpty() ? Guard.OPEN : new All(List.copyOf(members));
    }
    return new Any(List.copyOf(members));
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean holds(List<Guard> guards, Guard wanted) {
    for (Guard guard : guards) {
      if (guard == wanted || (guard.getClass() == wanted.getClass() && isSame(guard, wanted))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isSame(Guard first, Guard second) {
    if (!(first instanceof All || first instanceof Any)) {
      return first instanceof Guard.Open || (first instanceof Check && first.equals(second));
    }
    List<Guard> these = membersOf(first, first instanceof All);
    List<Guard> those = membersOf(second, first instanceof All);
    return these.size() == those.size() && these.stream().allMatch(guard -> holds(those, guard));
  }

  private static String describe(List<Guard> guards, String word) {
    StringJoiner text = new StringJoiner(word).setEmptyValue("false");
    for (Guard guard : guards) {
      Guard shown = guard instanceof OrFailing failing ? failing.matches : guard;
      boolean binds = word.equals(" and ") ? shown instanceof Any : shown instanceof All;
      text.add(binds ? "(" + shown + ")" : shown.toString());
    }
    return text.toString();
  }

  record All(List<Guard> guards) implements Guard {
    @Override
    public boolean mayHold(Function<String, Extent> extents) {
      return guards.stream().allMatch(guard -> guard.mayHold(extents));
    }

    @Override
    public String toString() {
      return describe(guards, " and ");
    }
  }

  record Any(List<Guard> guards) implements Guard {
    @Override
    public boolean mayHold(Function<String, Extent> extents) {
      return guards.stream().anyMatch(guard -> guard.mayHold(extents));
    }

    @Override
    public String toString() {
      return describe(guards, " or ");
    }
  }

  /** Also keeps the rows for which the condition throws, so that the job fails as it would have. */
  record OrFailing(Guard matches, Guard fails) implements Guard {
    @Override
    public boolean mayHold(Function<String, Extent> extents) {
      return matches.mayHold(extents) || fails.mayHold(extents);
    }

    @Override
    public String toString() {
      return matches.toString();
    }
  }
}
