package dev.filbert.formats.row;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.formats.row.RecordShape.Component;
import io.vertx.core.json.JsonObject;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a sink writes. A record declares them. Maps, JSON objects and pairs are loose
 * rows, whose columns a survey finds.
 *
 * @param inFolders the columns that name folders, and so are not in the files
 * @param flat whether all rows of a file have the same columns, each of single values
 * @param found what the survey has found, with {@code ANY} for a column of nothing but nulls
 */
public record RowColumns(
    Class<?> type, List<String> inFolders, boolean flat, @Nullable Map<String, Kind> found)
    implements Serializable {
  public static RowColumns of(Class<?> type, boolean flat) {
    var columns = new RowColumns(type, List.of(), flat, null);
    if (!columns.isLoose()) {
      RecordShape.of(type);
    }
    return columns;
  }

  public boolean isLoose() {
    return type == Pair.class || type == JsonObject.class || Map.class.isAssignableFrom(type);
  }

  /** The components of a record that are in its files. */
  public List<Component> components() {
    return RecordShape.of(type).components.stream()
        .filter(component -> !inFolders.contains(component.column()))
        .toList();
  }

  /** The columns in the files, in order. */
  public List<String> names() {
    return isLoose()
        ? surveyResult().keySet().stream().filter(name -> !inFolders.contains(name)).toList()
        : components().stream().map(Component::column).toList();
  }

  /** The type of a column of loose rows. */
  public ValueType typeOf(String column) {
    Kind kind = requireNonNull(surveyResult().get(column));
    return ValueType.of(kind == Kind.ANY ? String.class : kind.javaClass);
  }

  /** What gives a row's values in these columns. */
  public Function<Object, @Nullable Object[]> cells(List<String> names) {
    if (isLoose()) {
      Map<String, Kind> known = surveyResult();
      return row -> {
        Map<String, @Nullable Object> cells = LooseRows.cells(row, flat);
        cells.forEach(
            (name, value) -> {
              if (flat && !Survey.holds(known.get(name), LooseRows.kindOf(value))) {
                throw new IllegalStateException(
                    ("The column %s is not as it was when the columns were found. Persist a"
                            + " dataset that differs each time that it is computed.")
                        .formatted(BadValue.show(name)));
              }
            });
        @Nullable Object[] values = new Object[names.size()];
        for (int i = 0; i < values.length; i++) {
          Object value = cells.get(names.get(i));
          // A record's components have columns of their own.
          values[i] = flat && value instanceof Record ? null : value;
        }
        return values;
      };
    }
    Component[] parts = names.stream().map(this::ofColumn).toArray(Component[]::new);
    return row -> {
      requireNonNull(row, "Cannot write null as a row");
      @Nullable Object[] values = new Object[parts.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = parts[i].get(row);
      }
      return values;
    };
  }

  /** Takes the names of components, or of their columns. */
  public RowColumns partitionBy(List<String> names) {
    List<String> columns = isLoose() ? names : names.stream().map(this::folderColumn).toList();
    if (columns.isEmpty() || Set.copyOf(columns).size() < columns.size()) {
      throw new IllegalArgumentException(
          "partitionBy needs one or more different names, not " + names);
    }
    var partitioned = new RowColumns(type, List.copyOf(columns), flat, found);
    return isLoose() ? partitioned : partitioned.withColumnLeft();
  }

  private String folderColumn(String name) {
    Component component =
        RecordShape.of(type).components.stream()
            .filter(candidate -> candidate.accessor().getName().equals(name))
            .findFirst()
            .orElseGet(() -> ofColumn(name));
    RowFolders.requireFit(name, component.type());
    return component.column();
  }

  private Component ofColumn(String name) {
    List<Component> all = RecordShape.of(type).components;
    return all.stream()
        .filter(component -> component.column().equals(name))
        .findFirst()
        .orElseThrow(() -> unknown(name, all.stream().map(part -> part.accessor().getName())));
  }

  private IllegalArgumentException unknown(String name, Stream<String> known) {
    return new IllegalArgumentException(
        "Cannot partition by %s, which is not among the columns of %s: %s"
            .formatted(BadValue.show(name), type.getSimpleName(), known.limit(50).toList()));
  }

  private RowColumns withColumnLeft() {
    if (names().isEmpty()) {
      throw new IllegalArgumentException(
          "A file needs a column, but the rows have none"
              + (inFolders.isEmpty() ? "" : " beside those of their folders, " + inFolders));
    }
    return this;
  }

  boolean needsSurvey() {
    return isLoose() && found == null && (flat || !inFolders.isEmpty());
  }

  RowColumns surveyed(Survey survey) {
    Map<String, Kind> kinds = survey.columns();
    if (!survey.hasRows && type == Pair.class) {
      kinds.put("key", Kind.ANY);
      kinds.put("value", Kind.ANY);
    }
    for (String name : inFolders) {
      if (survey.hasRows && !kinds.containsKey(name)) {
        throw unknown(name, kinds.keySet().stream());
      }
    }
    var surveyed = new RowColumns(type, inFolders, flat, kinds);
    return survey.hasRows ? surveyed.withColumnLeft() : surveyed;
  }

  private Map<String, Kind> surveyResult() {
    return requireNonNull(found, "The columns have not been surveyed");
  }
}
