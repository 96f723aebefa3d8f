package dev.filbert.column;

import dev.filbert.Pair;
import dev.filbert.key.Keys;
import dev.filbert.serial.PlainConstructors;
import dev.filbert.serial.Shape;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record class whose constructor and {@code equals} are the implicit ones. */
record PlainRecord(Constructor<?> constructor, List<Field> fields, List<Part> parts) {
  /** A method handle takes a few arguments fewer than a constructor does. */
  private static final int MAX_SLOTS = 250;

  private static final ClassValue<Optional<PlainRecord>> RECORDS =
      new ClassValue<>() {
        @Override
        protected Optional<PlainRecord> computeValue(Class<?> type) {
          try {
            return Shape.of(type).isRecord() ? inspect(type) : Optional.empty();
          } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot inspect " + type.getName(), e);
          }
        }
      };

  static @Nullable PlainRecord of(Class<?> type) {
    return RECORDS.get(type).orElse(null);
  }

  private static Optional<PlainRecord> inspect(Class<?> type) throws ReflectiveOperationException {
    List<Field> fields = new ArrayList<>();
    List<Part> parts = new ArrayList<>();
    List<Class<?>> types = new ArrayList<>();
    int slots = 0;
    for (RecordComponent component : type.getRecordComponents()) {
      Field field = type.getDeclaredField(component.getName());
      field.setAccessible(true);
      fields.add(field);
      parts.add(Part.of(type, field.getName()));
      types.add(field.getType());
      slots += field.getType() == long.class || field.getType() == double.class ? 2 : 1;
    }
    Constructor<?> constructor = type.getDeclaredConstructor(types.toArray(new Class<?>[0]));
    constructor.setAccessible(true);
    return type == Pair.class
            || (slots <= MAX_SLOTS
                // Seen as an iterable, it shows none of the components that it reads.
                && !Iterable.class.isAssignableFrom(type)
                && PlainConstructors.include(constructor)
                && Keys.comparesComponents(type))
        ? Optional.of(new PlainRecord(constructor, fields, parts))
        : Optional.empty();
  }

  Object get(Object record, int component) {
    try {
      return fields.get(component).get(record);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot read " + fields.get(component), e);
    }
  }

  Object construct(@Nullable Object[] components) {
    try {
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot call " + constructor, e);
    }
  }
}
