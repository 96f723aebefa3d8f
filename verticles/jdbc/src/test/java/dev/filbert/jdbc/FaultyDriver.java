package dev.filbert.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stands before a real driver, and spoils the commit that would give {@code items} its rows. */
final class FaultyDriver extends org.h2.Driver {
  enum Fault {
    LOSES_REPLY,
    LOSES_REQUEST,
    ROLLS_BACK_QUIETLY
  }

  static final AtomicBoolean struck = new AtomicBoolean();
  private static final String PREFIX = "jdbc:faulty:";
  private static volatile Fault fault;

  static {
    try {
      DriverManager.registerDriver(new FaultyDriver());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static String url(Fault next, String real) {
    fault = next;
    struck.set(false);
    return PREFIX + real;
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    Connection real = DriverManager.getConnection(url.substring(PREFIX.length()));
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("commit") && hasItems(real) && !struck.getAndSet(true)) {
                spoilCommit(real);
                return null;
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static boolean hasItems(Connection real) throws SQLException {
    return real.createStatement().executeQuery("select 1 from items").next();
  }

  private static void spoilCommit(Connection real) throws SQLException {
    if (fault == Fault.LOSES_REPLY) {
      real.commit();
    }
    real.rollback();
    if (fault != Fault.ROLLS_BACK_QUIETLY) {
      real.close();
      throw new SQLException("The connection was reset", "08006");
    }
  }
}
