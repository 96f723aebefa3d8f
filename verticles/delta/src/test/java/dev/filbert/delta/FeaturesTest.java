package dev.filbert.delta;

import static dev.filbert.delta.ForeignLog.field;
import static dev.filbert.delta.ForeignLog.object;
import static dev.filbert.delta.ForeignLog.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeaturesTest extends Tables {
  private static final Sale SALE = new Sale(1, 1, "a");

  private void create(String feature, boolean forReaders, JsonObject id, Object... properties)
      throws Exception {
    List<String> named = List.of(feature.split("\\+"));
    new ForeignLog(table)
        .protocol(forReaders ? named : List.of(), forReaders ? List.of() : named)
        .metadata(
            struct(id, field("day", "integer"), field("shop", "string")),
            List.of("day"),
            properties)
        .add("a.parquet", "select 1 id, 'a' shop", "day", "1")
        .commit(0);
  }

  @ParameterizedTest
  @CsvSource({
    "invariants, delta.invariants,",
    "generatedColumns, delta.generationExpression,",
    "identityColumns, delta.identity.start,",
    "allowColumnDefaults, CURRENT_DEFAULT,",
    "checkConstraints,, delta.constraints.positive",
    "clustering,,",
    "icebergCompatV2,,",
    "materializePartitionColumns,,",
    "somethingNew,,"
  })
  void aWritersFeatureIsRefusedByNameAndDoesNotStopReaders(
      String feature, String note, String property) throws Exception {
    create(
        feature,
        false,
        note == null ? field("id", "long") : field("id", "long", note, "id > 0"),
        property == null ? new Object[0] : new Object[] {property, "id > 0"});

    assertThat(read(Sale.class)).containsExactly(SALE);
    assertRefused(SALE, byDay().append()).hasMessageContainingAll(table, "the feature " + feature);
  }

  @ParameterizedTest
  @CsvSource({"appendOnly, delta.appendOnly", "changeDataFeed, delta.enableChangeDataFeed"})
  void someTablesTakeOnlyAppends(String feature, String property) throws Exception {
    create(feature, false, field("id", "long"), property, "true");

    assertRefused(SALE, byDay().overwrite()).hasMessageContaining(feature);
    assertRefused(SALE, byDay().replacePartitions()).hasMessageContaining(feature);
    write(List.of(SALE), byDay().append());
    assertThat(read(Sale.class)).containsExactly(SALE, SALE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"somethingNew", "catalogManaged"})
  void aReadersFeatureThatIsNotKnownStopsEverything(String feature) throws Exception {
    create(feature, true, field("id", "long"));

    assertThatThrownBy(() -> read(Sale.class)).hasMessageContainingAll(table, feature);
    assertRefused(SALE, byDay().append()).hasMessageContaining(feature);
    assertThatThrownBy(() -> Delta.vacuum(table, Duration.ZERO)).hasMessageContaining(feature);
  }

  @Test
  void columnsMappedByIdAreRefusedAndNoMappedTableIsWritten() throws Exception {
    create("columnMapping", true, field("id", "long"), "delta.columnMapping.mode", "id");

    assertThatThrownBy(() -> read(Sale.class)).hasMessageContaining("columnMapping");
    assertRefused(SALE, byDay().append()).hasMessageContaining("columnMapping");
  }

  @Test
  void onlyWholeNumbersMayHaveBeenWidened() throws Exception {
    create("typeWidening", true, widened("long"));
    write(List.of(SALE), byDay().append());
    assertThat(read(Sale.class)).containsExactly(SALE, SALE);

    create("typeWidening", true, widened("decimal(20,2)"));
    assertThatThrownBy(() -> read(Sale.class))
        .hasMessageContaining("typeWidening (in the column 'id')");
  }

  private static JsonObject widened(String to) {
    return field(
        "id", to, "delta.typeChanges", List.of(object("fromType", "integer", "toType", to)));
  }

  @Test
  void aVariantStopsOnlyARecordThatNamesIt() throws Exception {
    create("variantType", true, field("id", "variant"));
    record Shop(String shop) {}

    assertThat(read(Shop.class)).containsExactly(new Shop("a"));
    assertThatThrownBy(() -> read(Sale.class)).hasMessageContaining("variant, is not supported");
    assertRefused(SALE, byDay().append()).hasMessageContaining("its type, variant");
  }

  @Test
  void rowsAreNumberedAndCommitsTimedWhereTheTableAsks() throws Exception {
    new ForeignLog(table)
        .action("commitInfo", object("inCommitTimestamp", 4_000_000_000_000L, "timestamp", 1))
        .protocol(List.of(), List.of("rowTracking", "domainMetadata", "inCommitTimestamp"))
        .metadata(
            struct(field("id", "long"), field("day", "integer"), field("shop", "string")),
            List.of("day"),
            "delta.enableInCommitTimestamps",
            "true")
        .commit(0);
    write(sales(0, 10, 1), byDay().append());
    write(sales(0, 10, 1), byDay().overwrite());

    assertThat(actions(2, "add"))
        .extracting(add -> add.getLong("baseRowId"))
        .containsExactly(10L, 15L);
    assertThat(actions(2, "commitInfo").get(0).getLong("inCommitTimestamp"))
        .isEqualTo(4_000_000_000_002L);
  }
}
