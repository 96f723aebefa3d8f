package dev.filbert.formats.json;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.filbert.formats.row.JsonValues;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A nested value as the JSON text of one cell. */
public final class JsonCells {
  private JsonCells() {}

  @SuppressWarnings("NullAway") // Only a file's rows need their record and folders.
  public static @Nullable Object parse(String text, ValueType type) {
    var keys = new JsonKeys(type, new JsonOptions(), null);
    return new JsonBinding(null, Spelling.STANDARD, keys, null)
        .convert(JsonValues.parse(text), type);
  }

  public static String format(Object value, ValueType type) {
    var text = new StringWriter();
    try (JsonGenerator json = JsonValues.JSON.createGenerator(text)) {
      JsonLinesFormat.write(json, value, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
