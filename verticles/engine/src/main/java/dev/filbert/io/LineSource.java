package dev.filbert.io;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/** The lines of text files. */
final class LineSource extends FileSource<String> {
  private static final long serialVersionUID = 1;

  private final String charset;

  LineSource(String path, Charset charset) {
    super(path);
    this.charset = charset.name();
  }

  @Override
  protected boolean isSplittable(InputFile file) throws IOException {
    return TextStream.isSplittable(file, Charset.forName(charset));
  }

  @Override
  protected List<Lines> splits(List<FileSlice> slices) {
    List<Lines> splits = new ArrayList<>();
    for (FileSlice slice : slices) {
      splits.add(new Lines(slice, charset));
    }
    return splits;
  }

  static final class Lines implements Split<String> {
    private static final long serialVersionUID = 1;

    private final FileSlice slice;
    private final String charset;

    Lines(FileSlice slice, String charset) {
      this.slice = slice;
      this.charset = charset;
    }

    @Override
    public Records<String> open() throws IOException {
      return new LineReader(slice, Charset.forName(charset));
    }
  }
}
