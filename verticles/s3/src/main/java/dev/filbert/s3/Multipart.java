package dev.filbert.s3;

import static dev.filbert.s3.Client.call;

import dev.filbert.io.fs.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.AbortMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.ListMultipartUploadsRequest;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** An object that is made part by part, one after another, and appears at its completion. */
final class Multipart {
  private static final int MAX_PARTS = 10_000;

  private final Address at;
  private final String writer = UUID.randomUUID().toString();
  private final String id;
  private final List<CompletedPart> parts = new ArrayList<>();

  Multipart(Address at) throws IOException {
    this(at, Map.of());
  }

  Multipart(Address at, Map<String, String> metadata) throws IOException {
    this.at = at;
    var request = CreateMultipartUploadRequest.builder().bucket(at.bucket()).key(at.key());
    Map<String, String> all = new HashMap<>(metadata);
    all.put(Store.WRITER, writer);
    request.metadata(all);
    id = call("write", at, s3 -> s3.createMultipartUpload(request.build())).uploadId();
  }

  void add(RequestBody body) throws IOException {
    var request = UploadPartRequest.builder().bucket(at.bucket()).key(at.key()).uploadId(id);
    request.partNumber(nextPart());
    added(call("write", at, s3 -> s3.uploadPart(request.build(), body)).eTag());
  }

  private void add(Address from, long start, long end) throws IOException {
    var request =
        UploadPartCopyRequest.builder()
            .sourceBucket(from.bucket())
            .sourceKey(from.key())
            .copySourceRange("bytes=" + start + "-" + (end - 1))
            .destinationBucket(at.bucket())
            .destinationKey(at.key())
            .uploadId(id)
            .partNumber(nextPart());
    var result = call("write", at, s3 -> s3.uploadPartCopy(request.build())).copyPartResult();
    added(result == null ? null : result.eTag());
  }

  private int nextPart() throws IOException {
    if (parts.size() == MAX_PARTS) {
      throw new IOException(
          "Cannot write " + at + ": it would have over 10,000 parts. Write more partitions.");
    }
    return parts.size() + 1;
  }

  private void added(@Nullable String eTag) throws IOException {
    parts.add(CompletedPart.builder().partNumber(nextPart()).eTag(confirmed(at, eTag)).build());
  }

  /** Gives the object's version. */
  String complete(@Nullable String ifNoneMatch) throws IOException {
    var request = CompleteMultipartUploadRequest.builder().bucket(at.bucket()).key(at.key());
    request.uploadId(id).ifNoneMatch(ifNoneMatch).multipartUpload(it -> it.parts(parts));
    try {
      return confirmed(
          at, call("write", at, s3 -> s3.completeMultipartUpload(request.build())).eTag());
    } catch (IOException failure) {
      return Store.landedDespite(failure, at, writer);
    }
  }

  void abort() throws IOException {
    abort(at, id);
  }

  private static void abort(Address at, String id) throws IOException {
    var request = AbortMultipartUploadRequest.builder().bucket(at.bucket()).key(at.key());
    try {
      call("abort the upload of", at, s3 -> s3.abortMultipartUpload(request.uploadId(id).build()));
    } catch (Client.Refused e) {
      e.ignoreIfMissing();
    }
  }

  /** Aborts uploads below a folder, whoever began them. */
  static void abortBelow(Address folder, Predicate<Entry> dead) throws IOException {
    var request = ListMultipartUploadsRequest.builder().bucket(folder.bucket());
    request.prefix(folder.prefix());
    List<MultipartUpload> open = new ArrayList<>();
    for (boolean more = true; more; ) {
      var page =
          call("list the uploads in", folder, s3 -> s3.listMultipartUploads(request.build()));
      open.addAll(page.uploads());
      request.keyMarker(page.nextKeyMarker()).uploadIdMarker(page.nextUploadIdMarker());
      more = Boolean.TRUE.equals(page.isTruncated());
    }
    open.removeIf(
        it ->
            !it.key().startsWith(folder.prefix())
                || !dead.test(
                    Store.entry(new Address(folder.bucket(), it.key()), 0, null, it.initiated())));
    Transfers.forEach(open, it -> abort(new Address(folder.bucket(), it.key()), it.uploadId()));
  }

  /** Copies within the store, in parts if need be, and gives the copy's version. */
  static String copy(Entry file, Address to, long partBytes) throws IOException {
    Address from = Address.of(file.location);
    if (file.size <= partBytes) {
      var request = CopyObjectRequest.builder().sourceBucket(from.bucket()).sourceKey(from.key());
      request.destinationBucket(to.bucket()).destinationKey(to.key());
      var result = call("write", to, s3 -> s3.copyObject(request.build())).copyObjectResult();
      return confirmed(to, result == null ? null : result.eTag());
    }
    var copy = new Multipart(to);
    try {
      for (long start = 0; start < file.size; start += partBytes) {
        copy.add(from, start, Math.min(start + partBytes, file.size));
      }
      return copy.complete(null);
    } catch (IOException e) {
      copy.abort();
      throw e;
    }
  }

  /** These calls answer 200 before they have done the work, so only an ETag means success. */
  private static String confirmed(Address at, @Nullable String eTag) throws IOException {
    if (eTag == null) {
      throw new IOException("Cannot write " + at + ": the store's answer is cut short");
    }
    return Store.version(eTag);
  }
}
