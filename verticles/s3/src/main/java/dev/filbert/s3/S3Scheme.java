package dev.filbert.s3;

import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.Scheme;

/** Found by {@code ServiceLoader}. It loads no class of the SDK until a path asks for S3. */
public final class S3Scheme implements Scheme {
  @Override
  public String name() {
    return "s3";
  }

  @Override
  public FileSystem fileSystem() {
    return new S3FileSystem(Limits.DEFAULT);
  }
}
