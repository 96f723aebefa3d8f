package dev.filbert.bytecode;

import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/**
 * A lambda or a method reference, whose {@code method} passes what it captured, and then its own
 * arguments, to {@code target}.
 *
 * @param type the types to which it converts its arguments and its result
 */
record Lambda<T>(Invocation method, MethodType type, Invocation target, List<T> captured) {
  /** Null unless this instruction makes a lambda. */
  static <T> @Nullable Lambda<T> of(InvokeDynamicInsnNode made, Class<?> host, List<T> captured) {
    if (!made.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
      return null;
    }
    Handle body = (Handle) made.bsmArgs[1];
    Class<?> implemented = Types.of(Type.getReturnType(made.desc), host);
    return new Lambda<>(
        Invocation.virtual(implemented, made.name, made.bsmArgs[0].toString()),
        MethodType.fromMethodDescriptorString(made.bsmArgs[2].toString(), host.getClassLoader()),
        Invocation.of(
            body.getTag(), Types.named(body.getOwner(), host), body.getName(), body.getDesc()),
        captured);
  }

  /** Null unless the object is a lambda that can describe itself. */
  static @Nullable Lambda<Known> of(Object function) {
    Class<?> host = function.getClass();
    SerializedLambda form;
    try {
      if (!host.isHidden() || !(function instanceof Serializable)) {
        return null;
      }
      Method describe = host.getDeclaredMethod("writeReplace");
      if (!describe.trySetAccessible()) {
        return null;
      }
      form = (SerializedLambda) describe.invoke(function);
    } catch (ReflectiveOperationException e) {
      return null;
    }
    List<Known> captured = new ArrayList<>();
    for (int i = 0; i < form.getCapturedArgCount(); i++) {
      captured.add(new Known(form.getCapturedArg(i)));
    }
    return new Lambda<>(
        Invocation.virtual(
            Types.named(form.getFunctionalInterfaceClass(), host),
            form.getFunctionalInterfaceMethodName(),
            form.getFunctionalInterfaceMethodSignature()),
        MethodType.fromMethodDescriptorString(
            form.getInstantiatedMethodType(), host.getClassLoader()),
        Invocation.of(
            form.getImplMethodKind(),
            Types.named(form.getImplClass(), host),
            form.getImplMethodName(),
            form.getImplMethodSignature()),
        captured);
  }

  /** Whether the call reaches the target, and not some default method. */
  boolean answers(Invocation call) {
    return call.name().equals(method.name()) && call.descriptor().equals(method.descriptor());
  }
}
