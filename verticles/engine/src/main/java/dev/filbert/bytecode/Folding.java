package dev.filbert.bytecode;

import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;

/** Works out the constant expressions of a pure condition. It runs only the JDK's code. */
final class Folding {
  private Folding() {}

  /** What an instruction without operands gives. */
  static Operand pushedBy(AbstractInsnNode at, Class<?> host) {
    int opcode = at.getOpcode();
    if (at instanceof FieldInsnNode field) {
      return Objects.<Operand>requireNonNullElse(
          Known.constant(Known.fieldOf(field, host)), Operand.UNKNOWN);
    } else if (at instanceof LdcInsnNode load) {
      boolean isPlain = load.cst instanceof String || load.cst instanceof Number;
      return isPlain ? new Known(load.cst) : Operand.UNKNOWN;
    } else if (at instanceof IntInsnNode push) {
      return new Known(push.operand);
    }
    return switch (opcode) {
      case Opcodes.NEW -> new Operand.Pending(List.of());
      case Opcodes.ACONST_NULL -> Known.NULL;
      case Opcodes.LCONST_0, Opcodes.LCONST_1 -> new Known((long) opcode - Opcodes.LCONST_0);
      case Opcodes.FCONST_0, Opcodes.FCONST_1, Opcodes.FCONST_2 ->
          new Known((float) (opcode - Opcodes.FCONST_0));
      case Opcodes.DCONST_0, Opcodes.DCONST_1 -> new Known((double) opcode - Opcodes.DCONST_0);
      default -> new Known(opcode - Opcodes.ICONST_0);
    };
  }

  /** The result of arithmetic. An instruction with one operand is given it twice. */
  static Operand computed(int opcode, Operand first, Operand second) {
    if (first instanceof Known table && table.value() instanceof int[] numbers) {
      return second instanceof Operand.Cases cases ? cases.through(numbers) : Operand.UNKNOWN;
    }
    if (!(first instanceof Known left && left.value() instanceof Number a)
        || !(second instanceof Known right && right.value() instanceof Number b)) {
      return Operand.UNKNOWN;
    }
    Object result =
        switch (opcode) {
          case Opcodes.I2L -> a.longValue();
          case Opcodes.I2F -> a.floatValue();
          case Opcodes.I2D, Opcodes.L2D, Opcodes.F2D -> a.doubleValue();
          case Opcodes.IADD -> a.intValue() + b.intValue();
          case Opcodes.ISUB -> a.intValue() - b.intValue();
          case Opcodes.IMUL -> a.intValue() * b.intValue();
          case Opcodes.LADD -> a.longValue() + b.longValue();
          case Opcodes.LSUB -> a.longValue() - b.longValue();
          case Opcodes.LMUL -> a.longValue() * b.longValue();
          case Opcodes.DADD -> a.doubleValue() + b.doubleValue();
          case Opcodes.DSUB -> a.doubleValue() - b.doubleValue();
          case Opcodes.DMUL -> a.doubleValue() * b.doubleValue();
          case Opcodes.DDIV -> a.doubleValue() / b.doubleValue();
          default -> null;
        };
    return result == null ? Operand.UNKNOWN : new Known(result);
  }

  /** The result of a call on immutable values, or of one that collects them. Else null. */
  static @Nullable Operand returnedBy(Invocation call, List<Operand> arguments) {
    Class<?> owner = call.owner();
    boolean hasLiterals = owner == Set.class || owner == List.class || owner == EnumSet.class;
    boolean collects =
        (hasLiterals && call.name().equals("of"))
            || (owner == Arrays.class && call.name().equals("asList"));
    if (!collects && !Types.isValue(owner) && owner != Math.class) {
      return null;
    }
    MethodType type = call.type();
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = call.isConstructor() ? 1 : 0; i < arguments.size(); i++) {
      Operand argument = arguments.get(i);
      boolean isLiteral =
          collects && argument instanceof Operand.Pending && type.parameterType(i).isArray();
      for (Operand term : isLiteral ? ((Operand.Pending) argument).elements() : List.of(argument)) {
        if (!(term instanceof Known known)
            || !(Types.isValue(known.type()) || (collects && known.value() instanceof Enum))) {
          return null;
        }
        values.add(as(type.parameterType(i), known));
      }
    }
    if (collects) {
      return new Known(values);
    }
    MethodType own = call.isStatic() ? type : type.dropParameterTypes(0, 1);
    try {
      Object result =
          call.isConstructor()
              ? owner.getConstructor(own.parameterArray()).newInstance(values.toArray())
              : owner
                  .getMethod(call.name(), own.parameterArray())
                  .invoke(call.isStatic() ? null : values.remove(0), values.toArray());
      return result != null && Types.isValue(result.getClass()) ? new Known(result) : null;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("The condition may throw for any row", e);
    }
  }

  /** Bytecode holds the smaller primitives as ints. */
  static @Nullable Object as(Class<?> type, Known known) {
    Integer value = type.isPrimitive() ? Comparisons.intOf(known) : null;
    if (value == null) {
      return known.value();
    }
    return switch (type.getName()) {
      case "boolean" -> value != 0;
      case "char" -> (char) value.intValue();
      case "byte" -> value.byteValue();
      case "short" -> value.shortValue();
      default -> value;
    };
  }
}
