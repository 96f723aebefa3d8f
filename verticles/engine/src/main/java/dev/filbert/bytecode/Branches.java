package dev.filbert.bytecode;

import dev.filbert.bytecode.Conditions.Outcome;
import dev.filbert.bytecode.Operand.Pending;
import dev.filbert.bytecode.Operand.Truth;
import dev.filbert.column.Guard;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Walks each path through one method of a pure condition. A loop, or an instruction that plain
 * conditions do not have, leaves the rest of its path unknown.
 */
final class Branches {
  private record Visit(List<Operand> frame, Outcome outcome) {}

  private final Conditions conditions;
  private final Code code;
  private final Map<AbstractInsnNode, List<Visit>> visits = new HashMap<>();

  private Branches(Conditions conditions, Code code) {
    this.conditions = conditions;
    this.code = code;
  }

  static Outcome follow(Conditions conditions, Code code, List<Operand> arguments) {
    List<Operand> frame =
        new ArrayList<>(Collections.nCopies(code.method.maxLocals, Operand.UNKNOWN));
    Type[] parameters = Type.getArgumentTypes(code.method.desc);
    int receivers = arguments.size() - parameters.length;
    for (int i = 0, slot = 0; i < arguments.size(); i++) {
      frame.set(slot, arguments.get(i) instanceof Pending ? Operand.UNKNOWN : arguments.get(i));
      slot += i < receivers ? 1 : parameters[i - receivers].getSize();
    }
    return new Branches(conditions, code).walk(code.method.instructions.getFirst(), frame);
  }

  /** A frame is the locals and then the stack, on which every value takes one place. */
  private Outcome walk(AbstractInsnNode start, List<Operand> given) {
    List<Operand> frame = new ArrayList<>(given);
    Guard fails = Guards.CLOSED;
    for (AbstractInsnNode at = start; ; at = at.getNext()) {
      conditions.spend(1);
      Outcome end = at instanceof LabelNode ? jump(at, at.getNext(), frame) : leave(at, frame);
      Guard failing = end == null ? execute(at, frame) : end.fails();
      if (end != null || failing == null) {
        return new Outcome(
            end == null ? Operand.UNKNOWN : end.value(),
            failing == null ? fails : Guards.or(fails, failing));
      }
      fails = Guards.or(fails, failing);
    }
  }

  private Outcome jump(AbstractInsnNode from, AbstractInsnNode to, List<Operand> frame) {
    if (code.method.instructions.indexOf(to) <= code.method.instructions.indexOf(from)) {
      return Outcome.UNKNOWN;
    }
    List<Visit> earlier = visits.computeIfAbsent(to, key -> new ArrayList<>());
    conditions.spend(earlier.size());
    for (Visit visit : earlier) {
      if (isSame(visit.frame, frame)) {
        return visit.outcome;
      }
    }
    Outcome outcome = walk(to, frame);
    earlier.add(new Visit(List.copyOf(frame), outcome));
    return outcome;
  }

  /** The outcome of all that follows a jump, a return or a throw. Null for other instructions. */
  private @Nullable Outcome leave(AbstractInsnNode at, List<Operand> frame) {
    int opcode = at.getOpcode();
    if (at instanceof JumpInsnNode jump) {
      Truth taken = isTaken(opcode, frame);
      return either(
          taken,
          isClosed(taken.yes()) ? null : jump(at, jump.label, frame),
          isClosed(taken.no()) ? null : jump(at, at.getNext(), frame));
    } else if (at instanceof LookupSwitchInsnNode cases) {
      return select(at, cases.keys, cases.labels, cases.dflt, frame);
    } else if (at instanceof TableSwitchInsnNode cases) {
      List<Integer> keys = new ArrayList<>();
      cases.labels.forEach(label -> keys.add(cases.min + keys.size()));
      return select(at, keys, cases.labels, cases.dflt, frame);
    } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      Operand value = opcode == Opcodes.RETURN ? Operand.UNKNOWN : pop(frame);
      return new Outcome(value instanceof Pending ? Operand.UNKNOWN : value, Guards.CLOSED);
    }
    return opcode == Opcodes.ATHROW ? new Outcome(Truth.NEITHER, Guard.OPEN) : null;
  }

  private static Truth isTaken(int opcode, List<Operand> frame) {
    if (opcode == Opcodes.GOTO) {
      return Truth.of(true);
    }
    Operand last = pop(frame);
    return switch (opcode) {
      case Opcodes.IFNULL -> Comparisons.isNull(last);
      case Opcodes.IFNONNULL -> Comparisons.isNull(last).not();
      case Opcodes.IF_ACMPEQ -> Comparisons.same(pop(frame), last);
      case Opcodes.IF_ACMPNE -> Comparisons.same(pop(frame), last).not();
      default -> {
        String relation = Comparisons.RELATIONS.get((opcode - Opcodes.IFEQ) % 6);
        yield opcode < Opcodes.IF_ICMPEQ
            ? Comparisons.holds(relation, last, new Known(0))
            : Comparisons.holds(relation, pop(frame), last);
      }
    };
  }

  private Outcome select(
      AbstractInsnNode at,
      List<Integer> keys,
      List<LabelNode> to,
      LabelNode rest,
      List<Operand> frame) {
    Operand value = pop(frame);
    Outcome outcome = jump(at, rest, frame);
    for (int i = keys.size() - 1; i >= 0; i--) {
      Truth taken = Comparisons.holds("=", value, new Known(keys.get(i)));
      outcome =
          either(
              taken,
              isClosed(taken.yes()) ? null : jump(at, to.get(i), frame),
              isClosed(taken.no()) ? null : outcome);
    }
    return outcome;
  }

  /** Joins two branches, of which one that cannot be taken is null. */
  private Outcome either(Truth taken, @Nullable Outcome then, @Nullable Outcome otherwise) {
    if (then == null || otherwise == null) {
      Outcome only = then == null ? otherwise : then;
      return only == null ? new Outcome(Truth.NEITHER, Guards.CLOSED) : only;
    }
    Guard yes = taken.yes();
    Guard no = taken.no();
    Guard fails = Guards.either(yes, failsIf(yes, then), no, failsIf(no, otherwise));
    conditions.spend(Guards.sizeOf(fails) / 8);
    if (!code.method.desc.endsWith(")Z")) {
      return new Outcome(Operand.UNKNOWN, fails);
    }
    Truth first = Comparisons.holds("!=", then.value(), new Known(0));
    Truth second = Comparisons.holds("!=", otherwise.value(), new Known(0));
    Truth both =
        new Truth(
            Guards.either(yes, first.yes(), no, second.yes()),
            Guards.either(yes, first.no(), no, second.no()));
    conditions.spend((Guards.sizeOf(both.yes()) + Guards.sizeOf(both.no())) / 8);
    return new Outcome(both, fails);
  }

  /** A branch cannot fail on a null that its condition has ruled out. */
  private static Guard failsIf(Guard condition, Outcome branch) {
    List<String> present = new ArrayList<>();
    for (Guard member : Guards.membersOf(condition, true)) {
      if (member instanceof Check check && !check.relation().equals(Check.IS_NULL)) {
        present.add(check.column());
      }
    }
    return Guards.replaceChecks(
        branch.fails(),
        check ->
            check.relation().equals(Check.IS_SEEN_NULL) && present.contains(check.column())
                ? Guards.CLOSED
                : check);
  }

  /** Gives the rows for which the instruction throws, or null if it is not understood. */
  private @Nullable Guard execute(AbstractInsnNode at, List<Operand> frame) {
    int opcode = at.getOpcode();
    if (opcode <= Opcodes.NOP) {
      return Guards.CLOSED;
    } else if (at instanceof MethodInsnNode method) {
      return call(Invocation.of(method, code.owner), frame);
    } else if (opcode == Opcodes.GETFIELD) {
      Outcome read = conditions.read(pop(frame), Known.fieldOf((FieldInsnNode) at, code.owner));
      frame.add(read.value());
      return read.fails();
    } else if (opcode <= Opcodes.LDC || opcode == Opcodes.GETSTATIC || opcode == Opcodes.NEW) {
      frame.add(Folding.pushedBy(at, code.owner));
    } else if (at instanceof VarInsnNode local && opcode < Opcodes.ISTORE) {
      frame.add(frame.get(local.var));
    } else if (at instanceof VarInsnNode local) {
      frame.set(local.var, release(pop(frame), frame));
    } else if (at instanceof IincInsnNode local) {
      frame.set(local.var, Operand.UNKNOWN);
    } else if (at instanceof InvokeDynamicInsnNode dynamic) {
      pop(frame, Type.getArgumentCount(dynamic.desc)).forEach(value -> release(value, frame));
      frame.add(Operand.UNKNOWN);
    } else if (opcode == Opcodes.DUP) {
      frame.add(frame.get(frame.size() - 1));
    } else if (opcode == Opcodes.POP) {
      pop(frame);
    } else if (opcode == Opcodes.CHECKCAST) {
      frame.add(Conditions.cast(pop(frame), Types.named(((TypeInsnNode) at).desc, code.owner)));
    } else if (opcode == Opcodes.ANEWARRAY) {
      Integer length = Comparisons.intOf(pop(frame));
      boolean isShort = length != null && length >= 0 && length <= 100;
      frame.add(
          length != null && isShort
              ? new Pending(Collections.nCopies(length, Known.NULL))
              : Operand.UNKNOWN);
    } else if (opcode == Opcodes.AASTORE) {
      Operand value = release(pop(frame), frame);
      Integer index = Comparisons.intOf(pop(frame));
      if (pop(frame) instanceof Pending array) {
        List<Operand> elements = new ArrayList<>(array.elements());
        if (index != null) {
          elements.set(index, value);
        }
        replace(frame, array, index == null ? Operand.UNKNOWN : new Pending(elements));
      }
    } else if ((opcode >= Opcodes.INEG && opcode <= Opcodes.DNEG)
        || (opcode >= Opcodes.I2L && opcode <= Opcodes.I2S)
        || opcode == Opcodes.INSTANCEOF
        || opcode == Opcodes.ARRAYLENGTH) {
      Operand value = pop(frame);
      boolean widens =
          opcode == Opcodes.I2L
              || opcode == Opcodes.I2D
              || opcode == Opcodes.L2D
              || opcode == Opcodes.F2D;
      frame.add(
          widens && value instanceof Operand.Column column
              ? column.as(opcode == Opcodes.I2L ? Long.class : Double.class)
              : Folding.computed(opcode, value, value));
    } else if ((opcode >= Opcodes.IADD && opcode <= Opcodes.DCMPG)
        || (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD)) {
      Operand second = pop(frame);
      Operand first = pop(frame);
      frame.add(
          opcode >= Opcodes.LCMP
              ? Comparisons.sign(opcode, first, second)
              : Folding.computed(opcode, first, second));
    } else {
      return null;
    }
    return Guards.CLOSED;
  }

  private Guard call(Invocation call, List<Operand> frame) {
    int count = Type.getArgumentCount(call.descriptor()) + (call.isStatic() ? 0 : 1);
    List<Operand> arguments = pop(frame, count);
    Outcome outcome = conditions.call(call, arguments);
    if (call.isConstructor()) {
      replace(frame, arguments.get(0), outcome.value());
    } else if (!call.descriptor().endsWith(")V")) {
      frame.add(outcome.value());
    }
    arguments.forEach(argument -> release(argument, frame));
    return outcome.fails();
  }

  /** An array is known only while nothing but the stack can reach it. */
  private static Operand release(Operand value, List<Operand> frame) {
    if (value instanceof Pending) {
      replace(frame, value, Operand.UNKNOWN);
      return Operand.UNKNOWN;
    }
    return value;
  }

  @SuppressWarnings("ReferenceEquality")
  private static void replace(List<Operand> frame, Operand old, Operand replacement) {
    frame.replaceAll(term -> term == old && old instanceof Pending ? replacement : term);
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isSame(List<Operand> first, List<Operand> second) {
    for (int i = 0; i < first.size(); i++) {
      Operand term = first.get(i);
      if (term != second.get(i) && !(term instanceof Known && term.equals(second.get(i)))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isClosed(Guard guard) {
    return Guards.membersOf(guard, false).isEmpty();
  }

  private static Operand pop(List<Operand> frame) {
    return frame.remove(frame.size() - 1);
  }

  private static List<Operand> pop(List<Operand> frame, int count) {
    List<Operand> top = frame.subList(frame.size() - count, frame.size());
    List<Operand> values = new ArrayList<>(top);
    top.clear();
    return values;
  }
}
