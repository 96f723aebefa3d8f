package dev.filbert.column;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How values lie in arrays, as a tree. Its nodes take their arrays in depth-first order, each
 * before its parts'.
 */
public final class Layout {
  /** What a node holds, and how many arrays of bits and of objects it has of its own. */
  public enum Kind {
    /** No value has come yet. */
    EMPTY(0, 0),
    /** Only nulls have. */
    NULL(0, 0),
    /** Nothing looks at it. It is built as null, or from {@link #POISON}. */
    UNUSED(0, 0),
    /** A primitive or its box: a whole number, the raw bits of a fraction, or 0 or 1. */
    NUMBER(1, 0),
    /** A decimal or a time that {@link Packing} can hold. */
    PACKED(1, 0),
    /** Nulls and small immutable objects of exactly one class, such as strings or dates. */
    VALUE(0, 1),
    /** Anything. */
    OBJECT(0, 1),
    /** Indexes into a dictionary. It is only read from. */
    CODED(1, 1),
    /** A 1 where its part has a value, and a 0 for null. The part's arrays are then undefined. */
    NULLABLE(1, 0),
    /** The same for an {@code Optional}, with a 0 for an empty one. */
    OPTIONAL(1, 0),
    RECORD(0, 0);

    final int bits;
    final int objects;

    Kind(int bits, int objects) {
      this.bits = bits;
      this.objects = objects;
    }
  }

  /** Odd, large, and NaN at both widths, so that a wrongly pruned number shows. */
  static final long POISON = 0x7FF85A5A7FC05A5BL;

  public static final Layout EMPTY = new Layout(Kind.EMPTY, Object.class, List.of());
  public static final Layout NULL = new Layout(Kind.NULL, Object.class, List.of());
  public static final Layout UNUSED = new Layout(Kind.UNUSED, Object.class, List.of());
  public static final Layout OBJECT = new Layout(Kind.OBJECT, Object.class, List.of());
  public static final Layout CODED = new Layout(Kind.CODED, Object.class, List.of());
  public static final Layout LONG = new Layout(Kind.NUMBER, long.class, List.of());
  public static final Layout DOUBLE = new Layout(Kind.NUMBER, double.class, List.of());

  public final Kind kind;

  /** The primitive, value or record class. */
  public final Class<?> type;

  public final List<Layout> parts;

  /** How many arrays of each sort the whole tree has. */
  public final int bits;

  public final int objects;

  /** Whether all that it holds is immutable and without identity. */
  public final boolean isFlat;

  private final int hash;

  private Layout(Kind kind, Class<?> type, List<Layout> parts) {
    this.kind = kind;
    this.type = type;
    this.parts = parts;
    int bitArrays = kind.bits;
    int objectArrays = kind.objects;
    boolean flat = kind != Kind.OBJECT && kind != Kind.CODED;
    for (Layout part : parts) {
      bitArrays += part.bits;
      objectArrays += part.objects;
      flat &= part.isFlat;
    }
    bits = bitArrays;
    objects = objectArrays;
    isFlat = flat;
    hash = Objects.hash(kind, type, parts);
  }

  /** Whether this is a record that is nothing but its components, and so may be taken apart. */
  public static boolean isPlain(Class<?> type) {
    return PlainRecord.of(type) != null;
  }

  public static Layout number(Class<?> primitive) {
    if (primitive == long.class || primitive == double.class) {
      return primitive == long.class ? LONG : DOUBLE;
    }
    return new Layout(Kind.NUMBER, primitive, List.of());
  }

  public static Layout packed(Class<?> type) {
    return new Layout(Kind.PACKED, type, List.of());
  }

  public static Layout value(Class<?> type) {
    return new Layout(Kind.VALUE, type, List.of());
  }

  public static Layout nullable(Layout part) {
    return new Layout(Kind.NULLABLE, Object.class, List.of(part));
  }

  public static Layout optional(Layout part) {
    return new Layout(Kind.OPTIONAL, Object.class, List.of(part));
  }

  /** For a class that {@link #isPlain}, with a part for each component. */
  public static Layout record(Class<?> type, List<Layout> parts) {
    return new Layout(Kind.RECORD, type, List.copyOf(parts));
  }

  /** Adds the classes that it names. */
  void listClasses(List<Class<?>> into) {
    into.add(type);
    for (Layout part : parts) {
      part.listClasses(into);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Layout it
            && hash == it.hash
            && kind == it.kind
            && type == it.type
            && parts.equals(it.parts));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return (type == Object.class ? kind : type.getSimpleName())
        + (parts.isEmpty() ? "" : "" + parts);
  }
}
