package dev.filbert.delta.kernel;

import dev.filbert.io.fs.FileSystem;
import io.delta.kernel.defaults.engine.DefaultExpressionHandler;
import io.delta.kernel.defaults.engine.DefaultFileSystemClient;
import io.delta.kernel.defaults.engine.DefaultJsonHandler;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.ExpressionHandler;
import io.delta.kernel.engine.FileSystemClient;
import io.delta.kernel.engine.JsonHandler;
import io.delta.kernel.engine.ParquetHandler;

/** What Kernel needs to read and write a table's log. One thread uses it. */
public final class KernelEngine implements Engine {
  private final KernelFiles files;
  private final long removalsSince;

  public KernelEngine(FileSystem system) {
    this(new KernelFiles(system), 0);
  }

  private KernelEngine(KernelFiles files, long removalsSince) {
    this.files = files;
    this.removalsSince = removalsSince;
  }

  /** An engine whose checkpoints remember the files that were removed after this time. */
  public KernelEngine keepingRemovalsSince(long millis) {
    return new KernelEngine(files, millis);
  }

  /** The location of a path as Kernel gives it, which has Hadoop's schemes and no escapes. */
  public static String locationOf(String path) {
    return path.replaceFirst("^file:(//(?=/))?", "").replaceFirst("^s3[an]:", "s3:");
  }

  @Override
  public ExpressionHandler getExpressionHandler() {
    return new DefaultExpressionHandler();
  }

  @Override
  public JsonHandler getJsonHandler() {
    return new DefaultJsonHandler(files);
  }

  @Override
  public FileSystemClient getFileSystemClient() {
    return new DefaultFileSystemClient(files);
  }

  @Override
  public ParquetHandler getParquetHandler() {
    return new Checkpoints(files, removalsSince);
  }
}
