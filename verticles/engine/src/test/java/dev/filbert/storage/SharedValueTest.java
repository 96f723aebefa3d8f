package dev.filbert.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedValueTest {
  private final MemoryBudget budget = new MemoryBudget(1000);
  private final List<Long> offered = new ArrayList<>();

  private Shared.Maker<String> needing(long size) {
    return bytes -> {
      offered.add(bytes);
      return bytes >= size ? "table" : null;
    };
  }

  @Test
  void aValueThatOutgrowsItsGuessGetsMoreRoomOnce() throws Exception {
    var shared = new Shared<String>(budget, 100);
    assertThat(shared.acquire(needing(300))).isEqualTo("table");
    assertThat(shared.acquire(needing(300))).isEqualTo("table");
    assertThat(offered).containsExactly(100L, 200L, 400L);
    assertThat(budget.reserve(601, this)).isFalse();
    assertThat(budget.reserve(600, this)).isTrue();
  }

  @Test
  void aValueBeyondTheBudgetIsNotTriedByEveryUser() throws Exception {
    var shared = new Shared<String>(budget, 400);
    assertThat(shared.acquire(needing(2000))).isNull();
    assertThat(shared.acquire(needing(2000))).isNull();
    assertThat(offered).containsExactly(400L, 800L);
    assertThat(budget.reserve(1000, this)).isTrue();
  }
}
