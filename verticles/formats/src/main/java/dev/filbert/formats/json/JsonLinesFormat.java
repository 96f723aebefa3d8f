package dev.filbert.formats.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.filbert.formats.row.JsonText;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.LooseRows;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.formats.row.RowFormat;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes each record as a JSON object on a line of its own. */
public record JsonLinesFormat<T>(RowColumns columns) implements RowFormat<T> {
  private static final JsonFactory JSON = new JsonFactoryBuilder().rootValueSeparator("").build();

  @Override
  public JsonLinesFormat<T> with(RowColumns columns) {
    return new JsonLinesFormat<>(columns);
  }

  @Override
  public void write(Iterator<T> records, OutputStream out) throws IOException {
    List<RecordShape.Component> components = columns.isLoose() ? null : columns.components();
    try (JsonGenerator json = JSON.createGenerator(out)) {
      while (records.hasNext()) {
        T row = requireNonNull(records.next(), "Cannot write null as a row");
        if (components == null) {
          JsonText.write(json, LooseRows.json(row, columns.inFolders()));
        } else {
          writeRecord(json, row, components);
        }
        json.writeRaw('\n');
      }
    }
  }

  private static void writeRecord(
      JsonGenerator json, Object record, List<RecordShape.Component> components)
      throws IOException {
    json.writeStartObject();
    for (RecordShape.Component component : components) {
      json.writeFieldName(component.column());
      write(json, component.get(record), component.type());
    }
    json.writeEndObject();
  }

  static void write(JsonGenerator json, @Nullable Object value, ValueType type) throws IOException {
    if (value == null || value instanceof Boolean || type.kind().isJson()) {
      JsonText.write(json, value);
    } else if (type.kind() == Kind.RECORD) {
      writeRecord(json, value, RecordShape.of(type.javaClass()).components);
    } else if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        write(json, type.element().unwrap(element), type.element());
      }
      json.writeEndArray();
    } else if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName((String) requireNonNull(entry.getKey(), "Cannot write null as a key"));
        write(json, type.element().unwrap(entry.getValue()), type.element());
      }
      json.writeEndObject();

    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      json.writeNumber(number.toString());
    } else {
      // JSON has no number for NaN or infinity, so they go as strings too.
      json.writeString(Spelling.format(value));
    }
  }
}
