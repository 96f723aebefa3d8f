package dev.filbert.delta.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.io.fs.Entry;
import io.delta.kernel.commit.CommitFailedException;
import io.delta.kernel.commit.CommitMetadata;
import io.delta.kernel.commit.CommitResponse;
import io.delta.kernel.commit.Committer;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.files.ParsedPublishedDeltaData;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** The one step that commits: creating the file of the next version, unless another writer has. */
final class Claim implements Committer {
  private final Table table;

  /** How the last try ended. Only a try that is known to be lost may be undone or repeated. */
  enum Outcome {
    NOT_TRIED,
    LOST,
    UNKNOWN,
    WON
  }

  Outcome outcome = Outcome.NOT_TRIED;

  Claim(Table table) {
    this.table = table;
  }

  @Override
  public CommitResponse commit(Engine engine, CloseableIterator<Row> actions, CommitMetadata about)
      throws CommitFailedException {
    // Its first line has a random id, so no other writer's content is the same.
    String lines = String.join("\n", actions.map(JsonUtils::rowToJson).toInMemoryList());
    byte[] content = (lines + "\n").getBytes(UTF_8);
    String file = table.commitFile(about.getVersion());
    outcome = Outcome.UNKNOWN;
    try {
      outcome = create(file, content) ? Outcome.WON : Outcome.LOST;
    } catch (IOException e) {
      throw new CommitFailedException(false, false, e.getMessage(), e);
    }
    if (outcome == Outcome.LOST) {
      throw new CommitFailedException(false, true, "Another writer has made " + file);
    }
    return new CommitResponse(
        ParsedPublishedDeltaData.forFileStatus(
            FileStatus.of(file, content.length, System.currentTimeMillis())));
  }

  private boolean create(String file, byte[] content) throws IOException {
    try {
      return table.system().createIfAbsent(file, content);
    } catch (IOException e) {
      // Its absence proves nothing, since the request may still be on its way.
      Entry there = table.system().find(file);
      if (there == null) {
        throw e;
      }
      try (InputStream in = table.system().read(there, 0, there.size)) {
        return there.size == content.length && Arrays.equals(in.readAllBytes(), content);
      }
    }
  }
}
