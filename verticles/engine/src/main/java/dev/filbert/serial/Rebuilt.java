package dev.filbert.serial;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Everyday classes that neither Java nor Kryo serialises, or only slowly. They go by their API. */
@SuppressWarnings({"EnumOrdinal", "JavaLocalDateTimeGetNano", "unchecked"})
enum Rebuilt implements Form {
  JSON_OBJECT("JsonObject"),
  JSON_ARRAY("JsonArray"),
  BUFFER("Buffer"),
  MULTI_MAP("MultiMap"),
  HTTP_METHOD("HttpMethod"),
  PATH("Path"),
  FILE_TIME("FileTime"),
  BYTE_OUTPUT("ByteArrayOutputStream"),
  STRING_WRITER("StringWriter"),
  DATE("LocalDate"),
  DATE_TIME("LocalDateTime"),
  INSTANT("Instant"),
  DECIMAL("BigDecimal"),
  VERSION("Runtime.Version"),
  ENTRY("Map.Entry"),
  FIXED_ENTRY("SimpleImmutableEntry"),
  MAP_ENTRY("Map.entry"),
  INT_STATISTICS("IntSummaryStatistics"),
  LONG_STATISTICS("LongSummaryStatistics"),
  DOUBLE_STATISTICS("DoubleSummaryStatistics"),
  UNMODIFIABLE_LIST("Collections.unmodifiableList"),
  UNMODIFIABLE_SET("Collections.unmodifiableSet"),
  UNMODIFIABLE_MAP("Collections.unmodifiableMap");

  static final List<Rebuilt> ALL = List.of(values());

  final String description;

  Rebuilt(String description) {
    this.description = description;
  }

  static @Nullable Rebuilt of(Class<?> type) {
    return switch (type.getName()) {
      case "io.vertx.core.json.JsonObject" -> JSON_OBJECT;
      case "io.vertx.core.json.JsonArray" -> JSON_ARRAY;
      case "io.vertx.core.http.HttpMethod" -> HTTP_METHOD;
      case "java.nio.file.attribute.FileTime" -> FILE_TIME;
      case "java.time.LocalDate" -> DATE;
      case "java.time.LocalDateTime" -> DATE_TIME;
      case "java.time.Instant" -> INSTANT;
      case "java.math.BigDecimal" -> DECIMAL;
      case "java.io.ByteArrayOutputStream" -> BYTE_OUTPUT;
      case "java.io.StringWriter" -> STRING_WRITER;
      case "java.lang.Runtime$Version" -> VERSION;
      case "java.util.AbstractMap$SimpleImmutableEntry" -> FIXED_ENTRY;
      case "java.util.KeyValueHolder" -> MAP_ENTRY;
      case "java.util.IntSummaryStatistics" -> INT_STATISTICS;
      case "java.util.LongSummaryStatistics" -> LONG_STATISTICS;
      case "java.util.DoubleSummaryStatistics" -> DOUBLE_STATISTICS;
      case "java.util.Collections$UnmodifiableRandomAccessList" -> UNMODIFIABLE_LIST;
      case "java.util.Collections$UnmodifiableSet" -> UNMODIFIABLE_SET;
      case "java.util.Collections$UnmodifiableMap" -> UNMODIFIABLE_MAP;
      default -> ofImplementation(type);
    };
  }

  private static @Nullable Rebuilt ofImplementation(Class<?> type) {
    if (type.getName().startsWith("io.vertx.")) {
      return Buffer.class.isAssignableFrom(type)
          ? BUFFER
          : MultiMap.class.isAssignableFrom(type) ? MULTI_MAP : null;
    } else if (!Shape.isPlatform(type)) {
      return null;
    }
    return Path.class.isAssignableFrom(type)
        ? PATH
        : Map.Entry.class.isAssignableFrom(type) ? ENTRY : null;
  }

  @Override
  public void write(Encoder out, Object value) {
    out.putCount(Tag.REBUILT, ordinal());
    if (value instanceof JsonObject json && json.getMap().getClass() == LinkedHashMap.class) {
      out.putCount(1);
      out.writeJsonFields(json.getMap());
      return;
    }
    Object[] parts = partsOf(value);
    out.putCount(parts.length);
    for (Object part : parts) {
      out.writePart(part);
    }
  }

  @Override
  public Object read(Decoder in, int at) {
    Object[] parts = in.readInto(new Object[in.getCount()]);
    return switch (this) {
      case JSON_OBJECT -> new JsonObject((Map<String, Object>) parts[0]);
      case JSON_ARRAY -> new JsonArray((List<?>) parts[0]);
      case BUFFER -> Buffer.buffer((byte[]) parts[0]);
      case MULTI_MAP -> {
        MultiMap map = MultiMap.caseInsensitiveMultiMap();
        for (int i = 0; i < parts.length; i += 2) {
          map.add((String) parts[i], (String) parts[i + 1]);
        }
        yield map;
      }
      case HTTP_METHOD -> HttpMethod.valueOf((String) parts[0]);
      case PATH -> Path.of((String) parts[0]);
      case FILE_TIME -> FileTime.from((Instant) parts[0]);
      case BYTE_OUTPUT -> {
        var output = new ByteArrayOutputStream();
        output.writeBytes((byte[]) parts[0]);
        yield output;
      }
      case STRING_WRITER -> new StringWriter().append((String) parts[0]);
      case DATE -> LocalDate.ofEpochDay((long) parts[0]);
      case DATE_TIME ->
          LocalDateTime.ofEpochSecond((long) parts[0], (int) parts[1], ZoneOffset.UTC);
      case INSTANT -> Instant.ofEpochSecond((long) parts[0], (int) parts[1]);
      case DECIMAL ->
          parts[0] instanceof Long unscaled
              ? BigDecimal.valueOf(unscaled, (int) parts[1])
              : new BigDecimal(new BigInteger((byte[]) parts[0]), (int) parts[1]);
      case VERSION -> Runtime.Version.parse((String) parts[0]);
      case ENTRY -> new AbstractMap.SimpleEntry<>(parts[0], parts[1]);
      case FIXED_ENTRY -> new AbstractMap.SimpleImmutableEntry<>(parts[0], parts[1]);
      case MAP_ENTRY -> Map.entry(parts[0], parts[1]);
      case INT_STATISTICS ->
          new IntSummaryStatistics(
              (long) parts[0], (int) parts[1], (int) parts[2], (long) parts[3]);
      case LONG_STATISTICS ->
          new LongSummaryStatistics(
              (long) parts[0], (long) parts[1], (long) parts[2], (long) parts[3]);
      case DOUBLE_STATISTICS ->
          statistics(
              (long) parts[0],
              (double) parts[1],
              (double) parts[2],
              (double) parts[3],
              (double) parts[4]);
      case UNMODIFIABLE_LIST -> Collections.unmodifiableList((List<?>) parts[0]);
      case UNMODIFIABLE_SET -> Collections.unmodifiableSet((Set<?>) parts[0]);
      case UNMODIFIABLE_MAP -> Collections.unmodifiableMap((Map<?, ?>) parts[0]);
    };
  }

  Object[] partsOf(Object value) {
    return switch (this) {
      case JSON_OBJECT -> parts(((JsonObject) value).getMap());
      case JSON_ARRAY -> parts(((JsonArray) value).getList());
      case BUFFER -> parts(((Buffer) value).getBytes());
      case MULTI_MAP ->
          ((MultiMap) value)
              .entries().stream()
                  .flatMap(entry -> List.of(entry.getKey(), entry.getValue()).stream())
                  .toArray();
      case HTTP_METHOD -> parts(((HttpMethod) value).name());
      case PATH -> {
        if (!((Path) value).getFileSystem().equals(FileSystems.getDefault())) {
          throw CodecException.refusing(value, "it lies in a file system that is open only here");
        }
        yield parts(value.toString());
      }
      case FILE_TIME -> parts(((FileTime) value).toInstant());
      case BYTE_OUTPUT -> parts((Object) ((ByteArrayOutputStream) value).toByteArray());
      case DATE -> parts(((LocalDate) value).toEpochDay());
      case DATE_TIME -> {
        var time = (LocalDateTime) value;
        yield parts(time.toEpochSecond(ZoneOffset.UTC), time.getNano());
      }
      case INSTANT -> {
        var time = (Instant) value;
        yield parts(time.getEpochSecond(), time.getNano());
      }
      case DECIMAL -> {
        BigInteger unscaled = ((BigDecimal) value).unscaledValue();
        yield parts(
            unscaled.bitLength() < Long.SIZE ? unscaled.longValue() : unscaled.toByteArray(),
            ((BigDecimal) value).scale());
      }
      case VERSION, STRING_WRITER -> parts(value.toString());
      case ENTRY, FIXED_ENTRY, MAP_ENTRY ->
          parts(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue());
      case INT_STATISTICS -> {
        var of = (IntSummaryStatistics) value;
        yield parts(of.getCount(), of.getMin(), of.getMax(), of.getSum());
      }
      case LONG_STATISTICS -> {
        var of = (LongSummaryStatistics) value;
        yield parts(of.getCount(), of.getMin(), of.getMax(), of.getSum());
      }
      case DOUBLE_STATISTICS -> {
        var of = (DoubleSummaryStatistics) value;
        // What getSum rounds off still counts in later sums.
        var rest = new DoubleSummaryStatistics();
        rest.accept(-of.getSum());
        rest.combine(of);
        yield parts(of.getCount(), of.getMin(), of.getMax(), of.getSum(), rest.getSum());
      }
      case UNMODIFIABLE_LIST, UNMODIFIABLE_SET, UNMODIFIABLE_MAP ->
          parts(Streamed.backingOf(value));
    };
  }

  private static Object[] parts(Object... parts) {
    return parts;
  }

  private static Object statistics(long count, double min, double max, double sum, double rest) {
    // The constructor takes no rest, nor a sum of opposite infinities. Two halves add up to either.
    boolean opposite = Double.isNaN(sum) && !Double.isNaN(min);
    if (!opposite && (rest == 0 || !Double.isFinite(rest))) {
      return new DoubleSummaryStatistics(count, min, max, sum);
    }
    var whole = new DoubleSummaryStatistics(1, min, max, opposite ? Double.NEGATIVE_INFINITY : sum);
    whole.combine(
        new DoubleSummaryStatistics(
            count - 1, min, max, opposite ? Double.POSITIVE_INFINITY : rest));
    return whole;
  }
}
