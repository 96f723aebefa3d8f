package dev.filbert.bytecode;

import dev.filbert.bytecode.Thing.Input;
import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * How a function's result, or a part of it, is made of its arguments.
 *
 * @param sources the parts of arguments that it may be
 * @param parts the outlines of its parts, where the function made it
 * @param form the one record class that it has if it is always made, or null
 * @param isAlwaysSource whether it is always its one source
 */
record Outline(
    List<Source> sources, Map<Part, Outline> parts, @Nullable String form, boolean isAlwaysSource) {
  record Source(int argument, List<Part> path) {}

  static final Outline EMPTY = new Outline(List.of(), Map.of(), null, false);

  static Outline of(Calls calls, Spot spot, Things value) {
    return of(calls, spot, value, Object.class, new HashSet<>());
  }

  private static Outline of(
      Calls calls, Spot spot, Things value, Class<?> declared, Set<Made> around) {
    List<Source> sources = new ArrayList<>();
    Map<Part, Things> held = new HashMap<>();
    Map<Part, Class<?>> types = new HashMap<>();
    Set<Made> inner = new HashSet<>(around);
    Set<Class<?>> forms = new HashSet<>();
    Input only = null;
    boolean isAlwaysSource = true;
    for (Thing thing : value) {
      calls.spend();
      Class<?> type = thing.type();
      boolean isRecord =
          thing instanceof Made made && !around.contains(made) && isPlainRecord(type);
      forms.add(isRecord ? type : Object.class);
      if (thing instanceof Input input) {
        sources.add(new Source(input.argument(), List.copyOf(input.path())));
        only = only == null ? input : only;
        isAlwaysSource &=
            input.isAt(only) && (!declared.isPrimitive() || Types.raw(declared) == type);
        continue;
      }
      isAlwaysSource = false;
      if (isRecord && thing instanceof Made made) {
        inner.add(made);
        for (Field field : type.getDeclaredFields()) {
          Part part = Part.of(type, field.getName());
          types.put(part, field.getType());
          held.merge(part, calls.found.partOf(made, part), Things::or);
        }
        continue;
      }
      boolean isOpen = thing instanceof Made made && !around.contains(made) && isSequence(made);
      if (isOpen || Containers.isComputed(thing)) {
        // Whoever takes the elements of a lazy result runs more of the function.
        Things elements = calls.containers.elementsOf(spot, Things.of(thing));
        held.merge(Part.ELEMENT, isOpen ? elements : Things.NONE, Things::or);
        calls.found.whole(spot, isOpen ? Things.NONE : elements, "returns %s from an iterator");
      }
      if (isOpen) {
        inner.add((Made) thing);
      } else {
        calls.found.whole(spot, Things.of(thing), "puts %s in a " + Types.nameOf(type));
      }
    }
    Map<Part, Outline> parts = new HashMap<>();
    held.forEach(
        (part, things) ->
            parts.put(
                part, of(calls, spot, things, types.getOrDefault(part, Object.class), inner)));
    Class<?> form = forms.size() == 1 ? forms.iterator().next() : Object.class;
    return new Outline(
        List.copyOf(sources),
        Map.copyOf(parts),
        form.isRecord() ? form.getName() : null,
        isAlwaysSource && only != null);
  }

  /** What is looked at in an argument because this is looked at so. */
  Use useOf(int argument, Use use) {
    Use total = Use.SHELL;
    for (Source source : sources) {
      if (source.argument == argument) {
        total = total.and(Use.at(source.path, use));
      }
    }
    for (Map.Entry<Part, Outline> part : parts.entrySet()) {
      Use ofPart = use.of(part.getKey());
      if (ofPart != null) {
        total = total.and(part.getValue().useOf(argument, ofPart));
      }
    }
    return total;
  }

  @Nullable List<Part> originOf(List<Part> path) {
    if (isAlwaysSource) {
      Source source = sources.get(0);
      List<Part> origin = new ArrayList<>(source.path);
      origin.addAll(path);
      // An element's path does not say which of them it is.
      return source.argument == 0 && !source.path.contains(Part.ELEMENT) ? origin : null;
    }
    Outline part = path.isEmpty() || form == null ? null : parts.get(path.get(0));
    return part == null ? null : part.originOf(path.subList(1, path.size()));
  }

  private static boolean isSequence(Made made) {
    Class<?> type = made.type();
    return type == Optional.class
        || type == Iterable.class
        || (List.class.isAssignableFrom(type) && !Types.isUsers(type));
  }

  /** Any other record runs code of its own on its parts when it is copied or sent. */
  private static boolean isPlainRecord(Class<?> type) {
    if (!type.isRecord() || Iterable.class.isAssignableFrom(type)) {
      return false;
    }
    StringBuilder descriptor = new StringBuilder("(");
    int expected = 3;
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        descriptor.append(Type.getDescriptor(field.getType()));
        expected += 3;
      }
    }
    Code constructor = Code.of(type, Invocation.virtual(type, "<init>", descriptor + ")V"));
    Code equals = Code.of(type, Invocation.virtual(type, "equals", "(Ljava/lang/Object;)Z"));
    return count(constructor, 0) == expected
        && count(equals, 0) == 4
        && count(equals, Opcodes.INVOKEDYNAMIC) == 1;
  }

  /** The number of instructions with this opcode, or with any if it is 0. */
  private static int count(@Nullable Code code, int opcode) {
    int count = 0;
    for (AbstractInsnNode at = code == null ? null : code.method.instructions.getFirst();
        at != null;
        at = at.getNext()) {
      count += at.getOpcode() == opcode || (opcode == 0 && at.getOpcode() > 0) ? 1 : 0;
    }
    return count;
  }
}
