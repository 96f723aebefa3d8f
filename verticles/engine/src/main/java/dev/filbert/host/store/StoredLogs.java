package dev.filbert.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.log.LogLine;
import dev.filbert.log.RunLog;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import java.util.ArrayList;
import java.util.List;

/** The runs' logs, each as a row for each batch of lines. Every method blocks. */
public record StoredLogs(RunStore store) {
  /** Adds to the log of a run of this host's, and deletes the batches that it no longer keeps. */
  public void write(String run, RunLog.News news) {
    List<LogLine> lines = news.lines();
    if (lines.isEmpty()) {
      return;
    }
    byte[] content =
        new JsonArray(lines.stream().map(RunLog::toJson).toList()).encode().getBytes(UTF_8);
    boolean added =
        store.sql.change(
            """
            insert into filbert_logs select id, ?, ?, ? from filbert_runs where id = ? and owner = ?
            on conflict (run, first_seq)
            do update set last_seq = excluded.last_seq, content = excluded.content\
            """,
            lines.get(0).seq(),
            lines.get(lines.size() - 1).seq(),
            content,
            run,
            store.host());
    store.retention.add(content.length);
    if (added && news.tailStart() > news.headEnd() + 1) {
      store.sql.change(
          "delete from filbert_logs where run = ? and first_seq > ? and last_seq < ?",
          run,
          news.headEnd(),
          news.tailStart());
    }
  }

  public List<LogLine> read(String run) {
    List<LogLine> lines = new ArrayList<>();
    String query = "select content from filbert_logs where run = ? order by first_seq";
    for (byte[] content : store.sql.all(query, row -> row.getBytes(1), run)) {
      JsonArray batch = Buffer.buffer(content).toJsonArray();
      for (int i = 0; i < batch.size(); i++) {
        lines.add(RunLog.fromJson(batch.getJsonObject(i)));
      }
    }
    return lines;
  }
}
