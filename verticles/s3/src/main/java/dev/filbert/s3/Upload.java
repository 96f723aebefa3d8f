package dev.filbert.s3;

import static java.util.Objects.requireNonNull;

import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/**
 * A new object. One part is sent while the next fills, and all but the last are the same size, as
 * some stores demand. An object of one part takes one request.
 */
class Upload extends NewFile {
  private final Address at;
  private final int partBytes;
  private Part filling = new Part();
  private Future<?> sending = CompletableFuture.completedFuture(null);
  private @Nullable Multipart multipart;

  /** False for good after a failure, the commit or the close. */
  private boolean writable = true;

  Upload(Address at, int partBytes) throws IOException {
    this.at = at;
    this.partBytes = partBytes;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    begin();
    for (int done = 0; done < length; ) {
      if (filling.size() == partBytes) {
        send();
      }
      int count = Math.min(length - done, partBytes - filling.size());
      filling.append(bytes, offset + done, count);
      done += count;
    }
    writable = true;
  }

  private void send() throws IOException {
    Transfers.await(sending);
    if (multipart == null) {
      // An interrupt must not lose the id of an upload that has begun.
      Transfers.despiteInterrupt(at, it -> multipart = new Multipart(it));
    }
    Multipart upload = requireNonNull(multipart);
    Part full = filling;
    filling = new Part();
    sending =
        Transfers.start(
            () -> {
              try (full) {
                upload.add(full.body());
                return full;
              }
            });
  }

  @Override
  public void commit() throws IOException {
    begin();
    if (multipart == null) {
      Store.put(at, PutObjectRequest.builder(), filling.body());
    } else {
      Transfers.await(sending);
      multipart.add(filling.body());
      multipart.complete();
      multipart = null;
    }
  }

  private void begin() throws IOException {
    if (!writable) {
      throw new IOException("Cannot write " + at + ": its upload has failed or ended");
    }
    writable = false;
  }

  @Override
  public void close() throws IOException {
    writable = false;
    filling.close();
    if (multipart != null) {
      Transfers.despiteInterrupt(multipart, this::abort);
      multipart = null;
    }
  }

  private void abort(Multipart upload) throws IOException {
    try {
      // An abort can miss a part that is in flight.
      Transfers.await(sending);
    } catch (IOException ignored) {
      // The part is not wanted any more.
    }
    upload.abort();
  }
}
