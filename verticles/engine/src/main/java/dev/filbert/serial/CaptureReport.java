package dev.filbert.serial;

import dev.filbert.Dataset;
import dev.filbert.Run;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Explains how a function reaches something that cannot be serialised. */
final class CaptureReport {
  /** How the search came to an object: from {@code holder}, by {@code link}. */
  private record Step(Object holder, String link) {}

  private static final int MAX_SEARCHED = 100_000;

  private CaptureReport() {}

  static String describe(String subject, Object root, Object culprit) {
    String remedy;
    if (culprit instanceof Dataset || culprit instanceof Run) {
      remedy =
          (culprit instanceof Run ? "A run" : "A dataset")
              + " cannot be used inside a task. Join the datasets, or collect one and broadcast"
              + " it.";
    } else {
      remedy =
          "Copy what the function needs into a local variable, or open a client with"
              + " Run.resource.";
    }
    return "Cannot send "
        + subject
        + " to the executors.\nIt "
        + pathTo(culprit, root)
        + "is not serializable.\n"
        + remedy;
  }

  /** The same for an element, whose classes need not be serializable. */
  static String describeElement(Object root, Object culprit, String message) {
    return root == culprit
        ? message
        : message + "\nThe " + nameOf(root) + " " + pathTo(culprit, root) + "cannot travel.";
  }

  static String withArticle(Object value) {
    return (value.getClass().isHidden() ? "" : "a ") + nameOf(value);
  }

  private static String pathTo(Object culprit, Object root) {
    var steps = new IdentityHashMap<Object, Step>();
    Queue<Object> frontier = new ArrayDeque<>(List.of(root));
    while (!frontier.isEmpty() && !steps.containsKey(culprit)) {
      Object holder = frontier.remove();
      forEachLink(
          holder,
          (link, held) -> {
            if (held != null
                && steps.size() < MAX_SEARCHED
                && held != root
                && steps.putIfAbsent(held, new Step(holder, link)) == null) {
              frontier.add(held);
            }
          });
    }
    if (!steps.containsKey(culprit)) {
      return "reaches " + withArticle(culprit) + ", which ";
    }
    String path = "";
    for (Object at = culprit; steps.containsKey(at); ) {
      Step step = steps.get(at);
      path = step.link + " (" + nameOf(at) + "), which " + path;
      at = step.holder;
    }
    return path;
  }

  private static void forEachLink(Object holder, BiConsumer<String, @Nullable Object> visit) {
    if (holder instanceof Object[] array) {
      Arrays.asList(array).forEach(element -> visit.accept("holds an element", element));
    } else if (holder instanceof Collection<?> values && !Shape.isOpen(holder.getClass())) {
      values.forEach(element -> visit.accept("holds an element", element));
    } else if (holder instanceof Map<?, ?> map && !Shape.isOpen(holder.getClass())) {
      map.keySet().forEach(key -> visit.accept("holds a key", key));
      map.values().forEach(value -> visit.accept("holds a value", value));
    } else if (holder instanceof Optional<?> optional) {
      visit.accept("holds a value", optional.orElse(null));
    } else {
      for (Class<?> type = holder.getClass();
          type != null && Shape.isOpen(type);
          type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
            visit.accept(linkOf(field), read(field, holder));
          }
        }
      }
    }
  }

  private static String linkOf(Field field) {
    Class<?> owner = field.getDeclaringClass();
    if (field.getName().startsWith("this$")
        || (owner.isHidden()
            && owner.getName().startsWith(field.getType().getName() + "$$Lambda"))) {
      return "captures " + field.getType().getSimpleName() + ".this";
    }
    return owner.isHidden() || field.isSynthetic()
        ? "captures a variable"
        : "has the field '" + field.getName() + "'";
  }

  private static @Nullable Object read(Field field, Object holder) {
    field.setAccessible(true);
    return Fields.get(field, holder);
  }

  private static String nameOf(Object value) {
    Class<?> type = value.getClass();
    if (value instanceof Dataset || value instanceof Run) {
      return (value instanceof Run ? Run.class : Dataset.class).getName();
    }
    return type.isHidden() ? "a " + type.getInterfaces()[0].getName() + " lambda" : type.getName();
  }
}
