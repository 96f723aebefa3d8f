package dev.filbert.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextCheckTest {
  private static final String[] PIECES =
      ("41 4142434445464748494A4B4C4D4E4F505152 7F C3A9 E697A5 F09F9880 C280 DFBF E0A080 ED9FBF"
              + " F0908080 F48FBFBF C1BF E09FBF EDA080 F08FBFBF F4908080 F5808080 80 C3 E697 FF")
          .split(" ");

  @Test
  void acceptsWhatTheDecoderDoesWhereverAReadEnds() {
    var random = new Random(1);
    for (int n = 0; n < 20_000; n++) {
      var out = new ByteArrayOutputStream();
      for (int i = random.nextInt(8); i > 0; i--) {
        int piece = random.nextInt(random.nextInt(4) == 0 ? PIECES.length : 12);
        out.writeBytes(HexFormat.of().parseHex(PIECES[piece]));
      }
      byte[] bytes = out.toByteArray();
      int cut = random.nextInt(bytes.length + 1);
      var check = new TextCheck();

      boolean accepted =
          check.firstFault(bytes, 0, cut) == cut
              && check.firstFault(bytes, cut, bytes.length) == bytes.length
              && !check.isWithinCharacter();

      assertThat(accepted)
          .as(HexFormat.of().formatHex(bytes))
          .isEqualTo(TextStream.isUtf8(ByteBuffer.wrap(bytes)));
    }
  }
}
