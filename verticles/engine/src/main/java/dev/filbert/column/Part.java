package dev.filbert.column;

import dev.filbert.Pair;

/** A component of the record class whose binary name is {@code owner}. */
public record Part(String owner, String name) {
  public static final Part KEY = of(Pair.class, "key");
  public static final Part VALUE = of(Pair.class, "value");

  /** What an {@code Optional} holds, or each element of an {@code Iterable}. */
  public static final Part ELEMENT = of(Iterable.class, "element");

  public static Part of(Class<?> owner, String name) {
    return new Part(owner.getName(), name);
  }
}
