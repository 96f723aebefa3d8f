package dev.filbert.column;

import dev.filbert.Pair;
import dev.filbert.column.Chain.End;
import dev.filbert.column.Chain.Form;
import dev.filbert.column.RowCode.Place;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import java.util.concurrent.atomic.AtomicBoolean;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Generates a {@link Chain}'s loop as one method. Building and storing are written into it, and not
 * called, because the JIT inlines nothing that it has already compiled to much code.
 */
final class LoopCode implements Opcodes {
  private static final int CHAIN = 1;
  private static final int INDEX = 2;
  private static final int UNTIL = 3;

  private final Form form;
  private final ClassCode owner = new ClassCode(Chain.Loop.class);
  private final MethodVisitor code = owner.method("run", "(Ldev/filbert/column/Chain;II)I");
  private final RowCode values = new RowCode(owner, code, 3);
  private final Label next = new Label();
  private final Label stop = new Label();
  private final Label misfit = new Label();

  // Local variables.
  private final int rows = load("rows", int[].class);
  private final int targets = load("targets", int[].class);
  private final int killed = load("killed", AtomicBoolean.class);
  private final int row = zero(ICONST_0, int.class);
  private final int element = zero(ACONST_NULL, Object.class);
  private final int weight = zero(LCONST_0, long.class);

  /** The row that is written next. */
  private final int target = zero(ICONST_0, int.class);

  private LoopCode(Form form) {
    this.form = form;
  }

  static Chain.Loop loopOf(Form form) {
    return new LoopCode(form).generate();
  }

  private Chain.Loop generate() {
    int[] functions = new int[form.roles().size()];
    for (int i = 0; i < functions.length; i++) {
      // After this cast a call needs no check of its receiver, which would keep its arguments
      // alive.
      owner.push(code, form.functions().get(i));
      field("functions", Object[].class);
      code.visitLdcInsn(i);
      code.visitInsn(AALOAD);
      values.call(Class.class, "cast", Object.class);
      code.visitInsn(DUP);
      values.call(Object.class, "getClass");
      code.visitInsn(POP);
      functions[i] = values.save(Object.class);
    }
    Place input = arraysOf("input", form.input(), row);
    Place first = arraysOf("first", form.first(), target);
    Place second = arraysOf("second", form.second(), target);
    exchangeState(false);

    code.visitLabel(next);
    compare(INDEX, UNTIL, IF_ICMPGE);
    code.visitVarInsn(ALOAD, killed);
    values.call(AtomicBoolean.class, "getOpaque");
    code.visitJumpInsn(IFNE, stop);
    lookUp(rows, INDEX, row);
    code.visitIincInsn(INDEX, 1);
    values.build(form.input(), Object.class, input);
    code.visitVarInsn(ASTORE, element);
    for (int i = 0; i < functions.length; i++) {
      step(form.roles().get(i), functions[i], first);
    }
    switch (form.end()) {
      case NOWHERE -> {}
      case CHOICES -> {
        code.visitVarInsn(ALOAD, targets);
        code.visitVarInsn(ILOAD, target);
        code.visitVarInsn(ILOAD, row);
        code.visitInsn(IASTORE);
        code.visitIincInsn(target, 1);
      }
      case PAIRS -> storePair(first, second);
      case AGGREGATES -> values.store(form.first(), element, first, weight, misfit);
    }
    code.visitJumpInsn(GOTO, next);

    code.visitLabel(misfit);
    exchangeState(true);
    storeMisfit();
    code.visitVarInsn(ILOAD, INDEX);
    code.visitInsn(IRETURN);

    code.visitLabel(stop);
    exchangeState(true);
    code.visitVarInsn(ILOAD, INDEX);
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
    return (Chain.Loop) owner.instantiate();
  }

  private void step(Chain.Role role, int function, Place aggregates) {
    if (role == Chain.Role.MAP_VALUES) {
      pairPart("key");
    }
    code.visitVarInsn(ALOAD, function);
    switch (role) {
      case FILTER -> {
        code.visitVarInsn(ALOAD, element);
        values.call(Condition.class, "test", Object.class);
        code.visitJumpInsn(IFEQ, next);
      }
      case ACCEPT -> {
        code.visitVarInsn(ALOAD, element);
        values.call(Chain.Receiver.class, "accept", Object.class);
      }
      case MAP -> {
        code.visitVarInsn(ALOAD, element);
        values.call(Mapper.class, "apply", Object.class);
        code.visitVarInsn(ASTORE, element);
      }
      case MAP_VALUES -> {
        pairPart("value");
        values.call(Mapper.class, "apply", Object.class);
        values.call(Pair.class, "of", Object.class, Object.class);
        code.visitTypeInsn(CHECKCAST, "java/lang/Object");
        code.visitVarInsn(ASTORE, element);
      }
      case FOLD -> {
        lookUp(targets, row, target);
        values.build(form.first(), Object.class, aggregates);
        code.visitVarInsn(ALOAD, element);
        values.call(Combiner.class, "apply", Object.class, Object.class);
        code.visitVarInsn(ASTORE, element);
      }
    }
  }

  private void storePair(Place keys, Place rest) {
    values.jumpIf(IFNULL, element, misfit);
    // A misfit is weighed again, so the total changes only once both sides have fitted.
    int added = zero(LCONST_0, long.class);
    storeSide("key", form.first(), keys, added);
    storeSide("value", form.second(), rest, added);
    code.visitVarInsn(LLOAD, added);
    values.addTo(weight);
    code.visitIincInsn(target, 1);
    code.visitVarInsn(ILOAD, target);
    code.visitLdcInsn(Batches.MAX_ROWS);
    code.visitJumpInsn(IF_ICMPGE, stop);
    code.visitVarInsn(LLOAD, weight);
    code.visitLdcInsn((long) Columns.MAX_WEIGHT);
    code.visitInsn(LCMP);
    code.visitJumpInsn(IFGT, stop);
  }

  private void storeSide(String side, Layout layout, Place place, int added) {
    pairPart(side);
    int value = values.save(Object.class);
    values.store(layout, value, place, added, misfit);
    if (layout == Layout.OBJECT) {
      code.visitVarInsn(ALOAD, value);
      values.call(Columns.class, "weigh", Object.class);
      values.addTo(added);
    }
  }

  private void storeMisfit() {
    if (form.end() == End.PAIRS) {
      code.visitVarInsn(ALOAD, CHAIN);
      code.visitVarInsn(ALOAD, element);
      values.call(Chain.class, "addPair", Object.class);
    } else if (form.end() == End.AGGREGATES) {
      field("first", Columns.class);
      code.visitVarInsn(ILOAD, target);
      code.visitVarInsn(ALOAD, element);
      values.call(Columns.class, "set", int.class, Object.class);
    }
  }

  /** Takes the next row to write and the weight from the chain, or gives them back. */
  private void exchangeState(boolean back) {
    if (form.end() == End.NOWHERE || form.end() == End.AGGREGATES) {
      return;
    }
    code.visitVarInsn(ALOAD, CHAIN);
    if (back) {
      code.visitVarInsn(ILOAD, target);
      code.visitVarInsn(LLOAD, weight);
      values.call(Chain.class, "wrote", int.class, long.class);
    } else {
      values.call(Chain.class, "written");
      code.visitVarInsn(ISTORE, target);
      code.visitVarInsn(ALOAD, CHAIN);
      values.call(Chain.class, "weight");
      code.visitVarInsn(LSTORE, weight);
    }
  }

  private Place arraysOf(String columns, Layout layout, int at) {
    field(columns, Columns.class);
    values.call(Columns.class, "bits");
    int bits = values.save(Object.class);
    field(columns, Columns.class);
    values.call(Columns.class, "objects");
    return values.loadArrays(layout, bits, values.save(Object.class), at);
  }

  private void pairPart(String name) {
    code.visitVarInsn(ALOAD, element);
    code.visitTypeInsn(CHECKCAST, Type.getInternalName(Pair.class));
    values.call(Pair.class, name);
  }

  private void compare(int left, int right, int stopIf) {
    code.visitVarInsn(ILOAD, left);
    code.visitVarInsn(ILOAD, right);
    code.visitJumpInsn(stopIf, stop);
  }

  private void lookUp(int array, int index, int into) {
    code.visitVarInsn(ALOAD, array);
    code.visitVarInsn(ILOAD, index);
    code.visitInsn(IALOAD);
    code.visitVarInsn(ISTORE, into);
  }

  private void field(String name, Class<?> type) {
    code.visitVarInsn(ALOAD, CHAIN);
    code.visitFieldInsn(
        GETFIELD, Type.getInternalName(Chain.class), name, Type.getDescriptor(type));
  }

  private int load(String name, Class<?> type) {
    field(name, type);
    return values.save(type);
  }

  private int zero(int constant, Class<?> type) {
    code.visitInsn(constant);
    return values.save(type);
  }
}
