package dev.filbert.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The object that says a folder's commit is under way.
 *
 * @param draft the name of the folder whose files are being copied in
 * @param overwrites whether there may be older data in the folder
 */
record Marker(String draft, boolean overwrites) {
  /** It sorts before a folder's data, so a listing meets it first. */
  static final String NAME = ".filbert-commit";

  private static final String VERSION = "v1";

  static @Nullable Marker in(Address folder) throws IOException {
    byte[] stored = Store.get(folder.child(NAME));
    if (stored == null) {
      return null;
    }
    String text = new String(stored, UTF_8);
    if (!text.matches(VERSION + " [\\w-]+ (true|false)\n")) {
      throw new IOException(
          "Cannot write to %s, whose %s is from another version of Filbert"
              .formatted(folder, NAME));
    }
    return new Marker(text.split(" ")[1], text.endsWith("true\n"));
  }

  byte[] bytes() {
    return (VERSION + " " + draft + " " + overwrites + "\n").getBytes(UTF_8);
  }
}
