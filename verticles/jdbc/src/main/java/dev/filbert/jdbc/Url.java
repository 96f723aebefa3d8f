package dev.filbert.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A JDBC URL. Its passwords go to the driver, and nowhere else. */
record Url(String text) implements Serializable {
  private static final String POSTGRES = "jdbc:postgresql:";
  private static final Pattern POSTGRES_PASSWORD =
      Pattern.compile("(?<=[?&])(\\w*password)=([^&]*)");

  /** A parameter such as {@code password=x}, and the forms {@code //me:x@} and {@code :me/x@}. */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?:pass|pwd|secret|token|key)\\w*=(\\{[^}]*}|[^&;]+)"
              + "|//[^/:@?;]*:([^?;]+)@|:\\w+/([^?;]+)@");

  Url {
    if (!Objects.requireNonNull(text, "The database's URL is null").startsWith("jdbc:")) {
      throw new IllegalArgumentException(
          "A database's URL starts with jdbc:, as in jdbc:postgresql://host/database?user=me.");
    } else if (text.startsWith(POSTGRES) && text.matches("(?s)[^?]*([@;&]|password=).*")) {
      // The driver would log what it cannot parse.
      throw new IllegalArgumentException(
          "Give PostgreSQL's user and password as in //host/database?user=me&password=secret.");
    }
  }

  Connection connect() throws SQLException {
    try {
      var properties = new Properties();
      String url = text;
      if (text.startsWith(POSTGRES)) {
        properties.setProperty("ApplicationName", "Filbert");
        properties.setProperty("tcpKeepAlive", "true");
        // Numbers and times come in binary from a statement's first use.
        properties.setProperty("prepareThreshold", "-1");
        // The driver logs its URL.
        POSTGRES_PASSWORD
            .matcher(text)
            .results()
            .forEach(found -> properties.setProperty(found.group(1), decode(found.group(2))));
        url = POSTGRES_PASSWORD.matcher(text).replaceAll("");
      }
      Connection connection = driver().connect(url, properties);
      if (connection == null) {
        throw new SQLException("its driver does not understand the URL.");
      }
      return connection;
    } catch (SQLException | RuntimeException e) {
      // Causes may quote the URL too, so only their words are kept.
      var message = new StringBuilder("Cannot connect to " + this);
      for (Throwable cause = e;
          cause != null && message.length() < 4000;
          cause = cause.getCause()) {
        message.append(": ").append(mask(cause == e ? "" + e.getMessage() : cause.toString()));
      }
      throw new SQLException(
          message.toString(), e instanceof SQLException failure ? failure.getSQLState() : null);
    }
  }

  /** DriverManager alone would not show this module a driver that came with the run. */
  private Driver driver() throws SQLException {
    // Every driver is asked, and some log the URLs that they turn down.
    String url = toString();
    for (Driver driver : ServiceLoader.load(Driver.class)) {
      if (driver.acceptsURL(url)) {
        return driver;
      }
    }
    try {
      return DriverManager.getDriver(url);
    } catch (SQLException none) {
      throw new SQLException(
          "no driver takes this URL. Check it, and add the driver to the class path or to the"
              + " run's jars.",
          none.getSQLState());
    }
  }

  private static String decode(String password) {
    try {
      return URLDecoder.decode(password, UTF_8);
    } catch (IllegalArgumentException quotesIt) {
      throw new IllegalArgumentException("its password has a % that must be written as %25.");
    }
  }

  private String mask(String message) {
    String masked = message.replace(text, toString());
    for (MatchResult found : SECRET.matcher(text).results().toList()) {
      for (int group = 1; group <= found.groupCount(); group++) {
        masked = found.group(group) == null ? masked : masked.replace(found.group(group), "***");
      }
    }
    return masked;
  }

  /** Without its parameters, and without what stands before an {@code @}. */
  @Override
  public String toString() {
    return text.replaceFirst("(?s)^([\\w:]+//)[^/?;(@:\\[\\\\]*:(?!\\d+[/?;,]).*?@", "$1***@")
        .replaceFirst("(?s)[?;(][^@=]*=.*|[\\w.]*=.*", "")
        .replaceFirst("(?s)^((?:\\w+:){2,3}(?://)?).*@", "$1***@");
  }
}
