package dev.filbert.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** CPU time and resident memory, as Linux reports them. */
final class Machine {
  private static final double TICKS_PER_SECOND = 100;

  private Machine() {}

  /** The CPU time used so far outside this process and its children, the hypervisor's included. */
  static double cpuSecondsOfOthers() throws IOException {
    // User, nice, system and stolen time. Interrupts mostly serve the benchmark's own traffic.
    long ticks = sum(Files.readAllLines(Path.of("/proc/stat")).get(0), 1, 2, 3, 8);
    for (ProcessHandle process : family(ProcessHandle.current())) {
      for (String stat : read(process, "stat")) {
        // User and system time, of the process and of the children that it has waited for.
        ticks -= sum(stat.substring(stat.lastIndexOf(')') + 2), 11, 12, 13, 14);
      }
    }
    return ticks / TICKS_PER_SECOND;
  }

  /** The sum of the peaks of a process and its living children. */
  static long peakBytes(ProcessHandle parent) {
    return family(parent).stream()
        .flatMap(process -> read(process, "status").stream())
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToLong(line -> sum(line, 1) * 1024)
        .sum();
  }

  static void forgetPeaks() throws IOException {
    for (ProcessHandle process : family(ProcessHandle.current())) {
      Files.writeString(Path.of("/proc/" + process.pid(), "clear_refs"), "5");
    }
  }

  private static List<ProcessHandle> family(ProcessHandle parent) {
    return Stream.concat(Stream.of(parent), parent.descendants()).toList();
  }

  private static List<String> read(ProcessHandle process, String file) {
    try {
      return Files.readAllLines(Path.of("/proc/" + process.pid(), file));
    } catch (IOException exited) {
      return List.of();
    }
  }

  private static long sum(String line, int... columns) {
    String[] fields = line.split("\\s+");
    return Arrays.stream(columns).mapToLong(column -> Long.parseLong(fields[column])).sum();
  }
}
