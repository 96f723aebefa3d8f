package dev.filbert.formats;

import static dev.filbert.formats.Formats.badRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Source;
import dev.filbert.column.Batches;
import dev.filbert.column.Guard;
import dev.filbert.column.Layout;
import dev.filbert.column.Part;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.column.Use;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.JsonValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows that are read from their bytes come out as those that take the general way. */
class TextColumnsTest {
  record Item(Long id, String name, Optional<Double> price, List<Integer> sizes) {}

  record Note(int id, String text, String more) {}

  record Sale(int id, long amount, int year) {}

  @TempDir Path folder;
  private final Random random = new Random(14);

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String file(String name, CharSequence text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text).toString();
  }

  @Test
  void jsonLinesReadAsTheSameValuesInAnyLayoutDo() throws Exception {
    var all = new StringBuilder("{\"id\":1}\n".repeat(20));
    var valid = new StringBuilder(all);
    int broken = 0;
    for (int n = 0; n < 5000; n++) {
      String line = jsonLine();
      all.append(line).append(any("\n", "\r\n", "\r"));
      try {
        JsonValues.parse(line);
        valid.append(line).append('\n');
      } catch (BadValue e) {
        broken++;
      }
    }
    List<Object> quick = new ArrayList<>();
    List<Object> general = new ArrayList<>();
    var bad = badRows(JsonLines.source(file("a", all), Item.class), 1, quick);
    var misfits = badRows(JsonLines.source(file("b", valid), Item.class).multiLine(), 1, general);

    assertThat(quick).hasSizeGreaterThan(2000).isEqualTo(general);
    assertThat(bad).hasSize(broken + misfits.size());
    assertThat(bad.stream().map(BadRow::problem))
        .containsSubsequence(misfits.stream().map(BadRow::problem).toList());
  }

  private String jsonLine() {
    String colon = any(":", ": ", " :\t");
    List<String> members = new ArrayList<>();
    members.add(any("\"id\"", "\"ID\"", "\"i\\u0064\"") + colon + any("7", "-0", "\"8\"", "1e2"));
    members.add("\"name\"" + colon + any("\"Zoë\"", "\"\\u00e9\\n\\\"\"", "1.50", "true", "null"));
    members.add("\"price\"" + colon + any("2.5", "\"NA\"", "NaN", "0.12345678901234567", "1E-7"));
    members.add("\"sizes\"" + colon + any("[]", "[1, null]", "null"));
    members.add("\"x" + random.nextInt(5000) + "\":" + any("{\"a\":[1,{}]}", "false", "\"}\""));
    members.add(random.nextInt(9) > 0 ? "\"_id\":1" : any("\"name\":[]", "\"Price\":{}"));
    Collections.shuffle(members, random);
    var line = new StringBuilder("{");
    line.append(String.join(any(",", ", "), members.subList(random.nextInt(3), 6))).append('}');
    if (random.nextInt(4) == 0) {
      int at = 1 + random.nextInt(line.length() - 1);
      line.replace(at, at + 1, any("", "\"", "\\", ",", "0", "}", "]", "\t", ".", "-"));
    }
    return line.toString();
  }

  @Test
  void everyCutOfCsvKeepsItsRowsAndLines() throws Exception {
    for (int n = 0; n < 40; n++) {
      boolean escapes = random.nextBoolean();
      String end = any("\n", "\r\n", "\r");
      var text = new StringBuilder("id,text,more" + end);
      List<Object> notes = new ArrayList<>();
      for (int id = 0; id < 30; id++) {
        var cell = new StringBuilder();
        for (int k = random.nextInt(n == 0 ? 9000 : 6); k > 0; k--) {
          cell.append(any("\"", "\\", ",", "\n", "\r\n", " ", "#", "é", "1,a,b", "some words"));
        }
        notes.add(new Note(id, cell.toString(), any("5\" nail", "a \"", "b#")));
        String quoted =
            escapes
                ? cell.toString().replaceAll("[\"\\\\]", "\\\\$0")
                : cell.toString().replace("\"", "\"\"");
        text.append(id + "," + any("", " ") + '"' + quoted + '"' + any("", " ") + ",");
        text.append(((Note) notes.get(id)).more() + end + any("", "", end, "#a,\"" + end));
      }
      long lastLine = text.toString().lines().count() + 1;
      var source = Csv.source(file("a.csv", text + "x,y,z"), Note.class).comment('#');
      List<Object> rows = new ArrayList<>();
      var bad = badRows(escapes ? source.escape('\\') : source, 1 + random.nextInt(60), rows);

      assertThat(rows).isEqualTo(notes);
      assertThat(bad).extracting(BadRow::line).containsExactly(lastLine);
    }
  }

  @Test
  void rangesThatAreScannedInParallelMayLieWithinQuotes() throws Exception {
    String cell = "1,a,b\n".repeat(800_000);
    String path = file("a.csv", "id,text,more\n" + ("2,\"" + cell + "\",c\n").repeat(3) + "x,y,z");
    List<Object> rows = new ArrayList<>();

    var bad = badRows(Csv.source(path, Note.class), 4, rows);

    assertThat(rows.equals(Collections.nCopies(3, new Note(2, cell, "c")))).isTrue();
    assertThat(bad).extracting(BadRow::line).containsExactly(2_400_005L);
  }

  @Test
  void anUnusedComponentIsCheckedButNotBuilt() throws Exception {
    var scan = new Scan(Use.only(Part.of(Sale.class, "id"), Use.WHOLE), Guard.OPEN, piece -> {});
    String json = "{\"id\":1,\"amount\":2}\n{\"id\":3,\"amount\":4.5}";
    for (Source<Sale> source :
        List.<Source<Sale>>of(
            Csv.source(file("year=1/a.csv", "id,amount\n1,2\n3,4.5"), Sale.class),
            JsonLines.source(file("year=1/a.json", json), Sale.class))) {
      try (Batches batches = open(source, scan)) {
        assertThat(batches.next()).isOne();
        assertThat(batches.columns().layout().parts)
            .containsExactly(Layout.number(int.class), Layout.UNUSED, Layout.UNUSED);
        assertThatThrownBy(batches::next).hasMessageContaining("column 'amount': '4.5' does not");
      }
    }
  }

  @Test
  void aFolderRulesOutOnlyAFileThatLacksItsColumn() throws Exception {
    List<Scan.Piece> skipped = new ArrayList<>();
    Guard notYearOne = extents -> !Integer.valueOf(1).equals(extents.apply("year").least());
    var scan = new Scan(Use.WHOLE, notYearOne, skipped::add);
    String lacking = file("year=1/a.csv", "id,amount\n1,2");
    String having = file("year=1/b.csv", "id,amount,year\n1,2,3");
    try (Batches none = open(Csv.source(lacking, Sale.class), scan);
        Batches one = open(Csv.source(having, Sale.class), scan)) {
      assertThat(none.next()).isZero();
      assertThat(one.next()).isOne();
      assertThat(skipped).containsExactly(Scan.Piece.FILE);
    }
  }

  private static Batches open(Source<Sale> source, Scan scan) throws Exception {
    return ((TableSplit<?>) source.split(1).get(0)).open(scan);
  }
}
