package dev.filbert.result;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** Latches that tasks find by name, since a function cannot capture one. */
final class Latches {
  private static final Map<String, CountDownLatch> ALL = new ConcurrentHashMap<>();

  private Latches() {}

  static void open(String name) {
    ALL.computeIfAbsent(name, key -> new CountDownLatch(1)).countDown();
  }

  static void pass(String name) throws InterruptedException {
    ALL.computeIfAbsent(name, key -> new CountDownLatch(1)).await();
  }
}
