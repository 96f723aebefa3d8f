package dev.filbert.io;

import dev.filbert.Source;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A split that reads files which were listed, so that their sizes are known wherever they lie. */
public interface FileSplit<T> extends Source.Split<T> {
  List<InputFile> inputs();

  @Override
  default List<Path> files() {
    List<Path> paths = new ArrayList<>();
    for (InputFile file : inputs()) {
      paths.add(file.path());
    }
    return paths;
  }
}
