package dev.filbert.bytecode;

import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Part;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.BaseStream;
import java.util.stream.Collector;
import org.objectweb.asm.Opcodes;

/** What the JDK's methods do. One that is not listed here may do anything. */
final class Library {
  /** Besides values, the classes whose methods change at most what they are given. */
  private static final Set<String> SELF_CONTAINED =
      Types.words(
          """
          Math StrictMath Objects Arrays Collections Enum Record CharSequence Comparable Comparator
          Optional Collectors Iterable Collection List Set Map SortedSet SortedMap NavigableSet
          NavigableMap Queue Deque Map$Entry ArrayList LinkedList ArrayDeque PriorityQueue HashSet
          LinkedHashSet TreeSet EnumSet HashMap LinkedHashMap TreeMap EnumMap BitSet Iterator
          AbstractMap$SimpleEntry AbstractMap$SimpleImmutableEntry StringBuilder StringBuffer
          StringJoiner StringTokenizer Matcher MatchResult Stream IntStream LongStream DoubleStream
          IntSummaryStatistics LongSummaryStatistics DoubleSummaryStatistics Base64 Base64$Encoder
          Base64$Decoder HexFormat Normalizer URLDecoder URLEncoder Function Predicate BiFunction
          """);

  /** Their methods that ask the machine, start threads, or write to an argument. */
  private static final Set<String> IMPURE =
      Types.words(
          """
          now dateNow systemDefault getDefault setDefault defaultCharset random randomUUID shuffle
          probablePrime getInteger getBoolean getChars formatTo formatHex toHexDigits appendTail
          appendReplacement parallel parallelStream parallelSort parallelSetAll parallelPrefix
          findAny toIdentityString toURL wait notify notifyAll wrap newSetFromMap toCollection
          sleep timedWait timedJoin
          """);

  /** The methods that leave a receiver as it was, though it could be changed. */
  private static final Set<String> READS =
      Types.words(
          """
          get getOrDefault contains containsAll containsKey containsValue size isEmpty indexOf
          lastIndexOf keySet values entrySet getKey getValue forEach toArray clone equals hashCode
          toString first last firstKey lastKey firstEntry lastEntry floor ceiling lower higher
          floorKey ceilingKey lowerKey higherKey floorEntry ceilingEntry lowerEntry higherEntry
          headMap tailMap subMap headSet tailSet subSet peek length charAt substring subSequence
          chars codePoints compareTo cardinality nextSetBit getSum getMin getMax getAverage getCount
          name ordinal getMessage getCause encode encodeToString decode
          group start end groupCount
          """);

  /** What any object, enum or class can tell of itself. */
  private static final Set<String> BASICS =
      Types.words(
          "equals hashCode toString name ordinal compareTo getDeclaringClass getName"
              + " getSimpleName desiredAssertionStatus");

  /** The static methods that change their first argument. */
  private static final Set<String> WRITES =
      Types.words("sort fill setAll reverse swap rotate addAll copy replaceAll");

  private final Calls calls;

  Library(Calls calls) {
    this.calls = calls;
  }

  /** For a method that the JDK declares. The type is its receiver's, as far as that is known. */
  Things call(Spot spot, Invocation call, Class<?> type, List<Things> arguments) {
    Findings found = calls.found;
    Class<?> owner = call.owner();
    String name = call.name();
    MethodType signature = call.type();
    Things first = arguments.isEmpty() ? Things.NONE : arguments.get(0);
    if (call.isConstructor() && (owner == Object.class || owner == Record.class)) {
      return Things.NONE;
    } else if (Types.isBox(owner) && arguments.size() == 1 && isBoxing(call)) {
      return found.box(first, name.equals("valueOf") ? owner : Types.boxed(signature.returnType()));
    } else if (name.equals("getClass") || (owner == Objects.class && name.endsWith("Null"))) {
      if (arguments.size() == 1 || signature.parameterType(1) == String.class) {
        arguments.forEach(found::touch);
        return name.equals("requireNonNull") ? first : Things.other(signature.returnType());
      }
    }
    Things passed =
        inheritsOnlyBasics(type) ? calls.containers.call(spot, call, type, arguments) : null;
    if (passed != null) {
      return passed;
    } else if (!isPure(call, type, arguments)) {
      return calls.unknown(spot, call.toString(), arguments);
    }
    String deed = "passes %s to " + call;
    String purpose = purposeOf(call);
    for (int i = 0; i < arguments.size(); i++) {
      Things argument = arguments.get(i);
      found.whole(spot, argument, deed);
      boolean isReceiver = i == 0 && !call.isStatic();
      if (isReceiver
          && (call.opcode() == Opcodes.INVOKESPECIAL || Types.isUsers(type))
          && !isFunction(owner)) {
        calls.callbacks.inherited(spot, type, name);
      } else if (!isReceiver || !isVetted(argument)) {
        give(spot, argument, signature.parameterType(i), purpose, deed);
      }
    }
    if (changesFirst(call, type) && Callbacks.holdsElements(call.isStatic() ? List.class : type)) {
      found.write(spot, first, Part.ELEMENT, Things.ANY);
    }
    return resultOf(spot, call, type, first);
  }

  private boolean isPure(Invocation call, Class<?> type, List<Things> arguments) {
    Class<?> owner = Types.isUsers(call.owner()) ? type : call.owner();
    String name = call.name();
    if (IMPURE.contains(name)
        || !inheritsOnlyBasics(type)
        || call.type().parameterList().stream().anyMatch(Library::isAdvancedByUse)
        || (owner == Long.class && name.equals("getLong"))
        || (writesToArray(call) && !Containers.isOwn(arguments.get(arrayOf(call))))
        || (owner == String.class && call.descriptor().equals("(II[BI)V"))) {
      return false;
    } else if (Throwable.class.isAssignableFrom(owner)) {
      return call.isConstructor() || READS.contains(name);
    } else if (owner == Object.class
        || owner == Class.class
        || owner.isArray()
        || (Types.isUsers(type) && !isFunction(owner))) {
      return BASICS.contains(name) || (name.equals("clone") && owner.isArray());
    } else if (isFunction(owner)
        && !call.isStatic()
        && name.equals(Invocation.ofFunction(owner).name())) {
      return isVetted(arguments.get(0));
    } else if (!Types.isValue(owner) && !SELF_CONTAINED.contains(Types.nameOf(owner))) {
      return false;
    } else if (isCursor(owner) && !call.isStatic()) {
      return Containers.isMade(arguments.get(0)) && !name.equals("remove");
    }
    return !changesFirst(call, type) || Containers.isOwn(arguments.get(0));
  }

  private static boolean changesFirst(Invocation call, Class<?> type) {
    Class<?> owner = call.owner();
    boolean isFixed = Types.isValue(owner) || owner == Optional.class || isFunction(owner);
    if (isFixed || isCursor(owner) || Types.isUsers(type)) {
      return false;
    }
    // A linked map may be ordered by access, and does not tell.
    boolean reorders = type == LinkedHashMap.class && call.name().startsWith("get");
    return call.isStatic()
        ? WRITES.contains(call.name())
        : reorders || !READS.contains(call.name());
  }

  /** Follows what the JDK may do with an argument of this declared type. */
  private void give(Spot spot, Things argument, Class<?> declared, String purpose, String deed) {
    if (isFunction(declared)) {
      calls.callbacks.show(spot, calls.apply(spot, declared, argument, Things.ANY), "equals", deed);
      return;
    }
    Things shown = declared.isArray() ? calls.containers.elementsOf(spot, argument) : argument;
    boolean asksOnlyBasics =
        declared.isArray()
            || declared == Iterable.class
            || declared == Comparable.class
            || !(declared.isInterface() || declared == Number.class);
    for (Thing thing : argument) {
      boolean isLambda = thing instanceof Made made && made.lambda != null;
      if ((isLambda || (Types.isUsers(thing.type()) && !asksOnlyBasics))
          || (declared == Collector.class && !(thing instanceof Made))
          || (isCursor(declared) && !(thing instanceof Made))) {
        calls.found.impure(spot, deed.replace("%s", "code of its own"));
      }
    }
    boolean mayBeAnything = declared == Object.class || declared == Object[].class;
    calls.callbacks.show(
        spot, shown, mayBeAnything || Callbacks.holdsElements(declared) ? purpose : "equals", deed);
  }

  private Things resultOf(Spot spot, Invocation call, Class<?> type, Things first) {
    Class<?> returned = call.type().returnType();
    if (returned == type && changesFirst(call, type) && !Callbacks.holdsElements(type)) {
      return first;
    } else if (type.isArray() && call.name().equals("clone")) {
      return calls.containers.holder(
          spot, Object[].class, calls.containers.elementsOf(spot, first));
    } else if (returned == Matcher.class) {
      return Things.of(spot.make(Matcher.class, Matcher.class, true));
    } else if (returned.isArray() && !writesToArray(call)) {
      return calls.containers.holder(spot, returned, Things.other(returned.getComponentType()));
    } else if (isCursor(returned) || isFunction(returned) || returned == Collector.class) {
      return calls.containers.holder(spot, returned, Things.ANY);
    }
    return Things.other(returned);
  }

  private static String purposeOf(Invocation call) {
    String name = call.name();
    Class<?> owner = call.owner();
    if (name.equals("hashCode") || name.equals("hash") || name.equals("deepHashCode")) {
      return "hashCode";
    }
    boolean prints =
        name.equals("toString")
            || name.equals("deepToString")
            || owner == AssertionError.class
            || (CharSequence.class.isAssignableFrom(owner)
                && !name.equals("equals")
                && !name.equals("join")
                && !name.equals("compareTo"));
    return prints ? "toString" : "equals";
  }

  /** Whether it fills an array that it is given, after its first argument. */
  private static boolean writesToArray(Invocation call) {
    return arrayOf(call) > 0
        && switch (call.name()) {
          case "toArray", "toChars" -> true;
          case "encode", "decode" -> arrayOf(call) > 1;
          default -> false;
        };
  }

  private static int arrayOf(Invocation call) {
    int at = call.type().parameterCount() - 1;
    while (at >= 0 && !call.type().parameterType(at).isArray()) {
      at--;
    }
    return at;
  }

  private static boolean isAdvancedByUse(Class<?> type) {
    return switch (type.getName()) {
      case "java.util.Random", "java.util.Enumeration", "java.text.ParsePosition" -> true;
      default -> Buffer.class.isAssignableFrom(type);
    };
  }

  static boolean isBoxing(Invocation call) {
    return call.name().equals("valueOf")
        ? call.type().parameterType(0).isPrimitive()
        : call.name().endsWith("Value") && Types.boxed(call.type().returnType()) == call.owner();
  }

  /** A subclass of a collection, say, could be called back in ways that are not followed. */
  private static boolean inheritsOnlyBasics(Class<?> type) {
    Class<?> base = type;
    while (base != null && Types.isUsers(base)) {
      base = base.getSuperclass();
    }
    return base == null
        || base == type
        || base == Object.class
        || base == Record.class
        || base == Enum.class
        || Throwable.class.isAssignableFrom(base);
  }

  /** Whether the JDK made it in this call, from functions that were followed then. */
  private static boolean isVetted(Things function) {
    for (Thing thing : function) {
      if (!(thing instanceof Made made && made.lambda == null && isFunction(made.type()))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isFunction(Class<?> type) {
    return type == Comparator.class || type.getPackageName().equals("java.util.function");
  }

  private static boolean isCursor(Class<?> type) {
    return Iterator.class.isAssignableFrom(type) || BaseStream.class.isAssignableFrom(type);
  }
}
