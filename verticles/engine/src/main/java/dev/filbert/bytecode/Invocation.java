package dev.filbert.bytecode;

import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;

import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/** A method as its caller names it. Any receiver counts as its first argument. */
record Invocation(int opcode, Class<?> owner, String name, String descriptor) {
  static Invocation of(MethodInsnNode call, Class<?> caller) {
    return new Invocation(call.getOpcode(), Types.named(call.owner, caller), call.name, call.desc);
  }

  /** The call that a method handle of this kind makes. */
  static Invocation of(int kind, Class<?> owner, String name, String descriptor) {
    int opcode =
        switch (kind) {
          case MethodHandleInfo.REF_invokeStatic -> INVOKESTATIC;
          case MethodHandleInfo.REF_invokeSpecial, MethodHandleInfo.REF_newInvokeSpecial ->
              INVOKESPECIAL;
          default -> INVOKEVIRTUAL;
        };
    return new Invocation(opcode, owner, name, descriptor);
  }

  static Invocation virtual(Class<?> owner, String name, String descriptor) {
    return new Invocation(INVOKEVIRTUAL, owner, name, descriptor);
  }

  /** The call of a functional interface's one method. */
  static Invocation ofFunction(Class<?> type) {
    for (Method method : type.getMethods()) {
      if (Modifier.isAbstract(method.getModifiers()) && !method.getName().equals("equals")) {
        return virtual(type, method.getName(), Type.getMethodDescriptor(method));
      }
    }
    throw new IllegalArgumentException(type + " is not a function");
  }

  boolean isStatic() {
    return opcode == INVOKESTATIC;
  }

  boolean isConstructor() {
    return name.equals("<init>");
  }

  /** Whether the receiver's class chooses the method. */
  boolean isDispatched() {
    if (opcode != INVOKEVIRTUAL && opcode != INVOKEINTERFACE) {
      return false;
    }
    Code named = Code.of(owner, this);
    return named == null || !named.is(ACC_PRIVATE);
  }

  /** Its result and parameters, with any receiver first. */
  MethodType type() {
    MethodType type = MethodType.fromMethodDescriptorString(descriptor, owner.getClassLoader());
    return isStatic() ? type : type.insertParameterTypes(0, owner);
  }

  @Override
  public String toString() {
    return isConstructor() ? "new " + Types.nameOf(owner) : Types.nameOf(owner) + "." + name;
  }
}
