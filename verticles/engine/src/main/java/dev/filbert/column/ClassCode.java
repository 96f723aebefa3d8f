package dev.filbert.column;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A hidden class in the making. It reaches the user's classes only through constants, which the JIT
 * sees through, so it needs no access to them or their loader.
 */
final class ClassCode implements Opcodes {
  private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
  private final List<Object> constants = new ArrayList<>();
  private final String name;

  ClassCode(Class<?> implemented) {
    name = "dev/filbert/column/Generated" + implemented.getSimpleName();
    writer.visit(
        V17,
        ACC_FINAL,
        name,
        null,
        "java/lang/Object",
        new String[] {Type.getInternalName(implemented)});
    MethodVisitor code = method("<init>", "()V");
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
  }

  MethodVisitor method(String method, String descriptor) {
    return writer.visitMethod(ACC_PUBLIC, method, descriptor, null, null);
  }

  /** Pushes a class or a method handle. */
  void push(MethodVisitor code, Object constant) {
    if (!constants.contains(constant)) {
      constants.add(constant);
    }
    code.visitFieldInsn(
        GETSTATIC, name, "c" + constants.indexOf(constant), typeOf(constant).getDescriptor());
  }

  Object instantiate() {
    MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
    String handles = "java/lang/invoke/MethodHandles";
    for (int i = 0; i < constants.size(); i++) {
      Type type = typeOf(constants.get(i));
      writer.visitField(ACC_STATIC | ACC_FINAL, "c" + i, type.getDescriptor(), null, null);
      code.visitMethodInsn(INVOKESTATIC, handles, "lookup", "()L" + handles + "$Lookup;", false);
      code.visitLdcInsn("_");
      code.visitLdcInsn(type);
      code.visitLdcInsn(i);
      code.visitMethodInsn(
          INVOKESTATIC,
          handles,
          "classDataAt",
          "(L" + handles + "$Lookup;Ljava/lang/String;Ljava/lang/Class;I)Ljava/lang/Object;",
          false);
      code.visitTypeInsn(CHECKCAST, type.getInternalName());
      code.visitFieldInsn(PUTSTATIC, name, "c" + i, type.getDescriptor());
    }
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    try {
      return MethodHandles.lookup()
          .defineHiddenClassWithClassData(writer.toByteArray(), constants, true)
          .lookupClass()
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot generate " + name, e);
    }
  }

  private static Type typeOf(Object constant) {
    return Type.getType(constant instanceof MethodHandle ? MethodHandle.class : Class.class);
  }
}
