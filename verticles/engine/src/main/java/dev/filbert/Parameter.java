package dev.filbert;

import org.jspecify.annotations.Nullable;

/**
 * An argument that a {@link Program} declares.
 *
 * @param defaultValue what the program is given when an optional argument is left out
 * @param isSecret whether its value is masked wherever Filbert shows it
 * @param min the least that an {@code INTEGER} may be
 * @param max the most that an {@code INTEGER} may be
 */
public record Parameter(
    String name,
    Type type,
    String description,
    boolean required,
    @Nullable Object defaultValue,
    boolean isSecret,
    long min,
    long max) {

  /** The JSON type of an argument. Command-line text is converted to it. */
  public enum Type {
    STRING,
    INTEGER,
    NUMBER,
    BOOLEAN,
    ARRAY,
    OBJECT
  }

  public Parameter(
      String name, Type type, String description, boolean required, @Nullable Object defaultValue) {
    this(name, type, description, required, defaultValue, false);
  }

  public Parameter(
      String name,
      Type type,
      String description,
      boolean required,
      @Nullable Object defaultValue,
      boolean isSecret) {
    this(name, type, description, required, defaultValue, isSecret, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  /** This {@code INTEGER}, which is refused below {@code min} and above {@code max}. */
  public Parameter between(long min, long max) {
    if (type != Type.INTEGER || min > max) {
      throw new IllegalArgumentException(
          "The parameter '" + name + "' has no whole numbers from " + min + " to " + max + ".");
    }
    return new Parameter(name, type, description, required, defaultValue, isSecret, min, max);
  }

  /** This parameter, for a password or the like, whose value Filbert never shows. */
  public Parameter secret() {
    return new Parameter(name, type, description, required, defaultValue, true, min, max);
  }

  public static Parameter required(String name, Type type, String description) {
    return new Parameter(name, type, description, true, null);
  }

  public static Parameter optional(
      String name, Type type, String description, @Nullable Object defaultValue) {
    return new Parameter(name, type, description, false, defaultValue);
  }
}
