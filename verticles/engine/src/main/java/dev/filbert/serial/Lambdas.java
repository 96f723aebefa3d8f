package dev.filbert.serial;

import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Serializable lambdas and method references. When one class refers to the same method at two
 * types, the compiler's deserialiser gives the first for both (JDK-8208752), so what it gives is
 * checked.
 */
final class Lambdas implements Form {
  static final Lambdas FORM = new Lambdas();

  private Lambdas() {}

  @Override
  public void write(Encoder out, Object value) {
    SerializedLambda lambda = value instanceof SerializedLambda given ? given : describe(value);
    out.putCount(Tag.FUNCTION, lambda.getImplMethodKind());
    out.writePart(lambda.getCapturingClass());
    out.writePart(lambda.getFunctionalInterfaceClass());
    out.writePart(lambda.getFunctionalInterfaceMethodName());
    out.writePart(lambda.getFunctionalInterfaceMethodSignature());
    out.writePart(lambda.getImplClass());
    out.writePart(lambda.getImplMethodName());
    out.writePart(lambda.getImplMethodSignature());
    out.writePart(lambda.getInstantiatedMethodType());
    out.putCount(lambda.getCapturedArgCount());
    for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
      out.writePart(lambda.getCapturedArg(i));
    }
  }

  @Override
  public Object read(Decoder in, int at) {
    int kind = in.getCount();
    String capturingClass = in.read();
    String[] d = (String[]) in.readInto(new String[7]);
    Object[] captured = in.readInto(new Object[in.getCount()]);
    try {
      Class<?> owner = load(capturingClass, in.loader());
      var wanted =
          new SerializedLambda(owner, d[0], d[1], d[2], kind, d[3], d[4], d[5], d[6], captured);
      Object compiled =
          call(
              owner.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class), null, wanted);
      return wanted.getImplMethodName().startsWith("lambda$")
              || describe(compiled)
                  .getInstantiatedMethodType()
                  .equals(wanted.getInstantiatedMethodType())
          ? compiled
          : Relinker.link(owner, wanted, captured);
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw CodecException.missingClass(String.valueOf(e.getMessage()), e);
    } catch (InaccessibleObjectException e) {
      throw new CodecException("Open the package of " + capturingClass + " to Filbert", e);
    } catch (ReflectiveOperationException e) {
      throw new CodecException(
          "Cannot rebuild a lambda of " + capturingClass.replace('/', '.'),
          e.getCause() == null ? e : e.getCause());
    }
  }

  private static SerializedLambda describe(Object lambda) {
    try {
      return (SerializedLambda) call(lambda.getClass().getDeclaredMethod("writeReplace"), lambda);
    } catch (ReflectiveOperationException e) {
      throw CodecException.notSerializable(lambda);
    }
  }

  static Object call(Method method, @Nullable Object receiver, Object... arguments)
      throws ReflectiveOperationException {
    method.setAccessible(true);
    return method.invoke(receiver, arguments);
  }

  static Class<?> load(String internalName, ClassLoader loader) throws ClassNotFoundException {
    return Class.forName(internalName.replace('/', '.'), false, loader);
  }
}
