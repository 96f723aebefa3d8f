package dev.filbert.s3;

import dev.filbert.io.fs.BulkStream;
import dev.filbert.io.fs.Entry;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** A range of one version of an object. After a broken connection it goes on from where it was. */
final class Download extends BulkStream {
  /** Of breaks with no byte between them. */
  private static final int MAX_BREAKS = 6;

  /** A reader of a long range often wants only its start, so that is asked for by itself. */
  private static final int LONG_BYTES = 4 << 20;

  private static final int START_BYTES = 128 << 10;

  private final Entry file;
  private final long end;
  private long position;
  private long endOfRequest;
  private @Nullable ResponseInputStream<GetObjectResponse> body;

  Download(Entry file, long start, long end) {
    this.file = file;
    this.position = start;
    this.end = Math.min(end, file.size);
    endOfRequest = this.end - start > LONG_BYTES ? start + START_BYTES : this.end;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0 || position >= end) {
      return length == 0 ? 0 : -1;
    } else if (position == endOfRequest) {
      close();
      endOfRequest = end;
    }
    for (int breaks = 0; ; breaks++) {
      body = body == null ? open() : body;
      try {
        int count = body.read(into, offset, (int) Math.min(length, endOfRequest - position));
        if (count < 0) {
          throw new EOFException("the connection was closed");
        }
        position += count;
        return count;
      } catch (AbortedException e) {
        throw new InterruptedIOException("Interrupted at " + file.location);
      } catch (IOException | SdkException e) {
        close();
        if (breaks == MAX_BREAKS) {
          throw new IOException(
              "Cannot read %s from byte %s: %s".formatted(file.location, position, e.getMessage()));
        }
        Transfers.pause(Duration.ofMillis(20L << breaks));
      }
    }
  }

  private ResponseInputStream<GetObjectResponse> open() throws IOException {
    Address at = Address.of(file.location);
    String range = position + "-" + (endOfRequest - 1);
    var request = GetObjectRequest.builder().bucket(at.bucket()).key(at.key());
    request.range("bytes=" + range).ifMatch(file.version);
    ResponseInputStream<GetObjectResponse> answer;
    try {
      answer = Client.call("read", at, s3 -> s3.getObject(request.build()));
    } catch (Client.Refused e) {
      throw e.status == 404 || e.status == 412 || e.status == 416 ? file.changed() : e;
    }
    // A store may ignore either header.
    String given = answer.response().contentRange();
    if (!Store.version(answer.response().eTag()).equals(file.version)) {
      answer.abort();
      throw file.changed();
    } else if (given == null ? position > 0 : !given.startsWith("bytes " + position + "-")) {
      answer.abort();
      throw new IOException("Cannot read " + at + ": the store did not give the bytes " + range);
    }
    return answer;
  }

  @Override
  public void close() {
    var closing = body;
    body = null;
    if (closing != null) {
      try (closing) {
        if (position < endOfRequest) {
          // Closing alone might read all the rest.
          closing.abort();
        }
      } catch (IOException | SdkException ignored) {
        // What was wanted of the connection has been read.
      }
    }
  }
}
