package dev.filbert.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SealTest {
  private final Seal seal = new Seal("secret", "test");

  @Test
  void everyLengthAroundASegmentsEndOpens() {
    Seal.Sealer sealer = seal.newSealer();
    for (int segments = 0; segments <= 16; segments++) {
      for (int length = Math.max(0, segments * 1024 - 20);
          length < segments * 1024 + 20;
          length++) {
        byte[] plain = Note.filled(length, length).padding();
        assertThat(seal.open("key", sealer.seal("key", plain)).orElseThrow()).isEqualTo(plain);
      }
    }
  }

  @Property(tries = 300, seed = "1")
  void aChangedBitOrACutDoesNotOpen(@ForAll @IntRange(max = 20_000) int size, @ForAll long seed) {
    Random random = new Random(seed);
    byte[] sealed = seal.newSealer().seal("key", Note.filled(1, size).padding());
    assertThat(seal.open("key", Arrays.copyOf(sealed, random.nextInt(sealed.length)))).isEmpty();

    int at = random.nextInt(sealed.length);
    sealed[at] = (byte) (sealed[at] ^ (1 << random.nextInt(8)));
    assertThat(seal.open("key", sealed)).isEmpty();
  }

  @Test
  void onlyTheSameSecretPurposeAndLabelOpen() {
    byte[] sealed = seal.newSealer().seal("key", "a result".getBytes(StandardCharsets.UTF_8));

    assertThat(new String(sealed, StandardCharsets.ISO_8859_1)).doesNotContain("result");
    assertThat(new Seal("secret", "test").open("key", sealed)).isPresent();
    assertThat(new Seal("other", "test").open("key", sealed)).isEmpty();
    assertThat(new Seal("secret", "other").open("key", sealed)).isEmpty();
    assertThat(seal.open("other", sealed)).isEmpty();
  }

  @Test
  void aMessageOpensOnceEvenOutOfOrder() {
    Seal.Sealer sealer = seal.newSealer();
    byte[] first = sealer.seal("node", new byte[1]);
    byte[] second = sealer.seal("node", new byte[1]);

    assertThat(seal.openOnce("node", second)).isPresent();
    assertThat(seal.openOnce("node", first)).isPresent();
    assertThat(seal.openOnce("node", first)).isEmpty();
    assertThat(seal.openOnce("node", second)).isEmpty();
  }

  @Test
  void aMessageDoesNotOpenAgainHoweverManySendersFollow() {
    byte[] recorded = seal.newSealer().seal("node", new byte[1]);
    assertThat(seal.openOnce("node", recorded)).isPresent();

    for (int sender = 0; sender < Seal.MAX_KNOWN_SEALERS * 2; sender++) {
      assertThat(seal.openOnce("node", seal.newSealer().seal("node", new byte[1]))).isPresent();
    }

    assertThat(seal.openOnce("node", recorded)).isEmpty();
    assertThat(seal.open("node", recorded)).isPresent();
  }

  @Test
  void serialNumbersStayUsedAfterTheWindowHasMovedOn() {
    SeenSerials seen = new SeenSerials();
    assertThat(seen.add(5)).isTrue();
    assertThat(seen.add(5 + SeenSerials.WINDOW)).isTrue();
    assertThat(seen.add(5)).isFalse();
    assertThat(seen.add(6)).isTrue();
  }
}
