package dev.filbert.s3.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.gaul.s3proxy.BlobStores;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.auth.AuthenticationType;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * A real S3Proxy on loopback, in memory, behind a {@link FaultProxy}. While it runs, {@code s3://}
 * paths lead to it, in this JVM and in the children of a {@code local-cluster}. Its own methods
 * take such paths too, and go past the faults.
 */
public final class S3Server implements AutoCloseable {
  public static final String ACCESS_KEY = "MADEUPACCESSKEY";
  public static final String SECRET_KEY = "made-up-secret-key";

  private final S3Proxy server;
  private final FaultProxy faults;
  private final S3Client direct;
  private final AtomicInteger buckets = new AtomicInteger();

  public S3Server() throws Exception {
    server =
        S3Proxy.builder()
            .blobStore(BlobStores.create("transient", new Properties()))
            .awsAuthentication(AuthenticationType.AWS_V4, ACCESS_KEY, SECRET_KEY)
            .endpoint(URI.create("http://127.0.0.1:0"))
            .v4MaxNonChunkedRequestSize(1 << 30)
            .stopTimeout(0)
            .build();
    server.start();
    faults = new FaultProxy(server.getPort());
    var properties =
        Map.of(
            "aws.accessKeyId",
            ACCESS_KEY,
            "aws.secretAccessKey",
            SECRET_KEY,
            "aws.region",
            "us-east-1",
            "aws.endpointUrlS3",
            faults.endpoint().toString(),
            "aws.disableEc2Metadata",
            "true");
    properties.forEach(System::setProperty);
    direct =
        S3Client.builder()
            .httpClient(UrlConnectionHttpClient.create())
            .endpointOverride(directEndpoint())
            .forcePathStyle(true)
            .serviceConfiguration(
                it -> it.chunkedEncodingEnabled(false).expectContinueEnabled(false))
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .build();
  }

  public FaultProxy faults() {
    return faults;
  }

  public URI directEndpoint() {
    return URI.create("http://127.0.0.1:" + server.getPort());
  }

  /** What another process needs to reach it. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ACCESS_KEY_ID",
        ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY",
        SECRET_KEY,
        "AWS_REGION",
        "us-east-1",
        "AWS_ENDPOINT_URL",
        faults.endpoint().toString(),
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  /** Makes a bucket, and gives its path, such as {@code s3://bucket-1}. */
  public String newBucket() {
    String name = "bucket-" + buckets.incrementAndGet();
    direct.createBucket(it -> it.bucket(name));
    return "s3://" + name;
  }

  public void put(String path, String text) {
    put(path, text.getBytes(UTF_8));
  }

  public void put(String path, byte[] bytes) {
    direct.putObject(it -> it.bucket(bucket(path)).key(key(path)), RequestBody.fromBytes(bytes));
  }

  public byte[] get(String path) {
    return direct.getObjectAsBytes(it -> it.bucket(bucket(path)).key(key(path))).asByteArray();
  }

  public void delete(String path) {
    direct.deleteObject(it -> it.bucket(bucket(path)).key(key(path)));
  }

  /** The keys of all the objects whose paths start with this one. */
  public List<String> keys(String path) {
    return direct
        .listObjectsV2Paginator(it -> it.bucket(bucket(path)).prefix(key(path)))
        .contents()
        .stream()
        .map(S3Object::key)
        .filter(key -> !key.endsWith("/"))
        .toList();
  }

  /** The keys of a bucket's uploads that are neither completed nor aborted. */
  public List<String> openUploads(String path) {
    return direct.listMultipartUploads(it -> it.bucket(bucket(path))).uploads().stream()
        .map(MultipartUpload::key)
        .toList();
  }

  private static String bucket(String path) {
    return path.split("/", 4)[2];
  }

  private static String key(String path) {
    String[] parts = path.split("/", 4);
    return parts.length < 4 ? "" : parts[3];
  }

  /** The properties stay, so that a late request fails on loopback and goes nowhere else. */
  @Override
  public void close() throws Exception {
    direct.close();
    faults.close();
    server.stop();
  }
}
