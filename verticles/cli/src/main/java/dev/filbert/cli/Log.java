package dev.filbert.cli;

import dev.filbert.log.Capture;
import dev.filbert.master.Watchdog;
import dev.filbert.text.Printable;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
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
 * Writes SLF4J's log to standard error and, on a node, to the log of the run that it comes from.
 * Vert.x and Netty ask for loggers as they load, so every start pays for the logging library, and
 * this one has nothing to configure.
 */
public final class Log implements SLF4JServiceProvider {
  private static final String BUS = "io.vertx.core.eventbus.impl.clustered.";
  private static final AtomicReference<String> lastWarning = new AtomicReference<>("");
  private static volatile boolean verbose;
  private static volatile boolean server;
  private static volatile boolean silent;

  /** Standard error as it was before a node began to capture it. */
  private static volatile @Nullable PrintStream nodeError;

  /**
   * A node keeps a dated log of what Filbert does. A run shows only warnings, briefly. A client
   * reports its failures itself, so its log would only repeat them.
   */
  static void configure(CommandLine line) {
    verbose = line.has(Option.VERBOSE);
    server = line.command() == Command.NODE;
    nodeError = server ? System.err : null;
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
      return showsInfo() || Capture.current() != null;
    }

    private boolean showsInfo() {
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
      if (Capture.current() == null) {
        Watchdog.notice(failure);
      }
      String text = String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments));
      if (!verbose && (name.startsWith(BUS) || name.endsWith(".BlockedThreadChecker"))) {
        // A peer's death or this node's pause causes these, the former for every message.
        if (text.equals(lastWarning.getAndSet(text))) {
          return;
        }
        failure = null;
      } else if (!verbose && isEchoOfALostPeer(text, failure)) {
        return;
      }
      if (server || verbose) {
        String source = name.substring(name.lastIndexOf('.') + 1);
        text = source + ": " + text + (failure == null ? "" : "\n" + stackTrace(failure));
        if (!offerToRun(level, text) || (level == Level.INFO && !showsInfo())) {
          return;
        }
        text = Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + level + " " + text;
      } else {
        text =
            level
                + ": "
                + text.lines().findFirst().orElse("")
                + (failure == null ? "" : " (" + failure + ")");
      }
      // Indented, a user's text cannot pass for another entry.
      Objects.requireNonNullElse(nodeError, System.err)
          .print(Printable.lines(text).replace("\n", "\n  ") + "\n");
    }

    private boolean isEchoOfALostPeer(String text, @Nullable Throwable failure) {
      if (name.equals("io.vertx.core.net.impl.ConnectionBase")) {
        return text.startsWith("Connection reset");
      }
      // Vert.x 5.2 may fail a write to a closed connection a second time, and throws at itself.
      return failure instanceof IllegalStateException
          && "Promise already completed".equals(failure.getMessage())
          && Stream.of(failure.getStackTrace())
              .map(StackTraceElement::getClassName)
              .takeWhile(type -> type.startsWith("io.vertx."))
              .anyMatch(type -> type.startsWith(BUS) || type.startsWith("io.vertx.core.net."));
    }

    /** False if it is a run's, and that run logs too much for the node to show it too. */
    private static boolean offerToRun(Level level, String text) {
      Capture run = Capture.current();
      if (run == null) {
        return true;
      }
      byte[] bytes = (text + "\n").getBytes(StandardCharsets.UTF_8);
      return run.write(level.name(), bytes, 0, bytes.length);
    }
  }
}
