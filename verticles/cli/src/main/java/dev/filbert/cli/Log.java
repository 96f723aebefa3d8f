package dev.filbert.cli;

import dev.filbert.text.Printable;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Writes SLF4J's log to standard error. Vert.x and Netty ask for loggers as they load, so every
 * start pays for the logging library, and this one has nothing to configure.
 */
public final class Log implements SLF4JServiceProvider {
  private static volatile boolean verbose;
  private static volatile boolean server;
  private static volatile boolean silent;

  /**
   * A node keeps a dated log of what Filbert does. A run shows only warnings, briefly. A client
   * reports its failures itself, so its log would only repeat them.
   */
  static void configure(CommandLine line) {
    verbose = line.has(Option.VERBOSE);
    server = line.command() == Command.NODE;
    silent = !verbose && line.command().options.contains(Option.URL);
    // SLF4J complains if a second thread asks for a logger while it initialises.
    LoggerFactory.getILoggerFactory();
  }

  static boolean isVerbose() {
    return verbose;
  }

  static String stackTrace(Throwable failure) {
    var text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return Lines::new;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  private static final class Lines extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1L;

    Lines(String name) {
      this.name = name;
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return verbose && name.startsWith("dev.filbert.");
    }

    @Override
    public boolean isInfoEnabled() {
      return verbose || (server && name.startsWith("dev.filbert."));
    }

    @Override
    public boolean isWarnEnabled() {
      // Delta Kernel warns of every table that is too young for a checkpoint.
      return !silent && (verbose || !name.startsWith("io.delta."));
    }

    @Override
    public boolean isErrorEnabled() {
      return !silent;
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable failure) {
      String text = String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments));
      if (server || verbose) {
        String source = name.substring(name.lastIndexOf('.') + 1);
        text =
            Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + level + " " + source + ": " + text;
        text += failure == null ? "" : "\n" + stackTrace(failure);
      } else {
        text =
            level
                + ": "
                + text.lines().findFirst().orElse("")
                + (failure == null ? "" : " (" + failure + ")");
      }
      // Indented, a user's text cannot pass for another entry.
      System.err.print(Printable.lines(text).replace("\n", "\n  ") + "\n");
    }
  }
}
