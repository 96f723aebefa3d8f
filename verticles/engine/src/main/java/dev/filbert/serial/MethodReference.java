package dev.filbert.serial;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A serialised method reference. When one class refers to the same method at two types, the
 * compiler's deserialiser gives the first for both (JDK-8208752), so what it gives is checked.
 *
 * @param description the fields of a {@link SerializedLambda}, in its constructor's order
 */
record MethodReference(String capturingClass, int kind, String[] description, Object[] captured)
    implements Serializable {

  static MethodReference of(SerializedLambda lambda) {
    Object[] captured = new Object[lambda.getCapturedArgCount()];
    Arrays.setAll(captured, lambda::getCapturedArg);
    String[] description = {
      lambda.getFunctionalInterfaceClass(),
      lambda.getFunctionalInterfaceMethodName(),
      lambda.getFunctionalInterfaceMethodSignature(),
      lambda.getImplClass(),
      lambda.getImplMethodName(),
      lambda.getImplMethodSignature(),
      lambda.getInstantiatedMethodType()
    };
    return new MethodReference(
        lambda.getCapturingClass(), lambda.getImplMethodKind(), description, captured);
  }

  Object link(ClassLoader loader) throws IOException {
    try {
      Class<?> owner = load(capturingClass, loader);
      String[] d = description;
      var wanted =
          new SerializedLambda(owner, d[0], d[1], d[2], kind, d[3], d[4], d[5], d[6], captured);
      Object compiled =
          call(
              owner.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class), null, wanted);
      var got =
          (SerializedLambda) call(compiled.getClass().getDeclaredMethod("writeReplace"), compiled);
      return got.getInstantiatedMethodType().equals(wanted.getInstantiatedMethodType())
          ? compiled
          : rebuild(owner, wanted);
    } catch (ClassNotFoundException e) {
      throw ObjectStreams.missingClass(String.valueOf(e.getMessage()), e);
    } catch (java.lang.reflect.InaccessibleObjectException e) {
      throw new CodecException("Open the package of " + capturingClass + " to Filbert", e);
    } catch (ReflectiveOperationException e) {
      throw new InvalidObjectException(
          "Cannot rebuild a method reference of " + capturingClass + ": " + e);
    }
  }

  private Object rebuild(Class<?> owner, SerializedLambda lambda)
      throws ReflectiveOperationException {
    ClassLoader loader = owner.getClassLoader();
    var lookup = MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
    Class<?> target = load(lambda.getImplClass(), loader);
    String name = lambda.getImplMethodName();
    MethodType type =
        MethodType.fromMethodDescriptorString(lambda.getImplMethodSignature(), loader);
    MethodHandle method =
        switch (kind) {
          case MethodHandleInfo.REF_invokeStatic -> lookup.findStatic(target, name, type);
          case MethodHandleInfo.REF_newInvokeSpecial -> lookup.findConstructor(target, type);
          default -> lookup.findVirtual(target, name, type);
        };
    MethodHandle bound =
        MethodHandles.insertArguments(method.asFixedArity(), 0, captured)
            .asType(
                MethodType.fromMethodDescriptorString(lambda.getInstantiatedMethodType(), loader));
    int arity = bound.type().parameterCount();
    MethodHandle spread = bound.asType(bound.type().generic()).asSpreader(Object[].class, arity);
    InvocationHandler handler =
        (proxy, called, arguments) -> {
          if (called.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, called, arguments);
          }
          return called.getDeclaringClass() == Object.class
              ? called.invoke(this, arguments)
              : (Object) spread.invokeExact(arguments);
        };
    Class<?>[] interfaces = {load(lambda.getFunctionalInterfaceClass(), loader)};
    return Proxy.newProxyInstance(loader, interfaces, handler);
  }

  private static Object call(Method method, @Nullable Object receiver, Object... arguments)
      throws ReflectiveOperationException {
    method.setAccessible(true);
    return method.invoke(receiver, arguments);
  }

  private static Class<?> load(String internalName, ClassLoader loader)
      throws ClassNotFoundException {
    return Class.forName(internalName.replace('/', '.'), false, loader);
  }
}
