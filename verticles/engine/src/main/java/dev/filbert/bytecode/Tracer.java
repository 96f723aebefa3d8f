package dev.filbert.bytecode;

import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Part;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Interpreter;
import org.objectweb.asm.tree.analysis.Value;

/** Follows things through the instructions of one call of one method. */
final class Tracer extends Interpreter<Tracer.Slot> {
  /** Knows the size of each instruction's result, and looks at no operand. */
  static final BasicInterpreter SIZES = new BasicInterpreter();

  private static final Things NUMBER = Things.other(Number.class);

  static final class Slot implements Value {
    private final int size;
    private final Things things;

    Slot(int size, Things things) {
      this.size = size;
      this.things = things;
    }

    @Override
    public int getSize() {
      return size;
    }
  }

  private final Calls calls;
  private final Findings found;
  private final Spot caller;
  private final Code code;
  private final List<Things> arguments;
  private int parameters;
  private Things result = Things.NONE;

  private Tracer(Calls calls, Spot caller, Code code, List<Things> arguments) {
    super(Opcodes.ASM9);
    this.calls = calls;
    this.found = calls.found;
    this.caller = caller;
    this.code = code;
    this.arguments = arguments;
  }

  /** Gives what the method may return. */
  static Things trace(Calls calls, Spot caller, Code code, List<Things> arguments) {
    Tracer tracer = new Tracer(calls, caller, code, arguments);
    try {
      new Analyzer<>(tracer).analyze(Type.getInternalName(code.owner), code.method);
    } catch (AnalyzerException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
    return tracer.result;
  }

  @Override
  public @Nullable Slot newValue(@Nullable Type type) {
    if (type == null) {
      return new Slot(1, Things.NONE);
    }
    return type.getSize() == 0 ? null : new Slot(type.getSize(), Things.other(Throwable.class));
  }

  @Override
  public Slot newParameterValue(boolean isInstanceMethod, int local, Type type) {
    return new Slot(type.getSize(), arguments.get(parameters++));
  }

  @Override
  public Slot copyOperation(AbstractInsnNode at, Slot value) {
    calls.spend();
    return value;
  }

  @Override
  public Slot merge(Slot old, Slot added) {
    if (old.equals(added)) {
      return old;
    }
    Things both = old.things.or(added.things);
    int size = Math.min(old.size, added.size);
    return both.size() == old.things.size() && size == old.size ? old : new Slot(size, both);
  }

  @Override
  public @Nullable Slot newOperation(AbstractInsnNode at) throws AnalyzerException {
    Things value =
        switch (at.getOpcode()) {
          case Opcodes.ACONST_NULL -> Things.of(Known.NULL);
          case Opcodes.ICONST_0 -> Things.of(new Known(0));
          case Opcodes.LDC -> literal(at, ((LdcInsnNode) at).cst);
          case Opcodes.GETSTATIC -> calls.statics.read(spot(at), fieldAt(at));
          case Opcodes.NEW -> Things.of(spot(at).make(at, typeAt(at), true));
          default -> NUMBER;
        };
    return slot(SIZES.newOperation(at), value);
  }

  @Override
  public @Nullable Slot unaryOperation(AbstractInsnNode at, Slot operand) throws AnalyzerException {
    Things value = operand.things;
    Things made = NUMBER;
    switch (at.getOpcode()) {
      case Opcodes.IRETURN, Opcodes.LRETURN, Opcodes.FRETURN, Opcodes.DRETURN, Opcodes.ARETURN ->
          result = result.or(value);
      case Opcodes.CHECKCAST -> made = found.cast(value, typeAt(at));
      case Opcodes.GETFIELD -> {
        Field field = fieldAt(at);
        made = value.flatMap(owner -> found.read(spot(at), owner, field));
      }
      case Opcodes.PUTSTATIC -> calls.statics.write(spot(at), fieldAt(at), value);
      case Opcodes.ATHROW -> found.whole(spot(at), value, "throws %s");
      case Opcodes.MONITORENTER -> {
        found.whole(spot(at), value, "locks %s");
        found.impure(spot(at), "takes a lock");
      }
      case Opcodes.NEWARRAY, Opcodes.ANEWARRAY -> {
        found.touch(value);
        made = array(at, at.getOpcode() == Opcodes.NEWARRAY ? NUMBER : Things.of(Known.NULL));
      }
      default -> found.touch(value);
    }
    return slot(SIZES.unaryOperation(at, BasicValue.INT_VALUE), made);
  }

  @Override
  public @Nullable Slot binaryOperation(AbstractInsnNode at, Slot first, Slot second)
      throws AnalyzerException {
    Things made = NUMBER;
    if (at instanceof FieldInsnNode put) {
      Part part = Part.of(Known.fieldOf(put, code.owner).getDeclaringClass(), put.name);
      found.write(spot(at), first.things, part, second.things);
    } else if (at.getOpcode() == Opcodes.IF_ACMPEQ || at.getOpcode() == Opcodes.IF_ACMPNE) {
      found.whole(spot(at), first.things.or(second.things), "compares %s");
    } else {
      found.touch(first.things);
      found.touch(second.things);
      made =
          at.getOpcode() == Opcodes.AALOAD
              ? calls.containers.elementsOf(spot(at), first.things)
              : made;
    }
    return slot(SIZES.binaryOperation(at, BasicValue.INT_VALUE, BasicValue.INT_VALUE), made);
  }

  @Override
  public @Nullable Slot ternaryOperation(AbstractInsnNode at, Slot array, Slot index, Slot value) {
    found.touch(index.things);
    found.touch(value.things);
    found.write(spot(at), array.things, Part.ELEMENT, value.things);
    return null;
  }

  @Override
  public @Nullable Slot naryOperation(AbstractInsnNode at, List<? extends Slot> operands)
      throws AnalyzerException {
    List<Things> values = new ArrayList<>();
    for (Slot operand : operands) {
      values.add(operand.things);
    }
    Things made;
    if (at instanceof MethodInsnNode call) {
      made = calls.call(spot(at), Invocation.of(call, code.owner), values);
    } else if (at instanceof InvokeDynamicInsnNode call) {
      made = dynamic(call, values);
    } else {
      values.forEach(found::touch);
      made = array(at, array(at, NUMBER));
    }
    return slot(SIZES.naryOperation(at, List.of()), made);
  }

  @Override
  public void returnOperation(AbstractInsnNode at, Slot value, Slot expected) {}

  private Things dynamic(InvokeDynamicInsnNode call, List<Things> values) {
    Spot spot = spot(call);
    Lambda<Things> lambda = Lambda.of(call, code.owner, values);
    if (lambda != null) {
      return calls.close(spot, lambda);
    }
    switch (call.bsm.getOwner()) {
      case "java/lang/invoke/StringConcatFactory" ->
          values.forEach(value -> calls.callbacks.show(spot, value, "toString", "prints %s"));
      case "java/lang/runtime/SwitchBootstraps" -> values.forEach(found::touch);
      case "java/lang/runtime/ObjectMethods" ->
          values.forEach(value -> calls.callbacks.showParts(spot, value, code.owner, call.name));
      default -> calls.unknown(spot, "a dynamic call", values);
    }
    return Things.other(Types.of(Type.getReturnType(call.desc), code.owner));
  }

  private Things literal(AbstractInsnNode at, Object value) {
    if (value instanceof String || value instanceof Number) {
      return Things.other(value.getClass());
    }
    return value instanceof Type
        ? Things.other(Class.class)
        : calls.unknown(spot(at), "a dynamic constant", List.of());
  }

  private Field fieldAt(AbstractInsnNode at) {
    return Known.fieldOf((FieldInsnNode) at, code.owner);
  }

  private Things array(AbstractInsnNode at, Things elements) {
    Made array = spot(at).make(at, Object[].class, true);
    found.put(spot(at), array, Part.ELEMENT, elements);
    return Things.of(array);
  }

  private Class<?> typeAt(AbstractInsnNode at) {
    return Types.named(((TypeInsnNode) at).desc, code.owner);
  }

  private Spot spot(AbstractInsnNode at) {
    return caller.enter(code, at);
  }

  private @Nullable Slot slot(@Nullable BasicValue sized, Things value) {
    calls.spend();
    return sized == null ? null : new Slot(sized.getSize(), value);
  }
}
