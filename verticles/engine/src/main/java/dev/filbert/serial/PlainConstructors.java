package dev.filbert.serial;

import java.lang.reflect.Constructor;
import java.util.Arrays;

/**
 * Tells the canonical constructors that only store their parameters. It looks in the class file for
 * that very code, which no other method of a record can have, and so loads no bytecode library.
 */
public final class PlainConstructors {
  private static final int ANY = -1;
  private static final int ILOAD = 0x15;
  private static final int ILOAD_0 = 0x1A;
  private static final int ALOAD_0 = 0x2A;
  private static final int RETURN = 0xB1;
  private static final int PUTFIELD = 0xB5;
  private static final int INVOKESPECIAL = 0xB7;

  private PlainConstructors() {}

  public static boolean include(Constructor<?> canonical) {
    byte[] file = Shape.classFileOf(canonical.getDeclaringClass());
    return file != null && contains(file, plainCode(canonical.getParameterTypes()));
  }

  /** The code's length, {@code super()}, a store for each parameter, and {@code return}. */
  private static int[] plainCode(Class<?>[] parameters) {
    int[] code = new int[7 + 6 * parameters.length];
    int end = put(code, 2, ALOAD_0, INVOKESPECIAL, ANY, ANY);
    int slot = 1;
    for (Class<?> type : parameters) {
      // The load instructions come in this order.
      int kind =
          type == long.class
              ? 1
              : type == float.class ? 2 : type == double.class ? 3 : type.isPrimitive() ? 0 : 4;
      end =
          slot < 4
              ? put(code, end, ALOAD_0, ILOAD_0 + 4 * kind + slot, PUTFIELD, ANY, ANY)
              : put(code, end, ALOAD_0, ILOAD + kind, slot, PUTFIELD, ANY, ANY);
      slot += kind % 2 + 1;
    }
    end = put(code, end, RETURN);
    put(code, 0, (end - 2) >> 8, (end - 2) & 0xFF);
    return Arrays.copyOf(code, end);
  }

  private static int put(int[] code, int at, int... bytes) {
    System.arraycopy(bytes, 0, code, at, bytes.length);
    return at + bytes.length;
  }

  private static boolean contains(byte[] file, int[] code) {
    for (int at = 0; at + code.length <= file.length; at++) {
      int i = 0;
      while (i < code.length && (code[i] == ANY || code[i] == (file[at + i] & 0xFF))) {
        i++;
      }
      if (i == code.length) {
        return true;
      }
    }
    return false;
  }
}
