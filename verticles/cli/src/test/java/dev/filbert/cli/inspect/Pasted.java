package dev.filbert.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.host.program.ProgramFiles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A report, and the rows that its code reads once it is pasted into a program. */
record Pasted(String report, List<String> rows) {
  static Pasted of(Filbert filbert, Path scratch, Object path, String... options) throws Exception {
    List<String> operands = new ArrayList<>(List.of(options));
    operands.add(0, path.toString());
    String report = Inspection.of(operands);
    List<String> code = report.lines().dropWhile(line -> !line.matches("(import|var) .*")).toList();
    String source =
        """
        %s
        public class Paste {
          public static Object read(dev.filbert.Run run) {
            %s
            return rows.map(Object::toString);
          }
        }
        """
            .formatted(join(code, true), join(code, false));
    Path folder = Files.createTempDirectory(scratch, "paste");
    Path jar =
        ProgramFiles.compile(Files.writeString(folder.resolve("Paste.java"), source), folder);
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
      Run run = filbert.newRun(new RunOptions().addJar(jar.toString()).setClassLoader(loader));
      try {
        var rows =
            (Dataset<?>) loader.loadClass("Paste").getMethod("read", Run.class).invoke(null, run);
        List<String> read = rows.collect().await().stream().map(String::valueOf).toList();
        assertThat(report)
            .containsPattern(String.format(Locale.ROOT, "\nRows +%,d\n", read.size()));
        return new Pasted(report, read);
      } finally {
        run.close().await();
      }
    }
  }

  private static String join(List<String> code, boolean imports) {
    return code.stream()
        .filter(line -> line.startsWith("import ") == imports)
        .collect(Collectors.joining("\n"));
  }

  /** The records and the line that reads them, on one line. */
  String code() {
    return report
        .substring(report.indexOf("\nrecord "))
        .replace("(\n    ", "(")
        .replaceAll("\n+ *", " ");
  }
}
