package dev.filbert.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.protocol.NarrowInput.Mapping;
import dev.filbert.serial.Codec;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ProtocolTest {
  static Stream<Object> messages() {
    return Stream.of(
            FromExecutor.class,
            FromSubmitter.class,
            ToExecutor.class,
            ToSubmitter.class,
            Outcome.class)
        .flatMap(type -> Samples.of(type).stream());
  }

  @ParameterizedTest
  @MethodSource("messages")
  void everyMessageSurvivesTheWire(Object message) {
    Object decoded = Codec.ENGINE.decode(Codec.ENGINE.encode(message));

    assertThat(decoded).hasSameClassAs(message).usingRecursiveComparison().isEqualTo(message);
  }

  @Property(tries = 200, seed = "1")
  void coalescingReadsEachPartitionOnceAndInOrder(
      @ForAll @IntRange(max = 100) int available,
      @ForAll @IntRange(min = 1, max = 100) int readers) {
    NarrowInput input = new NarrowInput(0, Mapping.COALESCED, readers);

    int[] read =
        IntStream.range(0, readers)
            .flatMap(partition -> Arrays.stream(input.partitionsFor(partition, available)))
            .toArray();

    assertThat(read).isEqualTo(IntStream.range(0, available).toArray());
  }

  @Test
  void aShiftedInputIsReadOnlyWithinItsRange() {
    NarrowInput input = new NarrowInput(0, Mapping.SHIFTED, 3);

    assertThat(input.partitionsFor(2, 2)).isEmpty();
    assertThat(input.partitionsFor(4, 2)).containsExactly(1);
    assertThat(input.partitionsFor(5, 2)).isEmpty();
  }
}
