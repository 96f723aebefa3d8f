package dev.filbert.web;

import static java.util.Objects.requireNonNull;

import dev.filbert.code.CodeDigest;
import dev.filbert.host.bus.Refusal;
import dev.filbert.host.bus.UploadedPrograms;
import dev.filbert.host.program.ProgramFiles;
import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An upload that is ready to run.
 *
 * @param digest of the bytes that were sent, so that the same file sent twice is the same code
 */
record UploadedCode(Path jar, String digest, JsonArray programs) {
  private static final byte[] ZIP_MAGIC = {'P', 'K'};
  private static final long MAX_SOURCE_BYTES = 4 << 20;
  private static final Pattern SOURCE_NAME = Pattern.compile("[\\p{L}\\p{N}_$-]{1,100}\\.java");
  private static final Pattern PUBLIC_TYPE =
      Pattern.compile("(?m)^\\W?public\\s+(?:final\\s+)?(?:class|record)\\s+(\\w{1,100})");

  /** Blocks. Of the client's {@code name}, only that of a source file is used. */
  static UploadedCode prepare(Path file, @Nullable String name, UploadedPrograms programs)
      throws IOException {
    String digest = CodeDigest.sha256(file);
    byte[] start;
    try (InputStream in = Files.newInputStream(file)) {
      start = in.readNBytes(ZIP_MAGIC.length);
    }
    boolean isJar = name == null ? Arrays.equals(start, ZIP_MAGIC) : !name.endsWith(".java");
    Path jar = isJar ? Files.move(file, file.resolveSibling("upload.jar")) : compile(file, name);
    return new UploadedCode(jar, digest, programs.describe(jar));
  }

  private static Path compile(Path file, @Nullable String given) throws IOException {
    if (Files.size(file) > MAX_SOURCE_BYTES) {
      throw new Refusal(
          413, "A source file may have " + MAX_SOURCE_BYTES + " bytes. Upload a jar instead.");
    }
    String name = given;
    if (name == null) {
      Matcher type =
          PUBLIC_TYPE.matcher(new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
      name = (type.find() ? type.group(1) : "Upload") + ".java";
    } else if (!SOURCE_NAME.matcher(name).matches()) {
      throw new Refusal(
          400, "The name must be that of a file without its folder, such as TopWords.java.");
    }
    return ProgramFiles.compile(
        Files.move(file, file.resolveSibling(name)), requireNonNull(file.getParent()));
  }
}
