package dev.filbert.column;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is looked at in a value: the whole of it, or else its class, whether it is null, and these
 * parts. Only records, optionals and groups lose parts; any use of another value is of all of it.
 */
public record Use(boolean isWhole, Map<Part, Use> parts) {
  public static final Use WHOLE = new Use(true, Map.of());
  public static final Use SHELL = new Use(false, Map.of());

  /** The use of one part, which may be null, and of nothing else. */
  public static Use only(Part part, @Nullable Use use) {
    return use == null ? SHELL : new Use(false, Map.of(part, use));
  }

  /** The use of what lies at the end of a path of parts, and of nothing else. */
  public static Use at(List<Part> path, Use use) {
    return path.isEmpty() ? use : only(path.get(0), at(path.subList(1, path.size()), use));
  }

  /** The use of a part, or null if nothing looks at it. */
  public @Nullable Use of(Part part) {
    return isWhole ? this : parts.get(part);
  }

  public Use and(Use other) {
    if (isWhole || other.isWhole) {
      return WHOLE;
    }
    Map<Part, Use> both = new HashMap<>(parts);
    other.parts.forEach((part, use) -> both.merge(part, use, Use::and));
    return new Use(false, Map.copyOf(both));
  }
}
