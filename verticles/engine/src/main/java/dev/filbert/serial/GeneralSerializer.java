package dev.filbert.serial;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultInstantiatorStrategy;
import com.esotericsoftware.kryo.util.Pool;
import dev.filbert.Pair;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Encodes, with Kryo, the classes that have no built-in form. Thread-safe. */
final class GeneralSerializer {
  private static final int MAX_IDLE = 64;
  private static final int MAX_KEPT_BUFFER = 1 << 16;
  private static final Set<String> SERIALIZATION_HOOKS =
      Set.of("writeObject", "readObject", "writeReplace", "readResolve", "writeExternal");

  /** The JDK classes for which Kryo has a serializer that loses nothing. */
  private static final Set<Class<?>> KNOWN_TO_KRYO =
      Set.of(
          ArrayList.class,
          LinkedList.class,
          ArrayDeque.class,
          HashSet.class,
          LinkedHashSet.class,
          HashMap.class,
          LinkedHashMap.class,
          TreeMap.class,
          TreeSet.class,
          BigDecimal.class,
          BigInteger.class,
          StringBuilder.class,
          Optional.class,
          OptionalInt.class,
          OptionalLong.class,
          OptionalDouble.class,
          Object.class,
          Class.class,
          BitSet.class,
          Instant.class,
          Duration.class,
          LocalDate.class,
          LocalDateTime.class,
          java.time.LocalTime.class,
          java.time.OffsetDateTime.class,
          java.time.YearMonth.class,
          java.util.Date.class);

  private final Codec codec;
  private final Pool<Session> sessions =
      new Pool<>(true, false, MAX_IDLE) {
        @Override
        protected Session create() {
          return new Session();
        }
      };

  GeneralSerializer(Codec codec) {
    this.codec = codec;
  }

  void write(Object value, ObjIntConsumer<byte[]> target) {
    Session session = sessions.obtain();
    Output output = session.output;
    try {
      output.reset();
      session.writeObject(output, value);
    } catch (RuntimeException e) {
      throw new CodecException("Cannot serialise a " + value.getClass().getName(), e);
    }
    target.accept(output.getBuffer(), output.position());
    if (output.getBuffer().length <= MAX_KEPT_BUFFER) {
      sessions.free(session);
    }
  }

  Object read(Class<?> type, byte[] bytes, int offset, int length) {
    Session session = sessions.obtain();
    try {
      Object value = session.readObject(new Input(bytes, offset, length), type);
      sessions.free(session);
      return value;
    } catch (KryoException e) {
      throw new CodecException("Cannot decode a " + type.getName(), e);
    }
  }

  /** Whether copying fields would miss something: state inside the JDK, or a class's own hooks. */
  private static boolean needsJavaSerialization(Class<?> type) {
    for (Class<?> c = type;
        c != null && c != Object.class && c != Number.class;
        c = c.getSuperclass()) {
      if (Shape.isPlatform(c)) {
        return true;
      }
      for (Method method : c.getDeclaredMethods()) {
        if (SERIALIZATION_HOOKS.contains(method.getName())
            && Serializable.class.isAssignableFrom(type)) {
          return true;
        }
      }
    }
    return false;
  }

  private final class Session extends Kryo {
    final Output output = new Output(256, -1);

    Session() {
      setRegistrationRequired(false);
      setReferences(true);
      setClassLoader(codec.loader());
      setInstantiatorStrategy(new DefaultInstantiatorStrategy(new StdInstantiatorStrategy()));
      register(
          UUID.class,
          new com.esotericsoftware.kryo.serializers.DefaultSerializers.UUIDSerializer());
      register(
          com.esotericsoftware.kryo.serializers.ClosureSerializer.Closure.class,
          new Delegated(codec::encode, codec::decode));
    }

    @Override
    public Serializer<?> getDefaultSerializer(Class type) {
      byte tag = Shape.of(type).tag;
      if (type.isArray() || tag == Tag.ENUM || KNOWN_TO_KRYO.contains(type)) {
        return super.getDefaultSerializer(type);
      } else if (tag != Tag.GENERAL || type == Pair.class) {
        return new Delegated(codec::encode, codec::decode);
      } else if (needsJavaSerialization(type)) {
        return new Delegated(
            ObjectStreams::write,
            bytes -> ObjectStreams.read(bytes, codec.loader(), UnaryOperator.identity()));
      }
      // By fields even if it is a collection, whose other fields Kryo's default would drop.
      return newDefaultSerializer(type);
    }
  }

  private static final class Delegated extends Serializer<Object> {
    private final Function<Object, byte[]> encode;
    private final Function<byte[], Object> decode;

    Delegated(Function<Object, byte[]> encode, Function<byte[], Object> decode) {
      this.encode = encode;
      this.decode = decode;
    }

    @Override
    public void write(Kryo kryo, Output output, Object value) {
      byte[] bytes = encode.apply(value);
      output.writeVarInt(bytes.length, true);
      output.writeBytes(bytes);
    }

    @Override
    public Object read(Kryo kryo, Input input, Class<?> type) {
      return decode.apply(input.readBytes(input.readVarInt(true)));
    }
  }
}
