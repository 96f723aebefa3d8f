package dev.filbert.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.Pair;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;

/** Each file as its path and its whole content. */
final class WholeFileSource<T> extends FileSource<Pair<String, T>> {
  private static final long serialVersionUID = 1;

  /** The longest array that every JVM allows. */
  private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  interface Content<T> extends Serializable {
    T of(FileSlice whole) throws IOException;
  }

  private final Content<T> content;

  WholeFileSource(String path, Content<T> content) {
    super(path);
    this.content = content;
  }

  @Override
  protected boolean isSplittable(InputFile file) {
    return false;
  }

  @Override
  protected List<WholeFile<T>> splits(List<FileSlice> slices) {
    return List.of(new WholeFile<>(slices.get(0), content));
  }

  record WholeFile<T>(FileSlice slice, Content<T> content) implements Split<Pair<String, T>> {
    @Override
    public Records<Pair<String, T>> open() throws IOException {
      var one = List.of(Pair.of(slice.file().toString(), content.of(slice))).iterator();
      return new Records<>() {
        @Override
        public boolean hasNext() {
          return one.hasNext();
        }

        @Override
        public Pair<String, T> next() {
          return one.next();
        }

        @Override
        public long bytesRead() {
          return slice.end();
        }
      };
    }
  }

  static String text(FileSlice slice) throws IOException {
    try (var in = new TextStream(slice, UTF_8)) {
      try {
        byte[] bytes = in.readNBytes(MAX_RECORD_BYTES);
        if (in.read() >= 0) {
          throw new IOException(
              slice.file()
                  + " is over the limit of 64 MiB for one record. Read its lines with textFile.");
        }
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException e) {
        throw in.locateBadBytes();
      }
    }
  }

  static byte[] bytes(FileSlice slice) throws IOException {
    InputFile file = slice.file();
    if (file.size() > MAX_BYTES) {
      throw new IOException(file + " is over the limit of 2 GiB for one array of bytes.");
    }
    try (var in = new DataInputStream(file.read(0, file.size()))) {
      byte[] bytes = new byte[(int) file.size()];
      in.readFully(bytes);
      return bytes;
    }
  }
}
