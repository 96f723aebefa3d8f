package dev.filbert.cli.inspect;

import dev.filbert.Source;
import dev.filbert.host.program.ProgramFiles;
import dev.filbert.storage.ScratchFolder;
import dev.filbert.text.TextTable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles the code that is printed, and reads the first rows with it. */
final class FirstRows {
  static final int COUNT = 5;

  private FirstRows() {}

  static String of(String imports, String records, String source) throws Exception {
    if (ToolProvider.getSystemJavaCompiler() == null) {
      return "(Showing rows needs a JDK.)\n";
    }
    var scratch = new ScratchFolder(Path.of(System.getProperty("java.io.tmpdir")));
    try {
      Path folder = Files.createDirectory(scratch.newPath("inspect"));
      String code =
          "%spublic class Inspected {\n%spublic static final Object SOURCE = %s;\n}\n"
              .formatted(imports, records, source);
      Path jar =
          ProgramFiles.compile(Files.writeString(folder.resolve("Inspected.java"), code), folder);
      URL[] jars = {jar.toUri().toURL()};
      try (var loader = new URLClassLoader(jars, FirstRows.class.getClassLoader())) {
        return of((Source<?>) loader.loadClass("Inspected").getField("SOURCE").get(null));
      }
    } finally {
      scratch.close();
    }
  }

  static String of(Source<?> source) throws Exception {
    List<Object> rows = new ArrayList<>();
    for (Source.Split<?> split : source.split(1)) {
      if (rows.size() < COUNT) {
        try (Source.Records<?> records = split.open()) {
          while (rows.size() < COUNT && records.hasNext()) {
            rows.add(records.next());
          }
        }
      }
    }
    return TextTable.of(rows);
  }
}
