package dev.filbert.s3;

import static java.util.Objects.requireNonNull;

import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/**
 * A new object. One part is sent while the next fills, and all but the last are the same size, as
 * some stores demand. An object of one part takes one request.
 */
class Upload extends NewFile {
  /** The metadata that names the resumable write whose output an object is. */
  private static final String WRITE = "filbert-write";

  private final Address at;
  private final Map<String, String> metadata;
  private final @Nullable String ifNoneMatch;
  private final int partBytes;
  private Part filling = new Part();
  private Future<?> sending = CompletableFuture.completedFuture(null);
  private @Nullable Multipart multipart;

  /** False for good after a failure, the commit or the close. */
  private boolean writable = true;

  Upload(Address at, int partBytes) throws IOException {
    this(at, partBytes, null, true);
  }

  Upload(Address at, int partBytes, @Nullable String write, boolean overwrite) throws IOException {
    ifNoneMatch = overwrite ? null : "*";
    this.at = at;
    this.partBytes = partBytes;
    metadata = write == null ? Map.of() : Map.of(WRITE, write);
  }

  static @Nullable String writeOf(Address at) throws IOException {
    return Client.call("read", at, s3 -> s3.headObject(it -> it.bucket(at.bucket()).key(at.key())))
        .metadata()
        .get(WRITE);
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
      Transfers.despiteInterrupt(at, it -> multipart = new Multipart(it, metadata));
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
      String writer = UUID.randomUUID().toString();
      Map<String, String> all = new HashMap<>(metadata);
      all.put(Store.WRITER, writer);
      try {
        Store.put(
            at, PutObjectRequest.builder().metadata(all).ifNoneMatch(ifNoneMatch), filling.body());
      } catch (Client.Refused failure) {
        Store.landedDespite(failure, at, writer);
      }
    } else {
      Transfers.await(sending);
      multipart.add(filling.body());
      multipart.complete(ifNoneMatch);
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
