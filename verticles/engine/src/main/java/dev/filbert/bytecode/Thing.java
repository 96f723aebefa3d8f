package dev.filbert.bytecode;

import dev.filbert.column.Part;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a variable may hold. A primitive counts as its box. Equality is written out since
 * a record's own costs milliseconds to link.
 */
sealed interface Thing permits Known, Thing.Input, Thing.Made, Thing.Other {
  Class<?> type();

  /** A part of an argument. */
  record Input(int argument, List<Part> path, Type declared) implements Thing {
    @Override
    public Class<?> type() {
      return Types.raw(declared);
    }

    boolean isAt(Input other) {
      return argument == other.argument && path.equals(other.path);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Input input && isAt(input) && declared.equals(input.declared);
    }

    @Override
    public int hashCode() {
      return path.hashCode();
    }
  }

  /** Something that holds no part of an argument, or only parts that count as wholly used. */
  record Other(Type declared) implements Thing {
    @Override
    public Class<?> type() {
      return Types.raw(declared);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Other that && declared.equals(that.declared);
    }

    @Override
    public int hashCode() {
      return declared.hashCode();
    }
  }

  /** All the objects that one spot makes in one call, with all that they ever hold. */
  final class Made implements Thing {
    private final Class<?> type;

    /** False for a view, through which a change could reach something older than the call. */
    final boolean mayBeChanged;

    final Map<Part, Things> parts = new LinkedHashMap<>();
    final Set<Part> partsRead = new HashSet<>();
    @Nullable Lambda<Things> lambda;
    boolean isWhole;

    Made(Class<?> type, boolean mayBeChanged) {
      this.type = type;
      this.mayBeChanged = mayBeChanged;
    }

    @Override
    public Class<?> type() {
      return type;
    }
  }
}
