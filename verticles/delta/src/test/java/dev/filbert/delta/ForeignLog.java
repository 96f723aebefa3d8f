package dev.filbert.delta;

import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.zip.CRC32;
import org.roaringbitmap.RoaringBitmap;

/** A table as another engine would write it: the log from the protocol's text, files by DuckDB. */
final class ForeignLog {
  private final Path root;
  private final List<JsonObject> pending = new ArrayList<>();

  ForeignLog(String table) throws IOException {
    root = Path.of(table);
    Files.createDirectories(root.resolve("_delta_log"));
  }

  static JsonObject field(String name, Object type, Object... notes) {
    return JsonObject.of("name", name, "type", type, "nullable", true, "metadata", object(notes));
  }

  static JsonObject struct(JsonObject... fields) {
    return JsonObject.of("type", "struct", "fields", JsonArray.of((Object[]) fields));
  }

  static JsonObject object(Object... pairs) {
    var object = new JsonObject();
    for (int i = 0; i < pairs.length; i += 2) {
      object.put((String) pairs[i], pairs[i + 1]);
    }
    return object;
  }

  ForeignLog action(String kind, JsonObject content) {
    pending.add(JsonObject.of(kind, content));
    return this;
  }

  ForeignLog protocol(List<String> forReaders, List<String> forWriters) {
    var protocol = object("minReaderVersion", 3, "minWriterVersion", 7);
    protocol.put("readerFeatures", forReaders);
    return action("protocol", protocol.put("writerFeatures", Tables.all(forReaders, forWriters)));
  }

  ForeignLog plainProtocol() {
    return action("protocol", object("minReaderVersion", 1, "minWriterVersion", 2));
  }

  ForeignLog metadata(JsonObject schema, List<String> partitions, Object... properties) {
    var format = object("provider", "parquet", "options", object());
    var metadata = object("id", "foreign", "format", format, "schemaString", schema.encode());
    metadata.put("partitionColumns", partitions).put("configuration", object(properties));
    return action("metaData", metadata);
  }

  /** Writes a query's rows, and gives the action that would add them. */
  JsonObject file(String path, String query, Object... partition) throws Exception {
    Path file = root.resolve(path);
    Files.createDirectories(file.getParent());
    Tables.duck("copy (%s) to '%s' (format parquet, row_group_size 2048)".formatted(query, file));
    var add = object("path", new URI(null, null, path, null).toString(), "size", Files.size(file));
    return add.put("partitionValues", object(partition))
        .put("modificationTime", 1)
        .put("dataChange", true);
  }

  ForeignLog add(String path, String query, Object... partition) throws Exception {
    return action("add", file(path, query, partition));
  }

  ForeignLog remove(JsonObject add) {
    return action("remove", add.copy().put("deletionTimestamp", System.currentTimeMillis()));
  }

  /** The same file with these rows deleted, in a vector within the log or in a file of its own. */
  JsonObject deleting(JsonObject add, boolean inline, int... rows) throws IOException {
    var bitmap = RoaringBitmap.bitmapOf(rows);
    var bits =
        ByteBuffer.allocate(16 + bitmap.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    bitmap.serialize(bits.putInt(1681511377).putLong(1).putInt(0));
    var vector = object("sizeInBytes", bits.capacity(), "cardinality", bitmap.getCardinality());
    if (inline) {
      vector.put("storageType", "i").put("pathOrInlineDv", Base85Codec.encodeBytes(bits.array()));
    } else {
      var id = UUID.randomUUID();
      var crc = new CRC32();
      crc.update(bits.array());
      var file = ByteBuffer.allocate(9 + bits.capacity()).put((byte) 1).putInt(bits.capacity());
      file.put(bits.array()).putInt((int) crc.getValue());
      Files.createDirectories(root.resolve("ab"));
      Files.write(root.resolve("ab/deletion_vector_" + id + ".bin"), file.array());
      vector
          .put("storageType", "u")
          .put("pathOrInlineDv", "ab" + Base85Codec.encodeUUID(id))
          .put("offset", 1);
    }
    return add.copy().put("deletionVector", vector);
  }

  ForeignLog commit(long version) throws IOException {
    String name = String.format(Locale.ROOT, "_delta_log/%020d.json", version);
    Files.write(root.resolve(name), pending.stream().map(JsonObject::encode).toList());
    pending.clear();
    return this;
  }
}
