package dev.filbert.host.store;

import dev.filbert.id.Names;
import java.util.List;

/** The tables, and the checks that come before anything is written. */
final class Schema {
  static final int VERSION = 1;
  static final int ID_LENGTH = 6;

  /** Small columns come first, so that SQLite scans them without reading the large ones. */
  private static final List<String> TABLES =
      List.of(
          "table if not exists filbert_store (id text not null, version integer not null, had_peers"
              + " integer not null)",
          "table if not exists filbert_hosts (id text primary key, beat bigint not null)",
          """
          table if not exists filbert_runs (
            id text primary key, owner text not null, try_number integer not null,
            seq bigint not null, state text not null, submitted bigint not null, ended bigint,
            idempotency_key text unique, program text, upload text, jar text, bytes bigint not null,
            summary text not null, ticket bytea not null, record text not null, result text)\
          """,
          "index if not exists filbert_runs_by_time on filbert_runs (submitted)",
          "index if not exists filbert_runs_unfinished on filbert_runs (owner) where ended is null",
          "index if not exists filbert_runs_by_upload on filbert_runs (upload)",
          """
          table if not exists filbert_memory (
            run text references filbert_runs on delete cascade, name text, content bytea not null,
            primary key (run, name))\
          """,
          """
          table if not exists filbert_logs (
            run text references filbert_runs on delete cascade, first_seq bigint,
            last_seq bigint not null, content bytea not null, primary key (run, first_seq))\
          """,
          """
          table if not exists filbert_jars (
            digest text primary key, bytes bigint not null, used bigint not null)\
          """,
          """
          table if not exists filbert_jar_parts (
            jar text references filbert_jars on delete cascade, part integer,
            content bytea not null, primary key (jar, part))\
          """);

  private Schema() {}

  /** Checks the store or, if it is new, makes its tables. Returns its id. */
  static String prepare(Sql sql) {
    if (sql.isSqlite()) {
      String verdict = sql.first("pragma quick_check(1)", row -> row.getString(1)).orElseThrow();
      if (!verdict.equals("ok")) {
        throw sql.damaged(verdict);
      }
    }
    if (!exists(sql) || sql.first("select 1 from filbert_store", row -> true).isEmpty()) {
      create(sql);
    }
    int version =
        sql.first("select max(version) from filbert_store", row -> row.getInt(1)).orElseThrow();
    if (version != VERSION) {
      throw sql.failure(
          "has version %d, which is newer than this release's %d. Start the release that wrote it, or name another store."
              .formatted(version, VERSION));
    }
    return sql.first("select id from filbert_store", row -> row.getString(1)).orElseThrow();
  }

  private static boolean exists(Sql sql) {
    String query =
        sql.isSqlite()
            ? "select 1 from sqlite_master where name = 'filbert_store'"
            : "select 1 where to_regclass('filbert_store') is not null";
    return sql.first(query, row -> true).isPresent();
  }

  /** The stamp comes last, so a start that is killed half way is finished by the next. */
  private static void create(Sql sql) {
    String stamp =
        "insert into filbert_store select '%s', %d, 0 where not exists (select 1 from filbert_store)"
            .formatted(Names.random().substring(16 - ID_LENGTH), VERSION);
    if (sql.isSqlite()) {
      sql.all("pragma journal_mode = wal", row -> true);
      TABLES.forEach(table -> sql.change("create " + table));
      sql.change(stamp);
    } else {
      // Nodes that start together take turns.
      sql.change(
          "do $$ begin perform pg_advisory_xact_lock(hashtext('filbert_store')); create %s; %s; end $$"
              .formatted(String.join("; create ", TABLES), stamp));
    }
  }
}
