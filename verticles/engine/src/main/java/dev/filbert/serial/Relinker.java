package dev.filbert.serial;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Links one class's method references as the JVM does, for those that its deserialiser gets wrong.
 * The result is a true lambda, which the JIT inlines and the optimiser reads.
 */
final class Relinker {
  private static final ClassValue<Relinker> RELINKERS =
      new ClassValue<>() {
        @Override
        protected Relinker computeValue(Class<?> owner) {
          return new Relinker(owner);
        }
      };

  private final Class<?> owner;

  /** At most one for each method reference in the class. */
  private final Map<String, MethodHandle> factories = new HashMap<>();

  private MethodHandles.@Nullable Lookup lookup;

  private Relinker(Class<?> owner) {
    this.owner = owner;
  }

  static Object link(Class<?> owner, SerializedLambda lambda, Object[] captured)
      throws ReflectiveOperationException {
    try {
      return RELINKERS.get(owner).factoryOf(lambda).invokeWithArguments(captured);
    } catch (ReflectiveOperationException | RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new ReflectiveOperationException(e);
    }
  }

  private synchronized MethodHandle factoryOf(SerializedLambda lambda) throws Exception {
    String key = lambda.toString();
    MethodHandle factory = factories.get(key);
    if (factory == null) {
      MethodHandles.Lookup caller = lookup == null ? ownLookup() : lookup;
      lookup = caller;
      Class<?> target = load(lambda.getImplClass());
      String name = lambda.getImplMethodName();
      MethodType type = typeOf(lambda.getImplMethodSignature());
      MethodHandle method =
          switch (lambda.getImplMethodKind()) {
            case MethodHandleInfo.REF_invokeStatic -> caller.findStatic(target, name, type);
            case MethodHandleInfo.REF_newInvokeSpecial -> caller.findConstructor(target, type);
            default -> caller.findVirtual(target, name, type);
          };
      factory =
          LambdaMetafactory.altMetafactory(
                  caller,
                  lambda.getFunctionalInterfaceMethodName(),
                  MethodType.methodType(
                      load(lambda.getFunctionalInterfaceClass()),
                      method.type().parameterList().subList(0, lambda.getCapturedArgCount())),
                  typeOf(lambda.getFunctionalInterfaceMethodSignature()),
                  method,
                  typeOf(lambda.getInstantiatedMethodType()),
                  LambdaMetafactory.FLAG_SERIALIZABLE)
              .getTarget();
      factories.put(key, factory);
    }
    return factory;
  }

  /** Only code of the owner's module may link for it, so a class is put there to ask. */
  private MethodHandles.Lookup ownLookup() throws ReflectiveOperationException {
    String descriptor =
        MethodType.methodType(MethodHandles.Lookup.class).toMethodDescriptorString();
    var writer = new ClassWriter(0);
    String name = owner.getName().replace('.', '/') + "$Relinker" + System.identityHashCode(this);
    writer.visit(Opcodes.V17, Opcodes.ACC_SYNTHETIC, name, null, "java/lang/Object", null);
    MethodVisitor code = writer.visitMethod(Opcodes.ACC_STATIC, "lookup", descriptor, null, null);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, "java/lang/invoke/MethodHandles", "lookup", descriptor, false);
    code.visitInsn(Opcodes.ARETURN);
    code.visitMaxs(1, 0);
    Class<?> neighbour =
        MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
            .defineClass(writer.toByteArray());
    return MethodHandles.privateLookupIn(
        owner, (MethodHandles.Lookup) Lambdas.call(neighbour.getDeclaredMethod("lookup"), null));
  }

  private MethodType typeOf(String descriptor) {
    return MethodType.fromMethodDescriptorString(descriptor, owner.getClassLoader());
  }

  private Class<?> load(String internalName) throws ClassNotFoundException {
    return Lambdas.load(internalName, owner.getClassLoader());
  }
}
