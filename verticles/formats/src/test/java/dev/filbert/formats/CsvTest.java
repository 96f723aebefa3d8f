package dev.filbert.formats;

import static dev.filbert.formats.Formats.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.filbert.Source;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
  record Sale(int id, String name, LocalDate day, BigDecimal amount) {}

  record Text(String text) {}

  record Amount(int id, Double amount) {}

  private static final String CLEAN =
      "id,name,day,amount\n1,Zoë,2025-03-04,1234.5\n2,Bob,2025-12-25,-7\n";
  private static final List<Sale> SALES =
      List.of(
          new Sale(1, "Zoë", LocalDate.of(2025, 3, 4), new BigDecimal("1234.5")),
          new Sale(2, "Bob", LocalDate.of(2025, 12, 25), new BigDecimal("-7")));

  @TempDir Path folder;

  private String file(String text) throws IOException {
    return Files.writeString(folder.resolve("a.csv"), text).toString();
  }

  static Stream<String> layouts() {
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('\n', '\r'),
        CLEAN.strip(),
        "\n\n" + CLEAN.replace("\n", "\n\n  \n") + ",,,\n",
        CLEAN.replace(',', ';'),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(',', '|'),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        "\uFEFF" + CLEAN.replaceAll("[^,\n]+", "\"$0\""),
        "sep=;\n" + CLEAN.replace(',', ';'),
        "Sales\n" + CLEAN,
        "Sales, by day\n\n" + CLEAN.replace(',', ';'),
        "\"Sales\nreport\",,,\n,,,\n" + CLEAN,
        "# Exported: 2025-09-21\n# Source: till\n" + CLEAN,
        "Sales, by day\n" + CLEAN,
        "Name,,,\n2025-12-25\n" + CLEAN,
        CLEAN.replaceAll("[^,\n]+", "\"$0\"") + "\"\",\"\",\"\",\"\"\n",
        CLEAN.replace("\n", ",\n").replaceFirst(",\n", "\n"));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void aFileAsPeopleSaveItGivesTheCleanFilesRows(String text) throws Exception {
    List<Map<String, String>> maps = read(Csv.source(file(CLEAN)));
    assertThat(maps.get(0).keySet()).containsExactly("id", "name", "day", "amount");
    for (int partitions : new int[] {1, 2, 5, 200}) {
      assertThat(read(Csv.source(file(text), Sale.class), partitions)).isEqualTo(SALES);
      assertThat(read(Csv.source(file(text)), partitions)).isEqualTo(maps);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Amount,Other, ID ,NAME,D-a-y\n1234.5,x,1,Zoë,2025/3/4\n-7,y,2.0,Bob,20251225",
        "id;name;day;amount\n1;Zoë;04.03.2025;1.234,5\n2;Bob;25.12.2025;\u22127",
        "id,name,day,amount\n1,Zoë,3/4/2025,\"1,234.5\"\n2,Bob,12/25/2025 12:00 AM,-7",
        "id,name,day,amount\n+1,Zoë,4 Mar 2025,1.2345e3\n2,Bob,\"December 25, 2025\", -7 "
      })
  void otherSpellingsGiveTheSameValues(String text) throws Exception {
    assertThat(read(Csv.source(file(text), Sale.class), 1)).isEqualTo(SALES);
    assertThat(read(Csv.source(file(text), Sale.class), 100)).isEqualTo(SALES);
  }

  @Test
  void anAmbiguousDateNamesItsPlaceAndItsOption() throws Exception {
    var source =
        Csv.source(file("id,name,Day,amount\n1,a,2025-01-01,1\n\n2,b,03/04/2025,1\n"), Sale.class);
    assertThatThrownBy(() -> read(source, 9))
        .hasMessageContainingAll("a.csv, line 4, column 'Day'", "03/04/2025", "dateOrder");
    assertThat(read(source.dateOrder(DateOrder.DAY_FIRST)).get(1).day()).isEqualTo("2025-04-03");
    assertThat(read(source.dateOrder(DateOrder.MONTH_FIRST)).get(1).day()).isEqualTo("2025-03-04");
    assertThat(read(source.datePattern("dd/MM/yyyy")).get(1).day()).isEqualTo("2025-04-03");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id,amount\n1,\"1,234\"", "id;amount\n1;1,234"})
  void anAmbiguousNumberNamesItsPlaceAndItsOption(String text) throws Exception {
    var source = Csv.source(file(text), Amount.class);
    assertThatThrownBy(() -> read(source))
        .hasMessageContainingAll("line 2, column 'amount'", "1,234", "decimalMark");
    assertThat(read(source.decimalMark('.'))).containsExactly(new Amount(1, 1234.0));
    assertThat(read(source.decimalMark(','))).containsExactly(new Amount(1, 1.234));
  }

  @Test
  void aPointIsInDoubtOnlyAmongSemicolonsOrInAWholeNumber() throws Exception {
    assertThat(read(Csv.source(file("id,amount\n1,1.234"), Amount.class)))
        .containsExactly(new Amount(1, 1.234));
    assertThatThrownBy(() -> read(Csv.source(file("id;amount\n1;1.234"), Amount.class)))
        .hasMessageContaining("ambiguous");
    assertThatThrownBy(() -> read(Csv.source(file("id,amount\n1.000,1"), Amount.class)))
        .hasMessageContaining("ambiguous");
  }

  @Test
  void aLateValueThatContradictsTheDialectIsAnError() throws Exception {
    String path = file("id\tamount\n" + "1\t1.234\n".repeat(2000) + "2\t1,5\n");
    assertThatThrownBy(() -> read(Csv.source(path, Amount.class), 4))
        .hasMessageContainingAll("line 2002", "decimalMark");
  }

  @Test
  void aSplitInsideAQuotedCellChangesNothing() throws Exception {
    String inner = "x\r\nid,name,day,amount\n9,\"\"fake\"\",2025-01-01,9\n";
    String text = CLEAN + "3, \"" + inner + "\",,\n4,5\" nail,,\n5,\"\n\",,";
    List<Sale> whole = read(Csv.source(file(text), Sale.class));
    assertThat(whole)
        .extracting(Sale::name)
        .containsExactly("Zoë", "Bob", inner.replace("\"\"", "\""), "5\" nail", "\n");
    for (int partitions = 2; partitions <= text.length(); partitions++) {
      assertThat(read(Csv.source(file(text), Sale.class), partitions)).isEqualTo(whole);
    }
  }

  @Test
  void oneColumnOfAwkwardTextReadsBackUnchanged() throws Exception {
    List<Text> rows =
        Stream.of("a", null, "", " b ", "#c", "NA", "=1+1", "'=1+1", "\\N", " ", "a;b")
            .map(Text::new)
            .toList();
    String out = folder.resolve("out").toString();
    Formats.write(Csv.sink(out, Text.class), rows);
    assertThat(read(Csv.source(out, Text.class), 3)).isEqualTo(rows);
    assertThat(Files.readAllLines(Path.of(out, "part-00000.csv")))
        .contains("\"'=1+1\"")
        .doesNotContain("=1+1");
  }

  @Test
  void naIsMissingAmongNumbersAndTextAmongText() throws Exception {
    record Country(String code, String number, Integer people) {}
    assertThat(read(Csv.source(file("code,number,people\nNA,004,NA\n"), Country.class)))
        .containsExactly(new Country("NA", "004", null));
    assertThatThrownBy(() -> read(Csv.source(file("ID,amount\nNA,1"), Amount.class)))
        .hasMessageContainingAll("line 2, column 'ID'", "missing", "Integer");
  }

  @Test
  void everyFailingSplitNamesTheFirstBadRow() throws Exception {
    Path json = Files.writeString(folder.resolve("a.json"), "{\"id\":1}\n{\"id\":1.5}\n7\n8\n");
    for (Source<Amount> source :
        List.<Source<Amount>>of(
            Csv.source(file("id,amount\nx,1\n2,y\n3,z\n"), Amount.class),
            JsonLines.source(json.toString(), Amount.class))) {
      List<String> errors = new ArrayList<>();
      for (Source.Split<Amount> split : source.split(100)) {
        try (var rows = split.open()) {
          rows.forEachRemaining(row -> {});
        } catch (BadRowException e) {
          errors.add(e.getMessage());
        }
      }
      assertThat(errors)
          .hasSizeGreaterThan(1)
          .allMatch(error -> error.contains("line 2, column 'id'"));
    }
  }

  @Test
  void textKeepsItsSpacesUnlessAsked() throws Exception {
    var source = Csv.source(file("text\n b \n"), Text.class);
    assertThat(read(source)).containsExactly(new Text(" b "));
    assertThat(read(source.trim())).containsExactly(new Text("b"));
  }

  @Test
  void badRowsFailTheReadOrAreCollected() throws Exception {
    var source =
        Csv.source(file("id,amount\n1,1\n2,x\n3\n4,4,4\n3000000000,5\n6,6\n"), Amount.class);
    assertThatThrownBy(() -> read(source))
        .isInstanceOf(BadRowException.class)
        .hasMessageContainingAll("line 3", "'x' is not a number");
    for (int partitions : new int[] {1, 4, 50}) {
      List<Object> good = new ArrayList<>();
      assertThat(Formats.badRows(source, partitions, good))
          .extracting(BadRow::line, BadRow::column, BadRow::text)
          .containsExactly(
              tuple(3L, "amount", "2,x"),
              tuple(4L, "", "3"),
              tuple(5L, "", "4,4,4"),
              tuple(6L, "id", "3000000000,5"));
      assertThat(good).containsExactly(new Amount(1, 1.0), new Amount(6, 6.0));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1e999999999",
        "1e-999999999",
        "1e99999999999",
        "12 kg",
        "1d",
        "0x10",
        "1,2,3",
        "(7)",
        "-",
        "."
      })
  void whatIsNoNumberIsRefused(String text) {
    assertThatThrownBy(() -> read(Csv.source(file(CLEAN + "3,a,,\"" + text + "\""), Sale.class)))
        .hasMessageContaining("line 4, column 'amount'")
        .hasMessageFindingMatch("collectBadRows|missing\\(");
  }

  @Test
  void brokenQuotesAndBytesNameTheirLine() throws Exception {
    for (int partitions : new int[] {1, 30}) {
      assertThatThrownBy(() -> read(Csv.source(file(CLEAN + "3,\"open,,\n4,a,,\n")), partitions))
          .hasMessageContainingAll("a.csv, line 4", "not closed");
      Path latin =
          Files.writeString(
              folder.resolve("b.csv"),
              "text\n" + "a\n".repeat(1500) + "é\n",
              StandardCharsets.ISO_8859_1);
      var source = Csv.source(latin.toString(), Text.class);
      assertThatThrownBy(() -> read(source, partitions))
          .hasMessageContainingAll("b.csv, line 1502", "not valid UTF-8");
      assertThat(read(source.charset(StandardCharsets.ISO_8859_1), partitions))
          .endsWith(new Text("é"));
    }
  }

  @Test
  void aRowOverTheLimitIsRefused() throws Exception {
    String path = file("text\n" + "a\n".repeat(1000) + "\"");
    Files.writeString(Path.of(path), "x".repeat(100 << 20), StandardOpenOption.APPEND);
    for (int partitions : new int[] {1, 8}) {
      assertThatThrownBy(() -> read(Csv.source(path), partitions))
          .hasMessageContainingAll("line 1002", "64 MiB");
    }
  }

  @Test
  void columnsBindFileByFile() throws Exception {
    record Row(int id, @Column("Body Mass (g)") int mass, Optional<String> note) {}
    file("id,body_mass_g\n1,10\n");
    Files.writeString(folder.resolve("b.csv"), "note;Body Mass (g);_id;id\nhi;20;x;2\n");
    Files.createFile(folder.resolve("c.csv"));
    Files.writeString(folder.resolve("d.csv"), "id,body mass g");
    assertThat(read(Csv.source(folder.toString(), Row.class), 3))
        .containsExactly(new Row(1, 10, Optional.empty()), new Row(2, 20, Optional.of("hi")));
  }

  @Test
  void aMissingOrDoubledColumnIsAnError() {
    assertThatThrownBy(() -> read(Csv.source(file("id,total\n1,2"), Amount.class)))
        .hasMessageContainingAll("a.csv", "no column 'amount'", "'id', 'total'");
    assertThatThrownBy(() -> read(Csv.source(file("id,Amount,AMOUNT\n1,2,3"), Amount.class)))
        .hasMessageContaining("both 'Amount' and 'AMOUNT'");
  }

  @Test
  void mapsLoseNoColumnAndGuessNoTitle() throws Exception {
    assertThat(read(Csv.source(file(",a,a\n0,x,y"))))
        .containsExactly(Map.of("column1", "0", "a", "x", "a_3", "y"));
    assertThat(read(Csv.source(file("a,,c\nx,y,z\np,q,r")))).hasSize(2);
    var unclear = Csv.source(file("tags\na;b\nc;d"));
    assertThatThrownBy(() -> read(unclear)).hasMessageContainingAll("title", "skipLines");
    assertThat(read(unclear.skipLines(0)))
        .containsExactly(Map.of("tags", "a;b"), Map.of("tags", "c;d"));
    assertThat(read(unclear.skipLines(1))).containsExactly(Map.of("a", "c", "b", "d"));
  }

  @Test
  void optionsDescribeUnusualFiles() throws Exception {
    var headless =
        Csv.source(file("\"Weird\" Al:1\n\"b:2\n")).separator(':').noQuotes().columns("name", "n");
    assertThat(read(headless, 5))
        .containsExactly(Map.of("name", "\"Weird\" Al", "n", "1"), Map.of("name", "\"b", "n", "2"));
    var titled =
        Csv.source(file("\"open\nwords\n'a\nb'\n"), Text.class)
            .skipLines(1)
            .quote('\'')
            .bind("text", "Words");
    assertThat(read(titled, 20)).containsExactly(new Text("a\nb"));
  }

  @Test
  void aTypeThatCannotBeBoundIsRefusedAtOnce() {
    record Nested(List<String> tags) {}
    record Odd(Thread thread) {}
    assertThatThrownBy(() -> Csv.source("x", Nested.class)).hasMessageContaining("Nested.tags");
    assertThatThrownBy(() -> Csv.sink("x", Odd.class)).hasMessageContaining("Odd.thread");
    assertThatThrownBy(() -> Csv.source("x", String.class)).hasMessageContaining("not a record");
  }
}
