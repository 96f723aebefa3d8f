package dev.filbert.delta.table;

import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.SchemaIterable;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StructField;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Which table features Filbert honours. Kernel refuses those that it does not know, but leaves much
 * of the others to its engine, so what it accepts is not enough.
 */
final class Features {
  /** A writer keeps their rules, or refuses below a table that puts them to use. */
  private static final Set<String> WRITABLE =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "rowTracking",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantType",
          "variantType-preview");

  /** What a column's metadata holds if it uses a feature that needs SQL. */
  private static final List<Map.Entry<String, String>> MARKS =
      List.of(
          Map.entry("delta.invariants", "invariants"),
          Map.entry("delta.generationExpression", "generatedColumns"),
          Map.entry("delta.identity.start", "identityColumns"),
          Map.entry("CURRENT_DEFAULT", "allowColumnDefaults"));

  private Features() {}

  static boolean mapsColumns(Snapshot snapshot) {
    return !mappingMode(snapshot).equalsIgnoreCase("none");
  }

  private static String mappingMode(Snapshot snapshot) {
    return snapshot.getTableProperties().getOrDefault("delta.columnMapping.mode", "none");
  }

  static void requireReadable(Version version) throws IOException {
    if (mapsColumns(version.snapshot) && !mappingMode(version.snapshot).equalsIgnoreCase("name")) {
      throw unsupported(version, "read", "columnMapping (column mapping by id)");
    }
    for (StructField field : fields(version)) {
      // An older file's whole numbers are the same in any width. Other types would need converting.
      var exact = List.of(ShortType.SHORT, IntegerType.INTEGER, LongType.LONG);
      if (!field.getTypeChanges().stream().allMatch(change -> exact.contains(change.getTo()))) {
        throw unsupported(version, "read", "typeWidening" + in(field));
      }
    }
  }

  static void requireWritable(Version version, boolean removes) throws IOException {
    requireKnown(version, "write to");
    Map<String, String> properties = version.snapshot.getTableProperties();
    if (mapsColumns(version.snapshot)) {
      throw unsupported(version, "write to", "columnMapping (column mapping)");
    }
    for (String key : new TreeSet<>(properties.keySet())) {
      if (key.startsWith("delta.constraints.")) {
        throw unsupported(version, "write to", "checkConstraints (" + key + ")");
      }
    }
    for (StructField field : fields(version)) {
      for (var mark : MARKS) {
        if (field.getMetadata().contains(mark.getKey())) {
          throw unsupported(version, "write to", mark.getValue() + in(field));
        }
      }
    }
    if (removes && Boolean.parseBoolean(properties.get("delta.appendOnly"))) {
      throw version.table.refusal("replace rows of", "it is append-only (delta.appendOnly)");
    } else if (removes && Boolean.parseBoolean(properties.get("delta.enableChangeDataFeed"))) {
      throw unsupported(version, "replace rows of", "changeDataFeed (delta.enableChangeDataFeed)");
    }
  }

  /** An unknown feature may have rules for any change, and files that look unused. */
  static void requireKnown(Version version, String verb) throws IOException {
    var protocol = version.snapshot.getProtocol();
    if (protocol.getMinWriterVersion() > TableFeatures.TABLE_FEATURES_MIN_WRITER_VERSION) {
      throw unsupported(version, verb, "minWriterVersion " + protocol.getMinWriterVersion());
    }
    Set<String> others = new TreeSet<>(protocol.getWriterFeatures());
    others.removeAll(WRITABLE);
    if (!others.isEmpty()) {
      throw unsupported(version, verb, String.join(" and ", others));
    }
  }

  private static List<StructField> fields(Version version) {
    return new SchemaIterable(version.snapshot.getSchema())
        .stream().map(SchemaIterable.SchemaElement::getField).toList();
  }

  private static String in(StructField field) {
    return " (in the column '" + field.getName() + "')";
  }

  private static IOException unsupported(Version version, String verb, String feature) {
    return version.table.refusal(
        verb, "it uses the feature " + feature + ", which Filbert does not support for that");
  }
}
