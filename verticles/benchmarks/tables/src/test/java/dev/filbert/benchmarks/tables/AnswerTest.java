package dev.filbert.benchmarks.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnswerTest {
  private static final List<?> A = List.of("a", 1.0);
  private static final List<?> B = List.of("b", 2.0);

  @Test
  void typesLastBitsAndTheOrderOfTiesMayDiffer() throws Exception {
    assertThat(
            agree(
                List.of(Pair.of(1, new BigDecimal("2.50"))),
                List.of(List.of(1L, new BigDecimal("2.5")))))
        .isTrue();
    assertThat(agree(List.of(0.1 + 0.2), List.of(0.3))).isTrue();
    assertThat(agree(List.of(A, List.of("b", 1.0)), List.of(List.of("b", 1.0), A))).isTrue();
  }

  @Test
  void nothingElseMay() throws Exception {
    assertThat(agree(List.of(A, B), List.of(B, A))).isFalse();
    assertThat(agree(List.of("a", "b"), List.of("b", "a"))).isFalse();
    assertThat(agree(List.of(A), List.of(A, B))).isFalse();
    assertThat(agree(List.of(A, A), List.of(A))).isFalse();
    assertThat(agree(List.of(1.00000001), List.of(1.0))).isFalse();
    assertThat(agree(List.of(Double.NaN), List.of(1.0))).isFalse();
    assertThat(agree(List.of(1_000_000_000_001L), List.of(1_000_000_000_000L))).isFalse();
    assertThat(agree(List.of(Pair.of("a", null)), List.of(Pair.of("a", "null")))).isFalse();
  }

  private static boolean agree(List<?> got, List<?> expected) throws Exception {
    try {
      Answer.of(got).check(Answer.of(expected), "a test");
      return true;
    } catch (IllegalStateException wrong) {
      return false;
    }
  }
}
