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
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells the user's stack frames from those of Filbert, of what it runs on, and of libraries. A jar
 * or class path may hold both libraries and the user's code, so they are told apart by package: the
 * user's are those of an owner, such as {@code com.acme}, whose code uses Filbert.
 */
public final class UserFrames {
  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE), 8);

  /** The start of a package's name, with one more part under a domain that many share. */
  private static final Pattern OWNER =
      Pattern.compile(
          "((\\w+\\.(github|apache|eclipse|google|co|com|org|ac)|\\w{2,3})\\.)?\\w+\\.");

  private static final int MAX_OWNERS = 10_000;

  /** Those whose code has called the API in this process. */
  private static final Set<String> OWNERS = ConcurrentHashMap.newKeySet();

  /** Whether a class that calls the API does so for itself. The engine and its formats do not. */
  private static final ClassValue<Boolean> CALLERS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          String name = type.getName();
          boolean ours =
              name.startsWith("dev.filbert.") && !name.startsWith("dev.filbert.formats.");
          boolean isCaller = ours ? !Shape.isEngines(type) : isShippable(name);
          if (isCaller && OWNERS.size() < MAX_OWNERS) {
            OWNERS.add(ownerOf(name));
          }
          return isCaller;
        }
      };

  /** Bounded by the number of classes in Filbert's packages. */
  private static final Map<String, Boolean> FILBERTS = new ConcurrentHashMap<>();

  private UserFrames() {}

  /** Tells which frames of this stack are the user's own. */
  public static Predicate<StackTraceElement> usersIn(StackTraceElement[] stack) {
    String entered = ownerEntered(stack);
    return frame -> {
      String owner = ownerOf(frame.getClassName());
      return (owner.equals(entered) || OWNERS.contains(owner)) && isShippable(frame.getClassName());
    };
  }

  /**
   * The owner of the program or lambda that Filbert called, which may not have called the API here.
   * Any other method may be a library's, given by reference.
   */
  private static @Nullable String ownerEntered(StackTraceElement[] stack) {
    boolean inProgram = false;
    boolean inFilbert = false;
    for (int i = stack.length - 1; i >= 0; i--) {
      String type = stack[i].getClassName();
      if (inFilbert && isShippable(type)) {
        return inProgram || stack[i].getMethodName().startsWith("lambda$") ? ownerOf(type) : null;
      }
      inFilbert |= type.startsWith("dev.filbert.");
      inProgram |= type.startsWith("dev.filbert.host.");
    }
    return null;
  }

  private static String ownerOf(String className) {
    Matcher owner = OWNER.matcher(className);
    return owner.lookingAt() ? owner.group() : "";
  }

  /** Whether the class is one that a run could ship a version of, and not the platform's. */
  private static boolean isShippable(String className) {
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
    StackTraceElement[] stack = thrown.getStackTrace();
    Predicate<StackTraceElement> isUsers = usersIn(stack);
    for (StackTraceElement frame : stack) {
      if (frame.getClassName().equals("dev.filbert.executor.TaskThreads")) {
        break;
      } else if (isUsers.test(frame) && frame.getFileName() != null) {
        return text + " (at " + frame.getFileName() + ":" + frame.getLineNumber() + ")";
      }
    }
    return String.valueOf(text);
  }
}
