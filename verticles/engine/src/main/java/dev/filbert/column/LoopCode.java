package dev.filbert.column;

import dev.filbert.Pair;
import dev.filbert.column.Chain.End;
import dev.filbert.column.Chain.Form;
import dev.filbert.column.RowCode.Place;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import java.util.Arrays;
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
  /** An element as the loop knows it. It becomes an object only for a function that takes it. */
  private sealed interface Element {}

  private record Local(int variable) implements Element {}

  private record Row(Layout layout, Place place) implements Element {}

  private record Both(Element key, Element value) implements Element {}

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
  private final int weight = zero(LCONST_0, long.class);

  /** The row that is written next. */
  private final int target = zero(ICONST_0, int.class);

  /** The variable of each function, and the first that no step has called yet. */
  private final int[] functions;

  private int nextFunction;

  private LoopCode(Form form) {
    this.form = form;
    functions = new int[form.functions().size()];
  }

  static Chain.Loop loopOf(Form form) {
    return new LoopCode(form).generate();
  }

  private Chain.Loop generate() {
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
    Element element = new Row(form.input(), input);
    for (Chain.Role role : form.roles()) {
      element = step(role, element, first);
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
      case PAIRS -> storePair(element, first, second);
      case AGGREGATES -> store(form.first(), element, first, weight);
    }
    code.visitJumpInsn(GOTO, next);

    code.visitLabel(misfit);
    exchangeState(true);
    storeMisfit(element);
    code.visitVarInsn(ILOAD, INDEX);
    code.visitInsn(IRETURN);

    code.visitLabel(stop);
    exchangeState(true);
    code.visitVarInsn(ILOAD, INDEX);
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
    return (Chain.Loop) owner.instantiate();
  }

  private Element step(Chain.Role role, Element element, Place aggregates) {
    switch (role) {
      case FILTER -> {
        call(Condition.class, "test", element);
        code.visitJumpInsn(IFEQ, next);
      }
      case ACCEPT -> call(Chain.Receiver.class, "accept", element);
      case KEYS, VALUES -> {
        nextFunction++;
        return sideOf(element, role == Chain.Role.KEYS);
      }
      case MAP, KEY_BY -> {
        return role == Chain.Role.MAP ? map(element) : new Both(map(element), element);
      }
      case MAP_VALUES -> {
        return new Both(sideOf(element, true), map(sideOf(element, false)));
      }
      case FOLD -> {
        lookUp(targets, row, target);
        return fold(new Row(form.first(), aggregates), element);
      }
    }
    return element;
  }

  private Element map(Element element) {
    if (opens(Composed.InTurn.class)) {
      return map(map(element));
    } else if (opens(Composed.Forked.class)) {
      // Built once: a wide record for each function would use up what the JIT inlines.
      push(element);
      Local shared = result();
      return new Both(map(shared), map(shared));
    }
    call(Mapper.class, "apply", element);
    return result();
  }

  private Element fold(Element total, Element more) {
    if (opens(Composed.Sidewise.class)) {
      return new Both(
          fold(sideOf(total, true), sideOf(more, true)),
          fold(sideOf(total, false), sideOf(more, false)));
    }
    call(Combiner.class, "apply", total, more);
    return result();
  }

  /** Goes on to the next function's parts, if it is composed in this way. */
  private boolean opens(Class<? extends Composed> way) {
    boolean matches = form.functions().get(nextFunction) == way;
    nextFunction += matches ? 1 : 0;
    return matches;
  }

  private void call(Class<?> type, String method, Element... arguments) {
    code.visitVarInsn(ALOAD, functions[nextFunction++]);
    Class<?>[] parameters = new Class<?>[arguments.length];
    Arrays.fill(parameters, Object.class);
    for (Element argument : arguments) {
      push(argument);
    }
    values.call(type, method, parameters);
  }

  private Local result() {
    return new Local(values.save(Object.class));
  }

  private void push(Element element) {
    if (element instanceof Local local) {
      code.visitVarInsn(ALOAD, local.variable);
    } else if (element instanceof Row it) {
      values.build(it.layout, Object.class, it.place);
    } else if (element instanceof Both both) {
      push(both.key);
      push(both.value);
      values.call(Pair.class, "of", Object.class, Object.class);
    }
  }

  private Element sideOf(Element pair, boolean key) {
    if (pair instanceof Both both) {
      return key ? both.key : both.value;
    } else if (pair instanceof Row it && it.layout.type == Pair.class) {
      Layout keys = it.layout.parts.get(0);
      return key
          ? new Row(keys, it.place)
          : new Row(it.layout.parts.get(1), it.place.after(keys.bits, keys.objects));
    }
    push(pair);
    code.visitTypeInsn(CHECKCAST, Type.getInternalName(Pair.class));
    values.call(Pair.class, key ? "key" : "value");
    return result();
  }

  private void store(Layout layout, Element element, Place place, int added) {
    if (element instanceof Row it && layout.kind != Layout.Kind.OBJECT) {
      values.copy(it.layout, it.place, layout, place, added, misfit);
      return;
    } else if (element instanceof Both both && layout.type == Pair.class) {
      Layout keys = layout.parts.get(0);
      store(keys, both.key, place, added);
      store(layout.parts.get(1), both.value, place.after(keys.bits, keys.objects), added);
      return;
    }
    push(element);
    int value = result().variable;
    values.store(layout, value, place, added, misfit);
    if (layout.kind == Layout.Kind.OBJECT && form.end() == End.PAIRS) {
      code.visitVarInsn(ALOAD, value);
      values.call(Columns.class, "weigh", Object.class);
      values.addTo(added);
    }
  }

  private void storePair(Element pair, Place keys, Place rest) {
    if (!(pair instanceof Both || (pair instanceof Row it && it.layout.type == Pair.class))) {
      push(pair);
      code.visitJumpInsn(IFNULL, misfit);
    }
    // A misfit is weighed again, so the total changes only once both sides have fitted.
    int added = zero(LCONST_0, long.class);
    Element key = sideOf(pair, true);
    Element value = sideOf(pair, false);
    store(form.first(), key, keys, added);
    store(form.second(), value, rest, added);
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

  private void storeMisfit(Element element) {
    if (form.end() == End.PAIRS) {
      code.visitVarInsn(ALOAD, CHAIN);
      push(element);
      values.call(Chain.class, "addPair", Object.class);
    } else if (form.end() == End.AGGREGATES) {
      field("first", Columns.class);
      code.visitVarInsn(ILOAD, target);
      push(element);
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
