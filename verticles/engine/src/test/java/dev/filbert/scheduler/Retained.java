package dev.filbert.scheduler;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what a scheduler still refers to. */
final class Retained {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          if (type.getPackageName().equals(Scheduler.class.getPackageName())) {
            for (Field field : type.getDeclaredFields()) {
              if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
                field.setAccessible(true);
                fields.add(field);
              }
            }
          }
          return fields;
        }
      };

  private Retained() {}

  static List<Object> by(Scheduler scheduler) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Object> found = new ArrayList<>(List.of(scheduler));
    for (int i = 0; i < found.size(); i++) {
      for (Object next : references(found.get(i))) {
        if (next != null && seen.add(next)) {
          found.add(next);
        }
      }
    }
    return found;
  }

  private static Collection<?> references(Object object) {
    if (object instanceof Collection<?> collection) {
      return collection;
    } else if (object instanceof Map<?, ?> map) {
      return List.of(map.keySet(), map.values());
    } else if (object instanceof Object[] array) {
      return Arrays.asList(array);
    }
    List<Object> values = new ArrayList<>();
    for (Field field : FIELDS.get(object.getClass())) {
      try {
        values.add(field.get(object));
      } catch (IllegalAccessException e) {
        throw new LinkageError(e.getMessage(), e);
      }
    }
    return values;
  }
}
