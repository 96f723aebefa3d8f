package dev.filbert.s3;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An object or a folder. The key is taken as it is written, and is empty for a whole bucket. */
record Address(String bucket, String key) implements Serializable {
  private static final Pattern FORM = Pattern.compile("s3://([\\w.-]+)(?:/(.*))?", Pattern.DOTALL);

  static Address of(String location) {
    Matcher parts = FORM.matcher(location);
    if (!parts.matches()) {
      // The path is not quoted, since it may be a URL with a key in it.
      throw new IllegalArgumentException(
          "A path on S3 looks like s3://bucket/key. Its bucket holds no wildcard, port or password:"
              + " give those as AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
    }
    return new Address(parts.group(1), parts.group(2) == null ? "" : parts.group(2));
  }

  /** What the keys in this folder start with. The slash keeps {@code out2} out of {@code out}. */
  String prefix() {
    return key.isEmpty() ? "" : key + "/";
  }

  Address child(String name) {
    return new Address(bucket, prefix() + name);
  }

  Address parent() {
    return new Address(bucket, key.substring(0, Math.max(0, key.lastIndexOf('/'))));
  }

  /** The folders that hold it, innermost first. */
  List<Address> above() {
    List<Address> folders = new ArrayList<>();
    for (Address inner = this; !inner.key.isEmpty(); inner = inner.parent()) {
      folders.add(inner.parent());
    }
    return folders;
  }

  String name() {
    return key.substring(key.lastIndexOf('/') + 1);
  }

  @Override
  public String toString() {
    return "s3://" + bucket + (key.isEmpty() ? "" : "/" + key);
  }
}
