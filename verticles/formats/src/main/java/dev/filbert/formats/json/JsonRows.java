package dev.filbert.formats.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Bytes;
import dev.filbert.formats.row.JsonText;
import dev.filbert.formats.row.JsonValues;
import dev.filbert.io.FileSlice;
import dev.filbert.io.FileSource;
import dev.filbert.io.InputFile;
import dev.filbert.io.LineReader;
import dev.filbert.io.TextStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A cursor over the JSON values that are a file's rows. */
interface JsonRows extends Closeable {
  /** So many values show how a file is laid out. */
  int LAYOUT_VALUES = 20;

  /** Moves to the next row, if there is one. */
  boolean advance() throws IOException;

  /** As {@link JsonValues} has it. A {@link BadValue} spoils only this row. */
  @Nullable Object value();

  /** The row as a bad one. */
  BadRow blame(BadValue problem) throws IOException;

  TextStream stream();

  /** Whether the file starts as anything but one value on each line, and so cannot be cut. */
  static boolean isMultiLine(InputFile file, Charset charset) throws IOException {
    boolean indented = false;
    try (JsonParser parser = parser(new TextStream(FileSlice.whole(file), charset))) {
      int lastLine = 0;
      for (int n = 0; n < LAYOUT_VALUES && parser.nextToken() != null; n++) {
        int line = parser.currentTokenLocation().getLineNr();
        if (!parser.isExpectedStartObjectToken()) {
          return n == 0 && parser.isExpectedStartArrayToken();
        } else if (line == lastLine) {
          return true;
        }
        parser.nextToken();
        indented |= n == 0 && parser.currentTokenLocation().getLineNr() > line;
        for (; parser.currentToken() == JsonToken.FIELD_NAME; parser.nextToken()) {
          parser.nextToken();
          parser.skipChildren();
        }
        lastLine = parser.currentTokenLocation().getLineNr();
        if (lastLine > line) {
          return true;
        }
      }
      return false;
    } catch (JsonProcessingException | CharacterCodingException e) {
      // Reading will report it in its place.
      return indented;
    }
  }

  private static JsonParser parser(TextStream in) throws IOException {
    return JsonValues.JSON.createParser(
        new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder()));
  }

  /** One value on each line. */
  final class Lines implements JsonRows {
    private final InputFile file;
    private final LineReader lines;
    private final @Nullable Long linesBefore;
    private long linesRead;
    private String line = "";

    /** Where the last line lies, if it was read in place. */
    private int start;

    private int end = JsonScan.BAD;

    /** Without {@code linesBefore}, they are counted if a row is bad. */
    Lines(FileSlice slice, Charset charset, @Nullable Long linesBefore) throws IOException {
      this.file = slice.file();
      this.lines = new LineReader(slice, charset);
      this.linesBefore = linesBefore;
    }

    /** Moves past the next line, if this reader can take it. */
    boolean readWith(JsonLineReader reader, int row) {
      start = lines.start();
      end = start < 0 ? JsonScan.BAD : reader.read(lines.buffer(), start, row);
      if (end != JsonScan.BAD) {
        lines.pass(end);
        linesRead++;
      }
      return end != JsonScan.BAD;
    }

    @Override
    public boolean advance() {
      while (lines.hasNext()) {
        line = lines.next();
        linesRead++;
        if (!line.isBlank()) {
          return true;
        }
      }
      return false;
    }

    @Override
    public @Nullable Object value() {
      try {
        return JsonValues.parse(line);
      } catch (BadValue e) {
        throw e.adding(". If this file does not have one object on each line, use multiLine().");
      }
    }

    @Override
    public BadRow blame(BadValue problem) throws IOException {
      return problem.at(
          file,
          linesBefore == null ? lines.lineNumber() : linesBefore + linesRead,
          end == JsonScan.BAD ? line : Bytes.text(lines.buffer(), start, end));
    }

    @Override
    public TextStream stream() {
      return lines.stream();
    }

    @Override
    public void close() throws IOException {
      lines.close();
    }
  }

  /** Values in any layout. An outermost array is no row, but its elements are. */
  final class MultiLine implements JsonRows {
    private final InputFile file;
    private final TextStream in;
    private final JsonParser parser;
    private boolean inArray;
    private long line = 1;
    private @Nullable Object value;

    MultiLine(InputFile file, Charset charset) throws IOException {
      this.file = file;
      this.in = new TextStream(FileSlice.whole(file), charset);
      this.parser = parser(in);
    }

    @Override
    public boolean advance() throws IOException {
      try {
        while (parser.nextToken() == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
          inArray = !inArray;
        }
        if (!parser.hasCurrentToken()) {
          return false;
        }
        var start = parser.currentTokenLocation();
        line = start.getLineNr();
        value = JsonValues.parse(parser, start.getCharOffset() + FileSource.MAX_RECORD_BYTES);
        return true;
      } catch (CharacterCodingException e) {
        throw in.locateBadBytes();
      } catch (StreamConstraintsException e) {
        throw new BadValue(JsonValues.OVER_LIMIT).failing(file, line);
      } catch (JsonProcessingException e) {
        var at = e.getLocation() == null ? parser.currentLocation() : e.getLocation();
        boolean cut = e instanceof JsonEOFException || e.getOriginalMessage().contains("end-of-in");
        throw new BadValue(
                cut
                    ? "the file ends within a JSON value. Is it cut short?"
                    : "the JSON goes wrong at character " + at.getColumnNr() + " of the line")
            .failing(file, at.getLineNr());
      }
    }

    @Override
    public @Nullable Object value() {
      return value;
    }

    @Override
    public BadRow blame(BadValue problem) throws IOException {
      return problem.at(file, line, JsonText.of(value));
    }

    @Override
    public TextStream stream() {
      return in;
    }

    @Override
    public void close() throws IOException {
      try (in) {
        parser.close();
      }
    }
  }
}
