package dev.filbert.formats.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CellReaderTest {
  private static final List<String> SHAPES =
      List.of(
          ("N|-N|N.N|-N.N|N,N|D.DDD|DDD.DD0|D,DDD|N.Ne-D|NEDD|NeDDD|-0|127|-129|32768|2147483648"
                  + "|9007199254740993|0.00000000DDD|NA|true|é日本|19DD-0D-1D|2024-02-30|1D:5D:0D.N"
                  + "|20DD-0D-2DT1D:0D:5D|2025-01-02 03:04:05.NZ|2025-01-02T03:04:05-0D:30"
                  + "|2025-01-02T00:00:00+DD|2025-01-02 00:00:00|1D/0D/2025|24:00:00|")
              .split("\\|", -1));

  @ParameterizedTest
  @EnumSource(
      names = "STRING|BOOLEAN|BYTE|SHORT|INT|LONG|FLOAT|DOUBLE|DECIMAL|.*DATE.*|INSTANT|TIME",
      mode = EnumSource.Mode.MATCH_ANY)
  void bytesReadAsTheirTextDoes(Kind kind) {
    var random = new Random(kind.name().hashCode());
    ValueType type = ValueType.of(kind.javaClass);
    for (Numbers.Mark mark : Numbers.Mark.values()) {
      var options = new ReadOptions();
      options.missing = random.nextBoolean() ? Set.of() : Set.of("127", "2025-01-02 00:00:00");
      options.datePattern = random.nextInt(4) == 0 ? "yyyy-dd-MM" : null;
      options.epochUnit = random.nextBoolean() ? TimeUnit.SECONDS : null;
      Spelling spelling = options.spelling(mark, null);
      Object[] value = new Object[1];
      var used = new CellReader(new Slot(type, null, null, value), spelling);
      var unused = new CellReader(new Slot(type, null, null, null), spelling);
      for (int n = 0; n < (kind == Kind.STRING ? 6000 : 1000); n++) {
        String text = text(random);
        byte[] bytes = ("7" + text + "12345678").getBytes(UTF_8);
        Object expected = outcome(() -> spelling.parse(text, type));
        for (CellReader reader : List.of(used, unused)) {
          Supplier<Object> reading =
              () -> {
                reader.read(bytes, 1, bytes.length - 8, 0);
                return value[0];
              };
          assertThat(outcome(reading)).as("'%s' under %s", text, mark).isEqualTo(expected);
        }
      }
    }
  }

  private static Object outcome(Supplier<Object> reading) {
    try {
      return reading.get();
    } catch (BadValue e) {
      return List.of(e.getMessage());
    }
  }

  /** A shape with a digit for each D and several for each N, and now and then a slip. */
  private static String text(Random random) {
    var text = new StringBuilder();
    for (char c : SHAPES.get(random.nextInt(SHAPES.size())).replace("NA", "n/a").toCharArray()) {
      for (int n = c == 'N' ? random.nextInt(1 + random.nextInt(22)) : 0; n >= 0; n--) {
        text.append(c == 'N' || c == 'D' ? (char) ('0' + random.nextInt(10)) : c);
      }
    }
    if (random.nextInt(4) == 0) {
      int at = random.nextInt(text.length() + 1);
      text.replace(at, at + random.nextInt(2), "" + " -+.,:eZ0".charAt(random.nextInt(9)));
    }
    return text.toString();
  }
}
