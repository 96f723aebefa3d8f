package dev.filbert.formats.json;

import static dev.filbert.formats.json.JsonScan.BAD;
import static dev.filbert.formats.json.JsonScan.pastSpace;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Bytes;
import dev.filbert.formats.row.CellReader;
import dev.filbert.formats.row.JsonValues;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.Slot;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a line's object from its bytes into slots, to the same effect as {@link JsonBinding}. It
 * gives up on whatever is wrong or needs a look at all of the keys together.
 */
final class JsonLineReader {
  private static final int MAX_LEADS = 4096;

  /** What stands between two values, such as {@code , "name": }. Most come in a usual order. */
  private static final class Lead {
    final long[] words;
    final long lastMask;
    final int length;
    final int component;
    @Nullable Lead next;

    /** The one that came next before that one did. */
    @Nullable Lead formerNext;

    Lead(byte[] bytes, int from, int to, int component) {
      this.length = to - from;
      this.words = new long[(length + 7) / 8];
      this.lastMask = -1L >>> (-8 * length);
      this.component = component;
      for (int i = 0; i < words.length; i++) {
        words[i] = Bytes.word(bytes, from + 8 * i, to);
      }
    }

    /** It holds no line break, so the comparison stops within the line. */
    boolean isAt(byte[] bytes, int at) {
      int last = words.length - 1;
      for (int i = 0; i < last; i++) {
        if (Bytes.word(bytes, at + 8 * i) != words[i]) {
          return false;
        }
      }
      return (Bytes.word(bytes, at + 8 * last) & lastMask) == words[last];
    }
  }

  private final JsonBinding binding;
  private final Slot[] slots;
  private final ValueType[] types;

  /** By component, or null for one that takes no single value. */
  private final @Nullable CellReader[] strings;

  private final @Nullable CellReader[] literals;
  private final JsonScan scan = new JsonScan();
  private final Map<String, Lead> leads = new HashMap<>();
  private Lead top = new Lead(new byte[0], 0, 0, -1);

  /** By component, the last of these lines that had it. */
  private final long[] filledIn;

  private long lines;

  JsonLineReader(JsonBinding binding, Slot[] slots) {
    this.binding = binding;
    this.slots = slots;
    this.types = binding.row.components.stream().map(c -> c.type()).toArray(ValueType[]::new);
    this.strings = new CellReader[slots.length];
    this.literals = new CellReader[slots.length];
    this.filledIn = new long[slots.length];
    Spelling text = binding.spelling;
    var number = new Spelling(Numbers.Mark.POINT, text.dates(), text.markers(), List.of());
    for (int i = 0; i < slots.length; i++) {
      Kind kind = types[i].kind();
      if (!kind.isNested() && !kind.isJson() && kind != Kind.BYTES) {
        strings[i] = new CellReader(slots[i], text);
        literals[i] = kind.isNumber() ? new CellReader(slots[i], number) : strings[i];
      }
    }
  }

  /** Gives the index of the line's break, or {@link JsonScan#BAD}. */
  int read(byte[] bytes, int from, int row) {
    lines++;
    int filled = 0;
    int at = from;
    try {
      Lead lead = top;
      do {
        Lead next = lead.next;
        lead = next != null && next.isAt(bytes, at) ? next : find(lead, bytes, at);
        if (lead == null) {
          return BAD;
        }
        int start = pastSpace(bytes, at + lead.length);
        int end = scan.pastValue(bytes, start);
        int component = lead.component;
        if (end == BAD || (component >= 0 && filledIn[component] == lines)) {
          return BAD;
        } else if (component >= 0) {
          filledIn[component] = lines;
          filled++;
          fill(component, bytes, start, end, row);
        }
        at = pastSpace(bytes, end);
      } while (bytes[at] != '}');
      for (int i = 0; filled < slots.length && i < slots.length; i++) {
        if (filledIn[i] != lines) {
          slots[i].put(row, binding.folders.get(i));
        }
      }
    } catch (BadValue e) {
      return BAD;
    }
    at = pastSpace(bytes, at + 1);
    return filled > 0 && (bytes[at] == '\n' || bytes[at] == '\r') ? at : BAD;
  }

  private void fill(int component, byte[] bytes, int from, int to, int row) {
    boolean isString = bytes[from] == '"';
    CellReader reader = (isString ? strings : literals)[component];
    if (bytes[from] == 'n') {
      slots[component].put(row, null);
    } else if (reader == null || bytes[from] == '{' || bytes[from] == '[') {
      Object json = JsonValues.parse(Bytes.text(bytes, from, to));
      slots[component].put(row, binding.convert(json, types[component]));
    } else if (!reader.isIdle()) {
      int quotes = isString ? 1 : 0;
      if (isString && scan.hadEscapes) {
        reader.read(JsonScan.unescape(bytes, from + 1, to - 1), row);
      } else {
        reader.read(bytes, from + quotes, to - quotes, row);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable Lead find(Lead before, byte[] bytes, int at) {
    Lead lead = before.formerNext;
    if (lead == null || !lead.isAt(bytes, at)) {
      int opening = pastSpace(bytes, at);
      int key = bytes[opening] == (before == top ? '{' : ',') ? pastSpace(bytes, opening + 1) : BAD;
      int end = key == BAD ? BAD : scan.pastKey(bytes, key);
      if (end == BAD || end - at > JsonScan.MAX_TOKEN_BYTES) {
        return null;
      }
      String text = Bytes.text(bytes, at, end);
      lead = leads.get(text);
      if (lead == null) {
        String name = JsonScan.unescape(bytes, key + 1, scan.pastValue(bytes, key) - 1);
        lead = new Lead(bytes, at, end, binding.componentOf(name));
        if (leads.size() == MAX_LEADS) {
          leads.clear();
          top = new Lead(bytes, 0, 0, -1);
        }
        leads.put(text, lead);
      }
    }
    before.formerNext = before.next;
    before.next = lead;
    return lead;
  }
}
