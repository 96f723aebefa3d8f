package dev.filbert.formats.row;

import dev.filbert.column.Extent;
import dev.filbert.io.InputFile;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the {@code name=value} folders above one file give to a record. They fill only what the file
 * lacks, so a file that has the column too reads the same wherever it is moved.
 */
public final class FolderValues {
  /** Decimals, dates and times as engines name folders, whatever the spelling within the files. */
  public static final String ENGINE_SPELLING =
      "-?\\d+\\.\\d+(E-?\\d+)?|\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:\\d\\d:.+)?";

  private final RecordShape shape;
  private final ReadOptions options;
  private final Map<String, @Nullable String> folders;
  private final List<String> names;
  private final int[] indexes;
  private final @Nullable Object[] parsed;
  private final boolean[] known;

  public FolderValues(InputFile file, RecordShape shape, ReadOptions options) {
    this(file.folderValues(), shape, options);
  }

  /** For values that a table's log gives in place of folders. */
  public FolderValues(
      Map<String, @Nullable String> folders, RecordShape shape, ReadOptions options) {
    this.shape = shape;
    this.options = options;
    this.folders = folders;
    this.names = List.copyOf(folders.keySet());
    this.indexes = shape.find(names);
    this.parsed = new Object[indexes.length];
    this.known = new boolean[indexes.length];
  }

  /** Whether a folder has a value, even a null one, for the component with this index. */
  public boolean has(int component) {
    return indexes[component] >= 0;
  }

  /** Whether the record needs nothing from within the file. */
  public boolean fillsAll() {
    return Arrays.stream(indexes).allMatch(index -> index >= 0);
  }

  /**
   * The value for a component that the file lacks, or null if no folder has one.
   *
   * @throws BadValue for each row that asks, if the folder's value does not fit
   */
  public @Nullable Object get(int component) {
    if (!has(component) || known[component]) {
      return parsed[component];
    }
    String name = names.get(indexes[component]);
    String text = folders.get(name);
    try {
      Object value = text == null ? null : parse(text, shape.components.get(component).type());
      // Rows must not share what they can change.
      known[component] = !(value instanceof byte[]);
      parsed[component] = value;
      return value;
    } catch (BadValue e) {
      throw new BadValue("in the name of its folder, " + e.getMessage()).in(name);
    }
  }

  /**
   * What all rows have in a component. Ask only for one that the file is known to lack, since its
   * own column would win. A value that makes the rows bad is unknown, so that reading reports it.
   */
  public Extent extent(int component) {
    try {
      Object value = get(component);
      shape.components.get(component).type().wrap(value);
      boolean isNan = value instanceof Number number && Double.isNaN(number.doubleValue());
      return isNan ? Extent.UNKNOWN : Extent.of(value);
    } catch (BadValue e) {
      return Extent.UNKNOWN;
    }
  }

  private @Nullable Object parse(String text, ValueType type) {
    if (type.kind().isNested()) {
      throw new BadValue("a single value does not fit the type " + type.name());
    }
    ReadOptions applying = options.with(copy -> {});
    if (text.matches(ENGINE_SPELLING)) {
      applying.decimalMark = null;
      applying.datePattern = null;
    }
    return applying.spelling(Numbers.Mark.POINT, null).parse(text, type);
  }
}
