package dev.filbert.submitter;

import dev.filbert.io.InputFile;
import dev.filbert.serial.Canonical;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which data an input held when it was planned.
 *
 * @param name what to call it in an error
 * @param declared what its source says, or a checkpoint's checksums
 */
record InputVersion(String name, @Nullable String declared, List<InputFile> listing) {
  String hash() {
    return Canonical.hash(declared, listing.stream().map(InputFile::stamp).distinct().toArray());
  }
}
