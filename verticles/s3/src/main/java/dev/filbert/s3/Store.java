package dev.filbert.s3;

import static dev.filbert.s3.Client.call;

import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The requests about whole objects. */
final class Store {
  /** The metadata by which a writer knows its own object, when a retry fails after a lost reply. */
  static final String WRITER = "filbert-writer";

  private Store() {}

  static @Nullable Entry head(Address at) throws IOException {
    try {
      var found = call("read", at, s3 -> s3.headObject(it -> it.bucket(at.bucket()).key(at.key())));
      return entry(at, found.contentLength(), found.eTag(), found.lastModified());
    } catch (Client.Refused e) {
      e.ignoreIfMissing();
      return null;
    }
  }

  /** All of a small object. */
  static byte @Nullable [] get(Address at) throws IOException {
    try {
      return call("read", at, s3 -> s3.getObjectAsBytes(it -> it.bucket(at.bucket()).key(at.key())))
          .asByteArray();
    } catch (Client.Refused e) {
      e.ignoreIfMissing();
      return null;
    }
  }

  /** Every object at any depth below a folder. */
  static List<Entry> below(Address folder) throws IOException {
    return list(folder, ListObjectsV2Request.builder(), Integer.MAX_VALUE);
  }

  /** The objects and folders directly in a folder. */
  static List<Entry> children(Address folder) throws IOException {
    return list(folder, ListObjectsV2Request.builder().delimiter("/"), Integer.MAX_VALUE);
  }

  static boolean isFolder(Address at) throws IOException {
    return !list(at, ListObjectsV2Request.builder().maxKeys(1), 1).isEmpty();
  }

  private static List<Entry> list(Address folder, ListObjectsV2Request.Builder request, int enough)
      throws IOException {
    String bucket = folder.bucket();
    request.bucket(bucket).prefix(folder.prefix()).encodingType(EncodingType.URL);
    List<Entry> entries = new ArrayList<>();
    while (entries.size() < enough) {
      var page = call("list", folder, s3 -> s3.listObjectsV2(request.build()));
      for (S3Object it : page.contents()) {
        entries.add(entry(new Address(bucket, it.key()), it.size(), it.eTag(), it.lastModified()));
      }
      for (CommonPrefix it : page.commonPrefixes()) {
        entries.add(folder(new Address(bucket, it.prefix().replaceFirst("/\\z", ""))));
      }
      if (Boolean.FALSE.equals(page.isTruncated())) {
        break;
      } else if (page.nextContinuationToken() == null) {
        throw new IOException("Cannot list " + folder + ": the store's answer is cut short");
      }
      request.continuationToken(page.nextContinuationToken());
    }
    return entries;
  }

  static void put(Address at, byte[] content) throws IOException {
    put(at, PutObjectRequest.builder(), RequestBody.fromBytes(content));
  }

  static void put(Address at, PutObjectRequest.Builder request, RequestBody body)
      throws IOException {
    call("write", at, s3 -> s3.putObject(request.bucket(at.bucket()).key(at.key()).build(), body));
  }

  /** Writes if the object is still {@code expected}, or still absent, and says whether it has. */
  static boolean putIf(Address at, @Nullable Entry expected, byte[] content) throws IOException {
    var request = PutObjectRequest.builder();
    try {
      put(
          at,
          expected == null ? request.ifNoneMatch("*") : request.ifMatch(expected.version),
          RequestBody.fromBytes(content));
      return true;
    } catch (Client.Refused e) {
      if (e.status != 412 && (e.status != 404 || expected == null)) {
        throw e;
      }
      // A first try whose reply was lost makes the second fail.
      return Arrays.equals(get(at), content);
    }
  }

  /** The version of the object, if this writer has made it. Otherwise it throws the failure. */
  static String landedDespite(IOException failure, Address at, String writer) throws IOException {
    try {
      var now = call("read", at, s3 -> s3.headObject(it -> it.bucket(at.bucket()).key(at.key())));
      if (writer.equals(now.metadata().get(WRITER))) {
        return version(now.eTag());
      }
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
    throw failure instanceof Client.Refused it && it.status == 412
        ? Draft.alreadyExists(at)
        : failure;
  }

  static void delete(Address at) throws IOException {
    try {
      call("delete", at, s3 -> s3.deleteObject(it -> it.bucket(at.bucket()).key(at.key())));
    } catch (Client.Refused e) {
      e.ignoreIfMissing();
    }
  }

  /** One by one, since stores disagree on the checksum of a batch, and some take no batch. */
  static void delete(Collection<String> locations) throws IOException {
    Transfers.forEach(locations, location -> delete(Address.of(location)));
  }

  static Entry folder(Address at) {
    return new Entry(at.toString(), Entry.Type.FOLDER, 0, "", 0);
  }

  static Entry entry(Address at, long size, @Nullable String eTag, @Nullable Instant time) {
    long modified = Objects.requireNonNullElse(time, Instant.EPOCH).toEpochMilli();
    return new Entry(at.toString(), Entry.Type.FILE, size, version(eTag), modified);
  }

  /** Some stores leave out an ETag's quotes in some answers. */
  static String version(@Nullable String eTag) {
    return eTag == null || eTag.endsWith("\"") ? Objects.toString(eTag, "") : '"' + eTag + '"';
  }
}
