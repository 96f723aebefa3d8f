package dev.filbert.bytecode;

import dev.filbert.serial.Shape;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** A method of a class outside the JDK. It is parsed once, and goes when its class goes. */
final class Code extends ClassVisitor {
  private static final ClassValue<ClassFile> FILES =
      new ClassValue<>() {
        @Override
        protected ClassFile computeValue(Class<?> type) {
          return new ClassFile(readerOf(type), new ConcurrentHashMap<>());
        }
      };

  private record ClassFile(@Nullable ClassReader reader, Map<String, Code> methods) {}

  final Class<?> owner;
  final MethodNode method;
  private String file;
  private boolean exists;

  private Code(Class<?> owner, @Nullable ClassReader reader, Invocation call) {
    super(Opcodes.ASM9);
    this.owner = owner;
    method = new MethodNode(0, call.name(), call.descriptor(), null, null);
    file = owner.getName();
    // A class that cannot be read may declare anything.
    exists = reader == null;
    if (reader != null) {
      reader.accept(this, ClassReader.SKIP_FRAMES);
    }
    if (canBeFollowed()) {
      // The list builds its index on first use, which must not be left to racing threads.
      method.instructions.get(0);
    }
  }

  /**
   * What the call runs in this class, or null if it is the JDK's or an interface leaves it open.
   */
  static @Nullable Code of(Class<?> type, Invocation call) {
    for (Class<?> at = type; at != null && !Shape.isPlatform(at); at = at.getSuperclass()) {
      ClassFile known = FILES.get(at);
      Class<?> owner = at;
      Code code =
          known.methods.computeIfAbsent(
              call.name() + call.descriptor(), key -> new Code(owner, known.reader, call));
      // A private method overrides nothing.
      if (code.exists && (at == call.owner() || !code.is(Opcodes.ACC_PRIVATE))) {
        return code.mayNotOverride(call) ? new Code(at, null, call) : code;
      }
    }
    if (!Shape.isPlatform(type)) {
      for (Method inherited : type.getMethods()) {
        if (inherited.isDefault()
            && inherited.getDeclaringClass() != type
            && inherited.getName().equals(call.name())
            && Type.getMethodDescriptor(inherited).equals(call.descriptor())) {
          return of(inherited.getDeclaringClass(), call);
        }
      }
    }
    return null;
  }

  /** Whether the call names a method that only another package can see. */
  private boolean mayNotOverride(Invocation call) {
    if (owner.isAssignableFrom(call.owner())) {
      return false;
    }
    Code named = of(call.owner(), call);
    return named != null
        && !named.is(Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)
        && !named.owner.getPackage().equals(owner.getPackage());
  }

  boolean canBeFollowed() {
    return method.instructions.size() > 0;
  }

  boolean is(int modifiers) {
    return (method.access & modifiers) != 0;
  }

  String lineOf(AbstractInsnNode instruction) {
    for (AbstractInsnNode at = instruction; at != null; at = at.getPrevious()) {
      if (at instanceof LineNumberNode line) {
        return file + ":" + line.line;
      }
    }
    return file;
  }

  @Override
  public void visitSource(@Nullable String source, @Nullable String debug) {
    file = source == null ? file : source;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    if (!name.equals(method.name) || !descriptor.equals(method.desc)) {
      return null;
    }
    exists = true;
    method.access = access;
    return method;
  }

  private static @Nullable ClassReader readerOf(Class<?> type) {
    byte[] bytes = Shape.classFileOf(type);
    try {
      return bytes == null ? null : new ClassReader(bytes);
    } catch (IllegalArgumentException unknownVersion) {
      return null;
    }
  }
}
