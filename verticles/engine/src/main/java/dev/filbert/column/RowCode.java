package dev.filbert.column;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Layout.Kind;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Optional;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes, within one method, the bytecode that builds a row's value or takes one apart. */
final class RowCode implements Opcodes {
  /** The local variables that hold a node's first array of bits and of objects, and its row. */
  record Place(int bits, int objects, int row) {
    Place after(int bitArrays, int objectArrays) {
      return new Place(bits + bitArrays, objects + objectArrays, row);
    }
  }

  private final ClassCode owner;
  private final MethodVisitor code;
  private int locals;

  RowCode(ClassCode owner, MethodVisitor code, int parameters) {
    this.owner = owner;
    this.code = code;
    locals = 1 + parameters;
  }

  static Access accessTo(Layout layout) {
    var owner = new ClassCode(Access.class);
    MethodVisitor get = owner.method("get", "([[J[[Ljava/lang/Object;I)Ljava/lang/Object;");
    var rows = new RowCode(owner, get, 3);
    rows.build(layout, Object.class, rows.loadArrays(layout, 1, 2, 3));
    get.visitInsn(ARETURN);
    get.visitMaxs(0, 0);

    MethodVisitor set = owner.method("set", "([[J[[Ljava/lang/Object;ILjava/lang/Object;)J");
    rows = new RowCode(owner, set, 4);
    var misfit = new Label();
    set.visitInsn(LCONST_0);
    int weight = rows.save(long.class);
    rows.store(layout, 4, rows.loadArrays(layout, 1, 2, 3), weight, misfit);
    set.visitVarInsn(LLOAD, weight);
    set.visitInsn(LRETURN);
    set.visitLabel(misfit);
    set.visitLdcInsn((long) Access.MISFIT);
    set.visitInsn(LRETURN);
    set.visitMaxs(0, 0);
    return (Access) owner.instantiate();
  }

  /** Pops into a new local variable, and returns that. */
  int save(Class<?> type) {
    code.visitVarInsn(Type.getType(type).getOpcode(ISTORE), locals);
    locals += 2;
    return locals - 2;
  }

  /** Gives each array a local variable, from those that hold the arrays of arrays. */
  Place loadArrays(Layout layout, int bits, int objects, int row) {
    var place = new Place(locals, locals + layout.bits, row);
    for (int i = 0; i < layout.bits + layout.objects; i++) {
      code.visitVarInsn(ALOAD, i < layout.bits ? bits : objects);
      code.visitIntInsn(SIPUSH, i < layout.bits ? i : i - layout.bits);
      code.visitInsn(AALOAD);
      code.visitVarInsn(ASTORE, locals++);
    }
    return place;
  }

  /** Pushes a row's value, as a primitive if that is what is {@code wanted}. */
  void build(Layout node, Class<?> wanted, Place at) {
    switch (node.kind) {
      case EMPTY, NULL, UNUSED -> {
        if (wanted.isPrimitive()) {
          code.visitLdcInsn(Layout.POISON);
          fromBits(wanted);
        } else {
          code.visitInsn(ACONST_NULL);
        }
      }
      case NUMBER -> {
        element(at.bits, at);
        code.visitInsn(LALOAD);
        fromBits(node.type);
        if (!wanted.isPrimitive()) {
          call(boxOf(node.type), "valueOf", node.type);
          code.visitTypeInsn(CHECKCAST, "java/lang/Object");
        }
      }
      case PACKED -> {
        element(at.bits, at);
        code.visitInsn(LALOAD);
        call(Packing.class, "to" + node.type.getSimpleName(), long.class);
        code.visitTypeInsn(CHECKCAST, "java/lang/Object");
      }
      case VALUE, OBJECT, CODED -> {
        if (node.kind == Kind.CODED) {
          code.visitVarInsn(ALOAD, at.objects);
          element(at.bits, at);
          code.visitInsn(LALOAD);
          code.visitInsn(L2I);
        } else {
          element(at.objects, at);
        }
        code.visitInsn(AALOAD);
        if (wanted.isPrimitive()) {
          unbox(wanted);
        }
      }
      case NULLABLE, OPTIONAL -> {
        var absent = new Label();
        var done = new Label();
        jumpIfAbsent(at, absent);
        build(node.parts.get(0), Object.class, at.after(1, 0));
        code.visitJumpInsn(GOTO, done);
        code.visitLabel(absent);
        code.visitInsn(ACONST_NULL);
        code.visitLabel(done);
        if (node.kind == Kind.OPTIONAL) {
          call(Optional.class, "ofNullable", Object.class);
        }
      }
      case RECORD -> {
        PlainRecord record = requireNonNull(PlainRecord.of(node.type));
        MethodType type = pushHandle(record.constructor());
        for (int i = 0; i < node.parts.size(); i++) {
          Layout part = node.parts.get(i);
          build(part, type.parameterType(i), at);
          at = at.after(part.bits, part.objects);
        }
        invoke(type);
      }
    }
  }

  /**
   * Writes the object in a local variable to a row, and adds its strings' length to another. It
   * jumps to {@code misfit} if the layout cannot hold it.
   */
  void store(Layout node, int value, Place at, int weight, Label misfit) {
    var done = new Label();
    switch (node.kind) {
      case UNUSED -> {}
      case NULL -> jumpIf(IFNONNULL, value, misfit);
      case EMPTY, CODED -> code.visitJumpInsn(GOTO, misfit);
      case NUMBER -> {
        requireInstance(boxOf(node.type), value, misfit);
        element(at.bits, at);
        code.visitVarInsn(ALOAD, value);
        unbox(node.type);
        storeBits(node.type);
      }
      case PACKED -> {
        requireInstance(node.type, value, misfit);
        code.visitVarInsn(ALOAD, value);
        code.visitTypeInsn(CHECKCAST, Type.getInternalName(node.type));
        call(Packing.class, "pack", node.type);
        int packed = save(long.class);
        code.visitVarInsn(LLOAD, packed);
        code.visitLdcInsn(Packing.TOO_LARGE);
        code.visitInsn(LCMP);
        code.visitJumpInsn(IFEQ, misfit);
        element(at.bits, at);
        code.visitVarInsn(LLOAD, packed);
        code.visitInsn(LASTORE);
      }
      case VALUE, OBJECT -> {
        element(at.objects, at);
        code.visitVarInsn(ALOAD, value);
        code.visitInsn(AASTORE);
        if (node.kind == Kind.VALUE) {
          jumpIf(IFNULL, value, done);
          requireInstance(node.type, value, misfit);
        }
        if (node.type == String.class || node.type == BigDecimal.class) {
          code.visitVarInsn(ALOAD, value);
          call(Columns.class, "weighFlat", Object.class);
          addTo(weight);
        }
      }
      case NULLABLE, OPTIONAL -> {
        if (node.kind == Kind.OPTIONAL) {
          requireInstance(Optional.class, value, misfit);
          code.visitVarInsn(ALOAD, value);
          code.visitTypeInsn(CHECKCAST, "java/util/Optional");
          code.visitInsn(ACONST_NULL);
          call(Optional.class, "orElse", Object.class);
          value = save(Object.class);
        }
        storePresence(LCONST_0, at);
        jumpIf(IFNULL, value, done);
        storePresence(LCONST_1, at);
        store(node.parts.get(0), value, at.after(1, 0), weight, misfit);
      }
      case RECORD -> {
        requireInstance(node.type, value, misfit);
        PlainRecord record = requireNonNull(PlainRecord.of(node.type));
        for (int i = 0; i < node.parts.size(); i++) {
          Layout part = node.parts.get(i);
          Field field = record.fields().get(i);
          if (part.kind == Kind.NUMBER && field.getType().isPrimitive()) {
            element(at.bits, at);
            pushField(field, value);
            storeBits(part.type);
          } else if (part.kind != Kind.UNUSED) {
            pushField(field, value);
            store(part, save(Object.class), at, weight, misfit);
          }
          at = at.after(part.bits, part.objects);
        }
      }
    }
    code.visitLabel(done);
  }

  /** Does what {@link #build} and then {@link #store} would, with no record in between. */
  void copy(Layout from, Place source, Layout to, Place target, int weight, Label misfit) {
    if (from.kind == Kind.RECORD && from.type == to.type) {
      for (int i = 0; i < from.parts.size(); i++) {
        Layout read = from.parts.get(i);
        Layout written = to.parts.get(i);
        Class<?> declared = requireNonNull(PlainRecord.of(from.type)).fields().get(i).getType();
        if (declared.isPrimitive() && written.kind == Kind.NUMBER) {
          element(target.bits, target);
          build(read, declared, source);
          storeBits(declared);
        } else if (written.kind != Kind.UNUSED) {
          copy(read, source, written, target, weight, misfit);
        }
        source = source.after(read.bits, read.objects);
        target = target.after(written.bits, written.objects);
      }
    } else if (from.kind == Kind.NULLABLE
        && to.kind == Kind.NULLABLE
        && from.parts.get(0).kind == to.parts.get(0).kind) {
      var absent = new Label();
      storePresence(LCONST_0, target);
      jumpIfAbsent(source, absent);
      storePresence(LCONST_1, target);
      copy(
          from.parts.get(0),
          source.after(1, 0),
          to.parts.get(0),
          target.after(1, 0),
          weight,
          misfit);
      code.visitLabel(absent);
    } else if ((from.kind == Kind.NUMBER || from.kind == Kind.PACKED) && from.equals(to)) {
      element(target.bits, target);
      element(source.bits, source);
      code.visitInsn(LALOAD);
      code.visitInsn(LASTORE);
    } else {
      build(from, Object.class, source);
      store(to, save(Object.class), target, weight, misfit);
    }
  }

  /** Pops a long, and adds it to a local variable. */
  void addTo(int sum) {
    code.visitVarInsn(LLOAD, sum);
    code.visitInsn(LADD);
    code.visitVarInsn(LSTORE, sum);
  }

  void jumpIf(int condition, int object, Label target) {
    code.visitVarInsn(ALOAD, object);
    code.visitJumpInsn(condition, target);
  }

  void call(Class<?> type, String name, Class<?>... parameters) {
    Method method;
    try {
      method = type.getDeclaredMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("Cannot find " + name, e);
    }
    int opcode = type.isInterface() ? INVOKEINTERFACE : INVOKEVIRTUAL;
    code.visitMethodInsn(
        Modifier.isStatic(method.getModifiers()) ? INVOKESTATIC : opcode,
        Type.getInternalName(type),
        name,
        Type.getMethodDescriptor(method),
        type.isInterface());
  }

  /** Of exactly that class, but for an enum's constants. */
  private void requireInstance(Class<?> type, int value, Label misfit) {
    owner.push(code, type);
    code.visitVarInsn(ALOAD, value);
    call(Class.class, "isInstance", Object.class);
    code.visitJumpInsn(IFEQ, misfit);
    if (!type.isEnum() && !Modifier.isFinal(type.getModifiers())) {
      owner.push(code, type);
      code.visitVarInsn(ALOAD, value);
      call(Object.class, "getClass");
      code.visitJumpInsn(IF_ACMPNE, misfit);
    }
  }

  private void pushField(Field field, int record) {
    MethodType type = pushHandle(field);
    code.visitVarInsn(ALOAD, record);
    invoke(type);
  }

  private MethodType pushHandle(Member member) {
    try {
      MethodHandle handle =
          member instanceof Field field
              ? MethodHandles.lookup().unreflectGetter(field)
              : MethodHandles.lookup().unreflectConstructor((Constructor<?>) member).asFixedArity();
      MethodType erased = handle.type().erase();
      owner.push(code, handle.asType(erased));
      return erased;
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot use " + member, e);
    }
  }

  private void invoke(MethodType type) {
    code.visitMethodInsn(
        INVOKEVIRTUAL,
        "java/lang/invoke/MethodHandle",
        "invokeExact",
        type.toMethodDescriptorString(),
        false);
  }

  private void element(int array, Place at) {
    code.visitVarInsn(ALOAD, array);
    code.visitVarInsn(ILOAD, at.row);
  }

  private void jumpIfAbsent(Place at, Label absent) {
    element(at.bits, at);
    code.visitInsn(LALOAD);
    code.visitInsn(L2I);
    code.visitJumpInsn(IFEQ, absent);
  }

  private void storePresence(int constant, Place at) {
    element(at.bits, at);
    code.visitInsn(constant);
    code.visitInsn(LASTORE);
  }

  private void unbox(Class<?> primitive) {
    code.visitTypeInsn(CHECKCAST, Type.getInternalName(boxOf(primitive)));
    call(boxOf(primitive), primitive.getName() + "Value");
  }

  private void fromBits(Class<?> primitive) {
    if (primitive != long.class && primitive != double.class) {
      code.visitInsn(L2I);
    }
    switch (primitive.getName()) {
      case "double" -> call(Double.class, "longBitsToDouble", long.class);
      case "float" -> call(Float.class, "intBitsToFloat", int.class);
      case "short" -> code.visitInsn(I2S);
      case "byte" -> code.visitInsn(I2B);
      case "char" -> code.visitInsn(I2C);
      case "boolean" -> {
        code.visitInsn(ICONST_1);
        code.visitInsn(IAND);
      }
      default -> {}
    }
  }

  private void storeBits(Class<?> primitive) {
    if (primitive == double.class) {
      call(Double.class, "doubleToRawLongBits", double.class);
    } else if (primitive != long.class) {
      if (primitive == float.class) {
        call(Float.class, "floatToRawIntBits", float.class);
      }
      code.visitInsn(I2L);
    }
    code.visitInsn(LASTORE);
  }

  private static Class<?> boxOf(Class<?> primitive) {
    return MethodType.methodType(primitive).wrap().returnType();
  }
}
