package dev.filbert.cli.inspect;

import dev.filbert.formats.DateOrder;
import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.JsonValues.Literal;
import dev.filbert.formats.row.JsonValues.Members;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.Spelling;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What has been seen of a column, of a value within one, or of whole rows. */
final class Field {
  /** A constructor takes 255 slots, and method handles need a few of them. */
  static final int MAX_COMPONENTS = 250;

  /** Bounds the memory that JSON with ever new keys takes. */
  private static final int MAX_FIELDS = 20_000;

  /** What all the fields of one survey share. */
  private static final class Shared {
    final Spelling pointMonth;
    final Spelling commaDay;
    int fields;

    Shared(ReadOptions options) {
      pointMonth = options.spelling(Numbers.Mark.POINT, DateOrder.MONTH_FIRST);
      commaDay = options.spelling(Numbers.Mark.COMMA, DateOrder.DAY_FIRST);
    }
  }

  /** No value has both a decimal mark and a date order, so two readings try all four spellings. */
  final Reading pointMonth = new Reading();

  final Reading commaDay = new Reading();

  /** A value that the two have read differently. */
  @Nullable String ambiguous;

  /** Whether a number such as 1.234 was seen, for which a reader may want to be told the mark. */
  boolean needsMark;

  /** Whether a whole number was seen. */
  boolean whole;

  /** What the survey has settled on. */
  Kind kind = Kind.STRING;

  boolean missing;

  /** How many files or objects had this field. */
  long seen;

  /** How many of those held members. */
  long groups;

  final Map<String, Field> members = new LinkedHashMap<>();

  /** Whether there were members beyond the limit. */
  boolean overflows;

  private final Shared shared;
  private final int maxMembers;
  private boolean missingAsText;
  private @Nullable Field content;

  Field(ReadOptions options) {
    this(new Shared(options), MAX_FIELDS);
  }

  private Field(Shared shared, int maxMembers) {
    this.maxMembers = maxMembers;
    this.shared = shared;
  }

  /** What a list or map holds. */
  Field content() {
    if (content == null) {
      content = new Field(shared, Math.min(maxMembers, MAX_COMPONENTS));
    }
    return content;
  }

  /** This field and all within it. */
  Stream<Field> all() {
    return Stream.concat(
        Stream.of(this),
        Stream.concat(members.values().stream(), Stream.ofNullable(content)).flatMap(Field::all));
  }

  /** Notes that a file or object has this member, among others. */
  Field member(String name) {
    Field member = members.get(name);
    if (member == null) {
      if (shared.fields == MAX_FIELDS || members.size() == maxMembers) {
        overflows = true;
        // It is thrown away, so it counts nothing within it.
        return new Field(shared, 0);
      }
      shared.fields++;
      member = new Field(shared, MAX_COMPONENTS);
      members.put(name, member);
    }
    member.seen++;
    return member;
  }

  /** The name under which a file's column is known, since a later file may spell it otherwise. */
  String knownName(String name, Collection<String> beside) {
    return members.containsKey(name) || groups == 1
        ? name
        : members.keySet().stream()
            .filter(known -> resemble(known, name) && !beside.contains(known))
            .filter(known -> beside.stream().filter(other -> resemble(known, other)).count() == 1)
            .findFirst()
            .orElse(name);
  }

  static boolean resemble(String one, String other) {
    return RecordShape.key(one).equals(RecordShape.key(other))
        && RecordShape.signsAgree(one, other)
        && RecordShape.isReserved(one) == RecordShape.isReserved(other);
  }

  void addText(@Nullable String cell) {
    String text = cell == null ? "" : cell.strip();
    if (isMissing(text)) {
      return;
    }
    Object one = pointMonth.add(text, shared.pointMonth);
    Object other = commaDay.add(text, shared.commaDay);
    if (ambiguous == null
        && !(one instanceof String || other instanceof String || one.equals(other))) {
      ambiguous =
          one instanceof Number a && other instanceof Number b && a.doubleValue() == b.doubleValue()
              ? null
              : text;
    }
    if (one instanceof Number) {
      int mark = Math.max(text.lastIndexOf('.'), text.lastIndexOf(','));
      whole |= mark < 0;
      needsMark |=
          mark >= 0
              && !needsMark
              && text.length() - mark > 3
              && Numbers.evidence(Numbers.withoutSign(text, shared.pointMonth.currencies()))
                  .isEmpty();
    }
  }

  void addFolder(@Nullable String value) {
    if (value != null && value.matches(FolderValues.ENGINE_SPELLING)) {
      addStandard(value);
    } else {
      addText(value);
    }
  }

  /** Takes in a value whose spelling no option changes. */
  private void addStandard(String text) {
    if (!isMissing(text)) {
      pointMonth.add(text, Spelling.STANDARD);
      commaDay.add(text, Spelling.STANDARD);
    }
  }

  private boolean isMissing(String text) {
    boolean none = Spelling.isMissing(text) || shared.pointMonth.isMarker(text);
    missingAsText |= none;
    missing |= none;
    return none;
  }

  void addJson(@Nullable Object json) {
    if (json == null) {
      missing = true;
    } else if (json instanceof Members object) {
      declare(Kind.RECORD);
      groups++;
      object.toMap(object.values()::get).forEach((name, value) -> member(name).addJson(value));
    } else if (json instanceof List<?> elements) {
      declare(Kind.LIST);
      elements.forEach(element -> content().addJson(element));
    } else if (json instanceof Literal literal) {
      addStandard(literal.text());
    } else if (json instanceof String text) {
      // Whoever puts quotes around a number or a truth value means text.
      boolean quoted =
          pointMonth.kind() != Kind.STRING
              && (Numbers.isNumber(
                      Numbers.withoutSign(text.strip(), shared.pointMonth.currencies()))
                  || text.strip().matches("(?i)true|false|nan|[+-]?inf(inity)?"));
      if (quoted) {
        declare(Kind.STRING);
      } else {
        addText(text);
      }
    }
  }

  void addDeclared(TableColumn column) {
    declare(column.kind());
    missing |= column.nullable();
    if (column.kind() == Kind.RECORD) {
      groups++;
      column.children().forEach(part -> member(part.name()).addDeclared(part));
    } else if (!column.children().isEmpty()) {
      content().addDeclared(column.content());
    }
  }

  private void declare(Kind declared) {
    pointMonth.declare(declared);
    commaDay.declare(declared);
  }

  /** Settles on a kind, which null leaves open. */
  void settle(@Nullable Kind found) {
    kind = found == null ? Kind.STRING : found.isNested() && missingAsText ? Kind.ANY : found;
  }
}
