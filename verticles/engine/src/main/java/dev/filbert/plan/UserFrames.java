package dev.filbert.plan;

import dev.filbert.code.CodeLoader;
import dev.filbert.code.VersionConflict;
import dev.filbert.serial.CodecException;
import dev.filbert.serial.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tells the user's stack frames from those of Filbert and of what it runs on. */
public final class UserFrames {
  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE), 8);

  /** Whether a class that calls the API does so for itself. The engine and its formats do not. */
  private static final ClassValue<Boolean> CALLERS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          String name = type.getName();
          boolean ours =
              name.startsWith("dev.filbert.") && !name.startsWith("dev.filbert.formats.");
          return ours ? !Shape.isEngines(type) : isUsers(name);
        }
      };

  /** Bounded by the number of classes in Filbert's packages. */
  private static final Map<String, Boolean> FILBERTS = new ConcurrentHashMap<>();

  private UserFrames() {}

  /** Whether the class is one that a run could ship a version of, and not the platform's. */
  public static boolean isUsers(String className) {
    if (CodeLoader.isShared(className.replace('.', '/'))) {
      return className.startsWith("dev.filbert.")
          && !FILBERTS.computeIfAbsent(className, UserFrames::liesWithItsPackage);
    }
    return !className.startsWith("jdk.")
        && !className.startsWith("sun.")
        && !className.startsWith("com.sun.");
  }

  /** Code from elsewhere may borrow one of Filbert's packages, but not its {@code package-info}. */
  private static boolean liesWithItsPackage(String className) {
    Class<?> type = find(className);
    Class<?> info = type == null ? null : find(type.getPackageName() + ".package-info");
    return type == null
        || (info != null && info.getProtectionDomain() == type.getProtectionDomain());
  }

  private static @Nullable Class<?> find(String className) {
    try {
      return Class.forName(className, false, UserFrames.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }

  /** Where the user's code made the current call, as in {@code Orders.java:41}. */
  public static String caller() {
    return WALKER.walk(
        frames -> {
          for (Iterator<StackWalker.StackFrame> each = frames.iterator(); each.hasNext(); ) {
            StackWalker.StackFrame frame = each.next();
            if (CALLERS.get(frame.getDeclaringClass())) {
              return frame.getFileName() + ":" + frame.getLineNumber();
            }
          }
          return "an unknown line";
        });
  }

  /** Whether one of Filbert's file formats worded this, so that its class would add nothing. */
  public static boolean isAboutFile(Throwable thrown) {
    if (thrown instanceof UncheckedIOException
        && thrown.getCause() instanceof IOException cause
        && Objects.equals(thrown.getMessage(), cause.getMessage())
        && isAboutFile(cause)) {
      return true;
    }
    StackTraceElement[] frames = thrown.getStackTrace();
    boolean aboutIo = thrown instanceof IOException || thrown instanceof UncheckedIOException;
    String origin =
        aboutIo && frames.length > 0 ? frames[0].getClassName() : thrown.getClass().getName();
    return thrown.getMessage() != null
        && (origin.startsWith("dev.filbert.io.") || origin.startsWith("dev.filbert.formats."));
  }

  /** The exception, and the user's line that is nearest to where it was thrown. */
  public static String summarize(Throwable thrown) {
    String text =
        thrown instanceof PermanentFailure
                || thrown instanceof VersionConflict
                || thrown instanceof CodecException
                || isAboutFile(thrown)
            ? thrown.getMessage()
            : thrown.toString();
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().equals("dev.filbert.executor.TaskThreads")) {
        break;
      } else if (isUsers(frame.getClassName()) && frame.getFileName() != null) {
        return text + " (at " + frame.getFileName() + ":" + frame.getLineNumber() + ")";
      }
    }
    return String.valueOf(text);
  }
}
