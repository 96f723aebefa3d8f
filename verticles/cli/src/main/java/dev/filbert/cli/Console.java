package dev.filbert.cli;

import dev.filbert.text.Printable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/**
 * Standard output for results and standard error for the rest, both in UTF-8. On a terminal the
 * last line can hold a status, which steps aside whenever anything else is written.
 */
final class Console {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final String STOP_WRAPPING = "\u001b[?7l";
  private static final String RESUME_WRAPPING = "\u001b[?7h";

  private final PrintStream rawError;
  private final PrintStream out;
  private final PrintStream error;
  private final boolean terminal;
  private boolean statusShown;
  private boolean midLine;

  Console(OutputStream out, OutputStream error, boolean terminal) {
    this.rawError = utf8(error);
    this.out = utf8(new BelowStatus(out));
    this.error = utf8(new BelowStatus(error));
    this.terminal = terminal;
  }

  /**
   * Takes over this process's streams. Java cannot tell if standard error is a terminal, so the
   * launcher does.
   */
  static Console install() {
    var console =
        new Console(
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            Boolean.getBoolean("filbert.terminal"));
    System.setOut(console.out);
    System.setErr(console.error);
    return console;
  }

  boolean isTerminal() {
    return terminal;
  }

  /** Sends what a program prints to standard error, so that the result stands alone. */
  void reserveOutput() {
    System.setOut(error);
  }

  /** Prints text that is already safe for a terminal. */
  void print(String result) {
    out.print(result);
    if (out.checkError()) {
      throw CommandException.failed("Cannot write to standard output.");
    }
  }

  void say(String message) {
    error.print(Printable.lines(message) + "\n");
  }

  synchronized void showStatus(String status) {
    if (terminal && !midLine) {
      rawError.print(ERASE_LINE + STOP_WRAPPING + Printable.line(status) + RESUME_WRAPPING);
      statusShown = true;
    }
  }

  synchronized void clearStatus() {
    if (statusShown) {
      rawError.print(ERASE_LINE);
      statusShown = false;
    }
  }

  private static PrintStream utf8(OutputStream stream) {
    return new PrintStream(stream, true, StandardCharsets.UTF_8);
  }

  private final class BelowStatus extends OutputStream {
    private final OutputStream target;

    BelowStatus(OutputStream target) {
      this.target = target;
    }

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (length == 0) {
        return;
      }
      // A full pipe must not hold the lock that event loops take to show progress.
      synchronized (Console.this) {
        clearStatus();
        midLine = true;
      }
      target.write(bytes, offset, length);
      synchronized (Console.this) {
        midLine = bytes[offset + length - 1] != '\n';
      }
    }
  }
}
