package dev.filbert.formats.row;

import dev.filbert.column.Layout;
import dev.filbert.formats.Column;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record class as columns: their names and types, and how to bind a file's columns to them. */
public final class RecordShape {
  private static final Pattern SIGN = Pattern.compile("[\\p{Sc}\\p{Sm}\\p{No}%#]|\\d[._ -]\\d");
  private static final ClassValue<RecordShape> SHAPES =
      new ClassValue<>() {
        @Override
        protected RecordShape computeValue(Class<?> type) {
          return new RecordShape(type, Map.of());
        }
      };

  /**
   * One component as a column.
   *
   * @param key the column's name without case, spaces or punctuation
   * @param mayBeAbsent whether a file need not have the column at all
   * @param scale as in {@link Column#scale}
   */
  public record Component(
      String column, String key, ValueType type, boolean mayBeAbsent, int scale, Method accessor) {
    private boolean resembles(String name, @Nullable String nameKey) {
      return key.equals(nameKey) && signsAgree(column, name);
    }

    /** The component's value in a record, or null if it has none. */
    public @Nullable Object get(Object record) {
      try {
        return type.unwrap(accessor.invoke(record));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Cannot call " + accessor, e);
      }
    }
  }

  public final List<Component> components = new ArrayList<>();
  final Class<?> type;
  private final Constructor<?> constructor;

  public static RecordShape of(Class<?> type) {
    return SHAPES.get(type);
  }

  private RecordShape(Class<?> type, Map<String, String> renamed) {
    if (!type.isRecord() || type.getRecordComponents().length == 0) {
      throw new IllegalArgumentException(type.getName() + " is not a record with components");
    }
    this.type = type;
    List<Class<?>> parameters = new ArrayList<>();
    Set<String> columns = new HashSet<>();
    for (RecordComponent declared : type.getRecordComponents()) {
      Component component = describe(declared, renamed);
      if (!columns.add(component.column) && renamed.isEmpty()) {
        throw new IllegalArgumentException(
            type.getName() + " names the column '" + component.column + "' twice");
      }
      components.add(component);
      parameters.add(declared.getType());
    }
    try {
      constructor = type.getDeclaredConstructor(parameters.toArray(Class<?>[]::new));
      constructor.setAccessible(true);
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(type.getName() + " has no canonical constructor", e);
    }
  }

  /** The same record with other columns, given by component name. */
  public RecordShape withColumns(Map<String, String> columns) {
    return columns.isEmpty() ? this : new RecordShape(type, columns);
  }

  private Component describe(RecordComponent declared, Map<String, String> renamed) {
    ValueType valueType;
    try {
      valueType = ValueType.of(declared.getGenericType());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot bind " + name() + "." + declared.getName() + ": " + e.getMessage(), e);
    }
    Column annotation = declared.getAnnotation(Column.class);
    String named = annotation == null ? "" : annotation.value();
    String column =
        renamed.getOrDefault(declared.getName(), named.isEmpty() ? declared.getName() : named);
    int scale = annotation == null ? -1 : annotation.scale();
    boolean nullable = declared.getAnnotatedType().isAnnotationPresent(Nullable.class);
    Method accessor = declared.getAccessor();
    accessor.setAccessible(true);
    return new Component(
        column, key(column), valueType, nullable || valueType.optional(), scale, accessor);
  }

  /** Whether making such a record, and those within it, calls none of the user's code. */
  boolean runsNoCode() {
    return runsNoCode(new HashSet<>());
  }

  private boolean runsNoCode(Set<Class<?>> seen) {
    boolean none = Layout.isPlain(type);
    for (Component component : components) {
      for (ValueType part = component.type; part != null; part = part.content()) {
        if (part.kind() == Kind.RECORD && seen.add(part.javaClass())) {
          none &= of(part.javaClass()).runsNoCode(seen);
        }
      }
    }
    return none;
  }

  public String name() {
    return type.getSimpleName();
  }

  /** A name without case, spaces or punctuation. Many scripts write their vowels as marks. */
  public static String key(String name) {
    var key = new StringBuilder();
    Normalizer.normalize(name.replace('\u0130', 'I'), Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT)
        .codePoints()
        .filter(c -> Character.isLetterOrDigit(c) || isMark(c))
        .forEach(key::appendCodePoint);
    return key.isEmpty() ? name.strip() : key.toString();
  }

  private static boolean isMark(int c) {
    int type = Character.getType(c);
    boolean variationSelector = c >= 0xFE00 && c <= 0xFE0F;
    return (type == Character.NON_SPACING_MARK && !variationSelector)
        || type == Character.COMBINING_SPACING_MARK;
  }

  /** A name may leave signs out, but must not have others. */
  public static boolean signsAgree(String one, String other) {
    return signs(one).isEmpty() || signs(other).isEmpty() || signs(one).equals(signs(other));
  }

  /** The signs in a name that carry meaning, as in {@code C++}, {@code € net} or {@code 1.5}. */
  private static List<String> signs(String name) {
    return SIGN.matcher(name).results().map(sign -> sign.group().replaceAll("[_ -]", ".")).toList();
  }

  /** Names such as {@code _id} and {@code @type} are what a store adds beside a row's own. */
  public static boolean isReserved(String name) {
    return name.length() > 1 && "_@$".indexOf(name.charAt(0)) >= 0 && name.charAt(1) != ' ';
  }

  public boolean hasColumn(String name) {
    return components.stream().anyMatch(component -> component.column.equals(name));
  }

  /** The column that this name is a loose spelling of, or null if it is none's or an exact one. */
  public @Nullable String resembledBy(String name) {
    String key = key(name);
    for (Component component : components) {
      if (component.resembles(name, key) && !hasColumn(name)) {
        return component.column;
      }
    }
    return null;
  }

  /** The start of the error for a file that has nothing for this record. */
  public String matchesNone(String what, List<String> names) {
    return "none of the %s %s is among those of %s, which are %s. Give the right names with @Column"
        .formatted(
            what, show(names.stream()), name(), show(components.stream().map(Component::column)));
  }

  private static String show(Stream<String> names) {
    return names.limit(50).map(BadValue::show).collect(Collectors.joining(", "));
  }

  /** How many components have a column among these. */
  public long countMatches(List<String> columns) {
    Set<String> keys = columns.stream().map(RecordShape::key).collect(Collectors.toSet());
    return components.stream().filter(component -> keys.contains(component.key)).count();
  }

  /** Each component's index among the columns, or -1. An exact name wins over a loose one. */
  public int[] find(List<String> columns) {
    List<String> keys = new ArrayList<>(columns.stream().map(RecordShape::key).toList());
    for (Component component : components) {
      if (columns.contains(component.column)) {
        keys.set(columns.indexOf(component.column), null);
      }
    }
    int[] indexes = new int[components.size()];
    for (int i = 0; i < indexes.length; i++) {
      Component component = components.get(i);
      boolean exact = columns.contains(component.column);
      IntPredicate fills =
          exact
              ? c -> columns.get(c).equals(component.column)
              : c -> component.resembles(columns.get(c), keys.get(c));
      int[] found = IntStream.range(0, columns.size()).filter(fills).toArray();
      if (found.length > 1) {
        throw new BadValue(
            ("both %s and %s could fill %s.%s. Rename one in the file or, if the two differ,"
                    + " give its exact name with @Column.")
                .formatted(
                    BadValue.show(columns.get(found[0])),
                    BadValue.show(columns.get(found[1])),
                    name(),
                    component.accessor.getName()));
      }
      indexes[i] = found.length == 0 ? -1 : found[0];
    }
    return indexes;
  }

  /** Like {@link #find}, where a file declares its columns. Some components may need none. */
  public int[] bind(List<String> columns, IntPredicate filledOtherwise) {
    int[] indexes = find(columns);
    for (int i = 0; i < indexes.length; i++) {
      Component component = components.get(i);
      if (indexes[i] < 0 && !component.mayBeAbsent && !filledOtherwise.test(i)) {
        throw new BadValue(
            ("there is no column '%s' for %s among %s. Name the column with @Column, or make"
                    + " the component Optional.")
                .formatted(component.column, name(), show(columns.stream())));
      } else if (indexes[i] >= 0
          && isReserved(columns.get(indexes[i]))
          && !isReserved(component.column)) {
        throw new BadValue(
                "it need not mean " + component.column + ". To read it, name it in @Column.")
            .in(columns.get(indexes[i]));
      }
    }
    return indexes;
  }

  /** Makes a record of values that were read, null where missing. It overwrites the array. */
  public Object construct(@Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      try {
        values[i] = components.get(i).type.wrap(values[i]);
      } catch (BadValue e) {
        throw e.in(components.get(i).column);
      }
    }
    try {
      return constructor.newInstance(values);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw new BadValue("the constructor of " + name() + " threw " + e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot call " + constructor, e);
    }
  }
}
