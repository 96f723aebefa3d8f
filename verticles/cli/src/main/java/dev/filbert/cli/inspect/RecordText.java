package dev.filbert.cli.inspect;

import dev.filbert.formats.Column;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.text.TextTable;
import io.vertx.core.json.JsonObject;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The declarations of a record named {@code Row}, and of the records within it. */
final class RecordText {
  /** Innermost first, as a method needs its local records. */
  final List<String> declarations = new ArrayList<>();

  final TextTable columns = new TextTable("");

  /** Whether some names resemble each other or are left out, so that none may bind loosely. */
  final boolean exact;

  private final Survey survey;
  private final JavaText java;
  private final boolean json;
  private final Set<String> typeNames = new HashSet<>();

  RecordText(Survey survey, JavaText java) {
    this.survey = survey;
    this.java = java;
    this.json = survey.format == Format.JSON;
    this.exact = isPartial(survey.root) || survey.root.all().anyMatch(RecordText::hasLookAlikes);
    declare(survey.root, "Row", true);
  }

  private static boolean hasLookAlikes(Field group) {
    Set<String> names = group.members.keySet();
    return names.stream().map(RecordShape::key).distinct().count() < names.size();
  }

  /** Whether a record cannot have all of the members. {@code @Column("")} names none. */
  private static boolean isPartial(Field group) {
    return group.overflows
        || group.members.size() > Field.MAX_COMPONENTS
        || group.members.containsKey("");
  }

  private String declare(Field group, String name, boolean top) {
    List<String> components = new ArrayList<>();
    List<String> leftOut = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    // A long or a double takes two of a constructor's slots, and its box only one.
    boolean roomy = 2 * group.members.size() <= Field.MAX_COMPONENTS;
    for (Map.Entry<String, Field> member : group.members.entrySet()) {
      String column = member.getKey();
      Field field = member.getValue();
      boolean absent = field.seen < group.groups;
      boolean readable = json || field.all().noneMatch(part -> part.kind == Kind.ANY);
      String type = "(left out)";
      if (column.isEmpty() || !readable || components.size() == Field.MAX_COMPONENTS) {
        leftOut.add(BadValue.show(column));
      } else {
        String component = JavaText.unique(JavaText.identifier(column), taken::add);
        type = type(field, component, roomy && !absent && !field.missing);
        // Only in JSON is an absent column a missing value.
        type = absent && !json ? java.type(Optional.class) + "<" + type + ">" : type;
        components.add(annotation(column, component) + type + " " + component);
      }
      if (top) {
        String gaps =
            absent && !json ? "not in every file" : absent || field.missing ? "may be missing" : "";
        String misfit = field.kind == Kind.STRING ? field.pointMonth.misfit : null;
        columns.add(
            column, type, gaps, misfit == null ? "" : "text because of " + BadValue.show(misfit));
      }
    }
    if (components.isEmpty()) {
      throw new IllegalStateException("The data has no column that a record could read.");
    } else if (!leftOut.isEmpty() || group.overflows) {
      survey.notes.add(
          ("%s leaves out %s%s. A record has room for %s columns, each with a name and with one"
                  + " supported type in all files.")
              .formatted(
                  name,
                  leftOut.isEmpty() ? "some keys" : leftOut.get(0),
                  leftOut.size() > 1 ? " and " + (leftOut.size() - 1) + " more" : "",
                  Field.MAX_COMPONENTS));
    }
    declarations.add(
        "record %s(\n    %s) {}\n".formatted(name, String.join(",\n    ", components)));
    return name;
  }

  private String annotation(String column, String component) {
    boolean binds = column.equals(component) || (!exact && Field.resemble(column, component));
    return binds ? "" : "@" + java.type(Column.class) + "(" + java.expression(column) + ") ";
  }

  private String type(Field field, String component, boolean primitive) {
    Class<?> boxed = field.kind.javaClass;
    Class<?> unboxed = MethodType.methodType(boxed).unwrap().returnType();
    return switch (field.kind) {
      case LIST -> java.type(boxed) + "<" + type(field.content(), component, false) + ">";
      case MAP -> java.type(boxed) + "<String, " + type(field.content(), component, false) + ">";
      case RECORD ->
          json && (field.members.isEmpty() || isPartial(field))
              ? java.type(JsonObject.class)
              : declare(field, typeName(component), false);
      default -> java.type(primitive ? unboxed : boxed);
    };
  }

  /** It names a file too, so it is ASCII and unique in any case. The prefix shadows no class. */
  private String typeName(String component) {
    String ascii = component.replaceAll("[^A-Za-z0-9]", "");
    String word = ascii.isEmpty() ? "part" : ascii;
    String name = "Row" + Character.toUpperCase(word.charAt(0)) + word.substring(1);
    return JavaText.unique(name, free -> typeNames.add(free.toLowerCase(Locale.ROOT)));
  }
}
