package dev.filbert.io.fs;

import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What a file system held at a location when it was asked. */
public final class Entry implements Serializable {
  // Not a record, since deserialising the first record spins classes that start-up pays for.
  private static final long serialVersionUID = 1;

  public enum Type {
    FILE,
    FOLDER,
    /** Such as a link to a folder, or a device: {@link FileSystem#listFiles} knows what to do. */
    OTHER
  }

  public final String location;
  public final Type type;
  public final long size;

  /** Changes whenever the content does, as a time of modification or an ETag. */
  public final String version;

  /** When it was last written, in milliseconds since 1970, or 0 if that is not known. */
  public final long modified;

  public Entry(String location, Type type, long size, String version, long modified) {
    this.location = location;
    this.type = type;
    this.size = size;
    this.version = version;
    this.modified = modified;
  }

  public String name() {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** Fails unless what is now at the location is the same file. */
  public void requireSame(@Nullable Entry now) throws IOException {
    if (now == null) {
      throw new IOException(
          ("Cannot see the input %s. Either it was deleted after it was listed, or it is not"
                  + " on a file system that every executor shares.")
              .formatted(location));
    } else if (now.size != size || !now.version.equals(version)) {
      throw changed();
    }
  }

  public IOException changed() {
    return new IOException(
        ("The input %s has changed since it was listed. Read it again in a new dataset, or"
                + " read a copy that nothing writes to.")
            .formatted(location));
  }
}
