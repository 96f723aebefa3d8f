package dev.filbert.serial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compares estimates with a count of every field of every object that a value reaches. */
@SuppressWarnings({"UnusedVariable", "UnnecessaryStringBuilder", "JdkObsolete"})
class FootprintTest {
  private record Holder(long id, Object held) {}

  private static final class Link {
    Object held;
    Link next;
  }

  /** What it keeps is in no stream. */
  private static final class Caching implements Serializable {
    private static final long serialVersionUID = 1;
    transient Object kept;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
    }
  }

  @Test
  void noOrdinaryValueTakesMoreThanThreeTimesItsEstimate() throws Exception {
    for (int seed = 0; seed < 600; seed++) {
      var random = new Random(seed);
      Object value = around(random, 3, leaf(random, 1 << random.nextInt(17)));

      long real = heapOf(value);

      assertThat(Footprint.of(value))
          .as("seed %s, a %s", seed, value.getClass())
          .isBetween(real / 3 - 32, 20 * real);
    }
  }

  @Test
  void aLargeImmutableValueIsNotTakenForASmallOne() {
    var large = BigInteger.ONE.shiftLeft(100_000);

    assertThat(
            List.of(
                large,
                new BigDecimal(large),
                Path.of("x".repeat(9000)),
                Pattern.compile("[ab]+c".repeat(50))))
        .noneMatch(value -> Footprint.isImmutableWithin(value, 1024));
  }

  @Test
  void aLargePartThatIsHeldManyTimesCountsOnce() {
    List<Object> level = new ArrayList<>(List.of(new long[1000]));
    for (int i = 0; i < 5; i++) {
      level = new ArrayList<>(Collections.nCopies(1000, level));
    }

    assertThat(Footprint.of(level)).isBetween(28_000L, 500_000L);
  }

  private static Object leaf(Random random, int size) {
    return switch (random.nextInt(15)) {
      case 0 -> BigInteger.ONE.shiftLeft(8 * size);
      case 1 -> new BigDecimal(BigInteger.ONE.shiftLeft(8 * size), 2);
      case 2 -> BitSet.valueOf(ones(size));
      case 3 -> new StringBuilder("я".repeat(size));
      case 4 -> ByteBuffer.wrap(ones(size));
      case 5 -> Buffer.buffer(ones(size));
      case 6 -> new float[size];
      case 7 -> new boolean[size];
      case 8 -> URI.create("file:/" + "x".repeat(size));
      case 9 -> Path.of("x".repeat(size));
      case 10 -> new long[size / 64][1];
      case 11 -> {
        var bytes = new ByteArrayOutputStream(size);
        bytes.writeBytes(ones(size));
        yield bytes;
      }
      case 12 ->
          IntStream.range(0, size / 64).mapToObj(n -> new HashMap<>(Map.of(n, true))).toList();
      case 13 -> IntStream.range(0, size / 64).mapToObj(Instant::ofEpochSecond).toArray();
      default -> "я".repeat(size);
    };
  }

  /** Hides a value somewhere among small ones, up to so many levels down. */
  private static Object around(Random random, int levels, Object inner) {
    if (random.nextInt(levels + 1) == 0) {
      return inner;
    }
    Object held = around(random, levels - 1, inner);
    List<Object> all = new ArrayList<>(IntStream.range(0, random.nextInt(100)).boxed().toList());
    all.add(random.nextInt(all.size() + 1), held);
    Map<String, Object> named = new LinkedHashMap<>();
    all.forEach(each -> named.put("f" + named.size(), each));
    return switch (random.nextInt(18)) {
      case 0 -> all;
      case 1 -> all.toArray();
      case 2 -> new LinkedList<>(all);
      case 3 -> new HashSet<>(all);
      case 4 -> new ConcurrentLinkedQueue<>(all);
      case 5 -> new JsonArray(all);
      case 6 -> new JsonObject(named);
      case 7 -> new TreeMap<>(named);
      case 8 -> new ConcurrentHashMap<>(named);
      case 9 -> Map.copyOf(named);
      case 10 -> Collections.synchronizedMap(named);
      case 11 -> new AtomicReference<>(held);
      case 12 -> new AbstractMap.SimpleEntry<>(1, held);
      case 13 -> Pair.of(1L, Optional.of(held));
      case 14 -> new Holder(1, held);
      case 15 -> {
        var caching = new Caching();
        caching.kept = inner;
        // A value with a cycle is measured by its encoding, which leaves this out.
        yield levels == 3 ? caching : held;
      }
      default -> chain(all, random.nextBoolean());
    };
  }

  private static Link chain(List<Object> values, boolean closed) {
    var first = new Link();
    Link last = first;
    for (Object value : values) {
      last.next = new Link();
      last = last.next;
      last.held = value;
    }
    last.next = closed ? first : null;
    return first;
  }

  private static byte[] ones(int size) {
    byte[] bytes = new byte[size];
    Arrays.fill(bytes, (byte) 1);
    return bytes;
  }

  /** With compressed references. It leaves out what the JVM has only one of. */
  private static long heapOf(Object root) throws Exception {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    var pending = new ArrayDeque<>(List.of(root));
    long total = 0;
    while (!pending.isEmpty()) {
      Object object = pending.remove();
      Class<?> type = object.getClass();
      if (!seen.add(object) || isSingle(object)) {
        continue;
      }
      List<Object> held = new ArrayList<>();
      long size = 12;
      if (type.isArray()) {
        size = 16 + widthOf(type.getComponentType()) * Array.getLength(object);
        held.addAll(object instanceof Object[] array ? Arrays.asList(array) : List.of());
      }
      for (Class<?> level = type; level != null; level = level.getSuperclass()) {
        for (Field field : level.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            size += widthOf(field.getType());
            held.add(field.getType().isPrimitive() ? null : read(field, object));
          }
        }
      }
      held.stream().filter(part -> part != null).forEach(pending::add);
      total += (size + 7) & ~7L;
    }
    return total;
  }

  private static boolean isSingle(Object object) {
    return object instanceof java.nio.file.FileSystem
        || object instanceof io.netty.buffer.ByteBufAllocator
        || object instanceof Enum
        || object.getClass().isHidden();
  }

  private static long widthOf(Class<?> type) {
    return switch (type.getName()) {
      case "long", "double" -> 8;
      case "char", "short" -> 2;
      case "byte", "boolean" -> 1;
      default -> 4;
    };
  }

  private static Object read(Field field, Object owner) throws Exception {
    if (field.trySetAccessible()) {
      return field.get(owner);
    }
    // The JDK's fields are closed to reflection.
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    Method get = type.getMethod("getObject", Object.class, long.class);
    return get.invoke(
        unsafe, owner, type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, field));
  }
}
