package dev.filbert.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.TaskContext;
import dev.filbert.io.FileSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The output of a process that is fed a partition's lines. A thread serves each of its three pipes,
 * so none can hold up another. The task's own thread computes the input, whenever it finds no
 * output to read.
 */
public final class PipedProcess extends InputStream {
  private static final int CHUNK = 32 << 10;
  private static final long CHUNK_NANOS = 50_000_000;
  private static final int CHUNKS_IN_FLIGHT = 4;

  /** The end of standard error that fits a failure's summary. */
  private static final int ERROR_TAIL = 1500;

  private static final long KILL_CHECK_MILLIS = 50;
  private static final long ERROR_WAIT_MILLIS = 1000;

  private final TaskContext task = TaskContext.get();
  private final String program;
  private Iterator<?> elements;
  private final Process process;

  // An empty chunk ends each.
  private final BlockingQueue<ByteBuffer> input = new ArrayBlockingQueue<>(CHUNKS_IN_FLIGHT);
  private final BlockingQueue<ByteBuffer> output = new ArrayBlockingQueue<>(CHUNKS_IN_FLIGHT);

  /** Released whenever the task's thread may have something to do. */
  private final Semaphore progress = new Semaphore(0);

  private final Thread errorReader;
  private final List<Thread> threads;
  private volatile boolean wantsInput = true;
  private volatile byte[] errors = {};
  private volatile @Nullable IOException outputFailure;
  private ByteBuffer current = ByteBuffer.allocate(0);
  private boolean outputEnded;
  private long lineBytes;

  private PipedProcess(List<String> command, Iterator<?> elements) throws IOException {
    this.elements = elements;
    // The arguments may hold a secret, so no message has them.
    program = command.get(0);
    process = new ProcessBuilder(command).start();
    errorReader = thread("errors", this::readErrors);
    threads =
        List.of(thread("input", this::writeInput), thread("output", this::readOutput), errorReader);
  }

  /** The lines that a command writes when it reads a line for each element. For a task's thread. */
  public static Iterator<String> lines(List<String> command, Iterator<?> elements)
      throws IOException {
    var piped = new PipedProcess(command, elements);
    piped.task.addCompletionListener(piped);
    piped.threads.forEach(Thread::start);
    var unused = piped.process.onExit().thenRun(piped.progress::release);
    var text =
        new BufferedReader(new InputStreamReader(piped, UTF_8.newDecoder())) {
          @Override
          public String readLine() throws IOException {
            try {
              return super.readLine();
            } catch (CharacterCodingException e) {
              throw new IOException(piped.program + " wrote bytes that are not UTF-8.", e);
            }
          }
        };
    return text.lines().iterator();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    try {
      if (!awaitOutput()) {
        // The attempt keeps this until it ends, and may pipe thousands of partitions before then.
        elements = Collections.emptyIterator();
        requireSuccess();
        return -1;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The attempt was interrupted");
    }
    int count = Math.min(length, current.remaining());
    current.get(into, offset, count);
    for (int i = offset; i < offset + count; i++) {
      lineBytes = into[i] == '\n' || into[i] == '\r' ? 0 : lineBytes + 1;
    }
    if (lineBytes > FileSource.MAX_RECORD_BYTES) {
      throw new IOException(program + " wrote a line that is over the limit of 64 MiB.");
    }
    return count;
  }

  /** Ends the process and its children, parents first, so that none starts another. */
  @Override
  public void close() {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      // Process.destroy would also close the pipes, and wait for a thread that is writing.
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
    threads.forEach(Thread::interrupt);
  }

  /** False once the process has ended, and all that it wrote has been read. */
  private boolean awaitOutput() throws InterruptedException {
    while (!current.hasRemaining()) {
      progress.drainPermits();
      if (task.isKilled()) {
        throw new CancellationException("The attempt was killed");
      } else if (!output.isEmpty()) {
        current = output.remove();
        outputEnded = !current.hasRemaining();
      } else if (outputEnded && !process.isAlive()) {
        return false;
      } else if (wantsInput && input.remainingCapacity() > 0) {
        feed();
      } else {
        var unused = progress.tryAcquire(KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
      }
    }
    return true;
  }

  /** A slow input goes in short chunks, lest it hold up the process's answer or its failure. */
  private void feed() {
    var lines = new StringBuilder();
    long start = System.nanoTime();
    while (elements.hasNext()) {
      lines.append(elements.next()).append('\n');
      if (lines.length() >= CHUNK || System.nanoTime() - start > CHUNK_NANOS) {
        break;
      }
    }
    if (lines.isEmpty()) {
      wantsInput = false;
    }
    try {
      input.add(UTF_8.newEncoder().encode(CharBuffer.wrap(lines.toString().toCharArray())));
    } catch (CharacterCodingException e) {
      throw new PermanentFailure("pipe() cannot write half of a surrogate pair as UTF-8.");
    }
  }

  private void requireSuccess() throws IOException, InterruptedException {
    if (process.exitValue() != 0) {
      // A child that lives on may keep the pipe open.
      errorReader.join(ERROR_WAIT_MILLIS);
      String text = new String(errors, UTF_8).strip();
      throw new IOException(
          program
              + " exited with status "
              + process.exitValue()
              + (text.isEmpty() ? "." : ". Its standard error ends with:\n" + text));
    } else if (outputFailure != null) {
      throw new IOException("Cannot read the output of " + program, outputFailure);
    }
  }

  private Object writeInput() throws InterruptedException {
    try (OutputStream out = process.getOutputStream()) {
      for (ByteBuffer chunk = input.take(); chunk.hasRemaining(); chunk = input.take()) {
        progress.release();
        out.write(chunk.array(), chunk.arrayOffset(), chunk.limit());
        out.flush();
      }
    } catch (IOException stoppedReading) {
      // As head does. Its exit status tells whether that is a failure.
      wantsInput = false;
    }
    return this;
  }

  private Object readOutput() throws InterruptedException {
    try (InputStream in = process.getInputStream()) {
      byte[] buffer = new byte[CHUNK];
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        output.put(ByteBuffer.wrap(Arrays.copyOf(buffer, count)));
        progress.release();
      }
    } catch (IOException e) {
      outputFailure = e;
    }
    output.put(ByteBuffer.allocate(0));
    progress.release();
    return this;
  }

  private Object readErrors() throws IOException {
    try (InputStream in = process.getErrorStream()) {
      byte[] buffer = new byte[ERROR_TAIL + CHUNK];
      for (int kept = 0, count; (count = in.read(buffer, kept, CHUNK)) > 0; kept = errors.length) {
        errors = Arrays.copyOfRange(buffer, Math.max(0, kept + count - ERROR_TAIL), kept + count);
        System.arraycopy(errors, 0, buffer, 0, errors.length);
      }
    }
    return this;
  }

  /** What it throws is dropped: an interrupt at the attempt's end, or a broken standard error. */
  private static Thread thread(String pipe, Callable<?> work) {
    var thread = new Thread(new FutureTask<>(work), "filbert-pipe-" + pipe);
    thread.setDaemon(true);
    return thread;
  }
}
