package dev.filbert.io.fs;

/** A kind of path, such as {@code s3://}. {@link java.util.ServiceLoader} finds it. */
public interface Scheme {
  /** What stands before {@code ://}. */
  String name();

  FileSystem fileSystem();
}
