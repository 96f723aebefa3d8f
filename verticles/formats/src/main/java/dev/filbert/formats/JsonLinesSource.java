package dev.filbert.formats;

import dev.filbert.io.FileSlice;
import dev.filbert.io.LineReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON Lines files. */
public final class JsonLinesSource<T> extends TextRowSource<T, JsonLinesSource<T>> {
  private static final long serialVersionUID = 1;

  private final Class<T> record;

  JsonLinesSource(String path, Class<T> record, ReadOptions options) {
    super(path, options);
    this.record = record;
  }

  @Override
  JsonLinesSource<T> with(Consumer<ReadOptions> change) {
    return new JsonLinesSource<>(path, record, options.with(change));
  }

  @Override
  protected List<? extends Split<T>> splits(List<FileSlice> slices) throws IOException {
    List<Part<T>> parts = new ArrayList<>();
    long lines = 0;
    for (FileSlice slice : slices) {
      // A failing task counts the lines above it. If every task may have to, once here is cheaper.
      if (options.badRows != null && !parts.isEmpty()) {
        lines += LineReader.count(parts.get(parts.size() - 1).slice);
      }
      parts.add(new Part<>(slice, options.badRows == null ? null : lines, record, options));
    }
    return parts;
  }

  private record Part<T>(
      FileSlice slice, @Nullable Long linesBefore, Class<T> record, ReadOptions options)
      implements Split<T> {
    @Override
    public Records<T> open() throws IOException {
      var binding = new JsonBinding(record, options.spelling(Numbers.Mark.PROBABLY_POINT, null));
      var lines = new LineReader(slice, options.charset());
      return new Rows<>() {
        private long linesRead;

        @Override
        @Nullable T read() throws IOException {
          while (lines.hasNext()) {
            String line = lines.next();
            linesRead++;
            try {
              if (!line.isBlank()) {
                return record.cast(binding.read(line));
              }
            } catch (BadValue e) {
              long number = linesBefore == null ? lines.lineNumber() : linesBefore + linesRead;
              options.reject(e.at(slice.file(), number, line), "line");
            }
          }
          return null;
        }

        @Override
        public long bytesRead() {
          return lines.bytesRead();
        }

        @Override
        public void close() throws IOException {
          lines.close();
        }
      };
    }
  }
}
