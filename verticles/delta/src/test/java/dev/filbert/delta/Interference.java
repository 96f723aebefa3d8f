package dev.filbert.delta;

import dev.filbert.Sink;
import dev.filbert.delta.table.Mode;
import dev.filbert.delta.table.Table;
import dev.filbert.delta.table.Write;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.io.FileSystems;
import dev.filbert.io.fs.FileSystem;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Callable;

/** The local disk, with something of the test's in place of the step that commits. */
final class Interference implements InvocationHandler, Serializable {
  private static final long serialVersionUID = 1;

  interface Step {
    boolean around(Callable<Boolean> commit) throws Exception;
  }

  private static volatile Sink.Output<Tables.Sale, ?> opened;

  private final FileSystem disk = FileSystems.of("/");
  private final transient Step step;

  private Interference(Step step) {
    this.step = step;
  }

  /** For one job at a time. The step stays in this JVM, with the output that is opened here. */
  static Sink<Tables.Sale> sink(String table, Mode mode, Step step) throws IOException {
    Class<?>[] types = {FileSystem.class};
    var system =
        (FileSystem)
            Proxy.newProxyInstance(types[0].getClassLoader(), types, new Interference(step));
    var columns = RowColumns.of(Tables.Sale.class, true).partitionBy(List.of("day"));
    opened = Write.open(new Table(system, table), mode, columns, List.of(), null);
    return inputs -> opened;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("createIfAbsent") && arguments[0].toString().endsWith(".json")) {
      return step.around(() -> disk.createIfAbsent((String) arguments[0], (byte[]) arguments[1]));
    }
    try {
      return method.invoke(disk, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
