package dev.filbert.generator;

/**
 * Something that a program can do: calls of the API, and beside them what the model expects.
 *
 * <p>A new member of the API needs one entry, in {@link Sources}, {@link Transformations}, {@link
 * Shuffles}, {@link Hazards} or {@link Actions}. {@link GeneratedProgramsTest} fails until it has
 * one.
 */
record Operator(String name, Body body) {
  /** A function that it hands to Filbert may capture {@code d}, but not {@code s}. */
  interface Body {
    void apply(Scope s, Dialect d) throws Exception;
  }

  /** Whether it leaves its input's value as it is. The reference run goes without such steps. */
  boolean onlyDisturbs() {
    return Hazards.ALL.contains(this) || Actions.ALL.contains(this);
  }
}
