package dev.filbert.host.store;

import dev.filbert.code.CodeDigest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Uploaded jars, each once however many runs use it, in parts that suit any heap. */
record StoredJars(Sql sql) {
  private static final int PART_BYTES = 1 << 20;

  /** A jar is stored before the run that names it. */
  private static final Duration GRACE = Duration.ofMinutes(10);

  /** Returns its digest. */
  String put(Path jar) throws IOException {
    String digest = CodeDigest.sha256(jar);
    sql.change(
        "insert into filbert_jars values (?, ?, ?) on conflict (digest) do update set used ="
            + " excluded.used",
        digest,
        Files.size(jar),
        System.currentTimeMillis());
    int stored = partsOf(digest);
    try (InputStream in = Files.newInputStream(jar)) {
      in.skipNBytes(Math.min(Files.size(jar), (long) stored * PART_BYTES));
      for (int part = stored; (long) part * PART_BYTES < Files.size(jar); part++) {
        sql.change(
            "insert into filbert_jar_parts values (?, ?, ?) on conflict do nothing",
            digest,
            part,
            in.readNBytes(PART_BYTES));
      }
    }
    return digest;
  }

  void copy(String digest, Path to) throws IOException {
    String query = "select content from filbert_jar_parts where jar = ? and part = ?";
    try (OutputStream out = Files.newOutputStream(to)) {
      for (int part = 0, parts = partsOf(digest); part < parts; part++) {
        out.write(sql.first(query, row -> row.getBytes(1), digest, part).orElse(new byte[0]));
      }
    }
    if (!CodeDigest.sha256(to).equals(digest)) {
      throw new IOException("the stored copy of its upload is damaged");
    }
  }

  void deleteUnused() {
    sql.change(
        "delete from filbert_jars where used < ? and digest not in (select jar from filbert_runs"
            + " where jar is not null)",
        System.currentTimeMillis() - GRACE.toMillis());
  }

  private int partsOf(String digest) {
    String query = "select count(*) from filbert_jar_parts where jar = ?";
    return sql.first(query, row -> row.getInt(1), digest).orElseThrow();
  }
}
