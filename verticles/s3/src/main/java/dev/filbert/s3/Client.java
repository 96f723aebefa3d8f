package dev.filbert.s3;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;

/** The process's one client, which the SDK sets up from its usual places, and its errors. */
final class Client {
  private static final int ATTEMPTS = 8;

  private static @Nullable S3Client client;
  private static List<String> builtWith = List.of();

  /** The store's own answer, once trying again has not helped. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    final int status;

    Refused(String message, int status) {
      super(message);
      this.status = status;
    }

    void ignoreIfMissing() throws Refused {
      if (status != 404) {
        throw this;
      }
    }
  }

  private Client() {}

  /** Makes one request. Its error has no cause, since a store's reply may quote the access key. */
  static <T> T call(String verb, Address address, Function<S3Client, T> request)
      throws IOException {
    try {
      return request.apply(current());
    } catch (AbortedException e) {
      throw new InterruptedIOException("Interrupted at " + address);
    } catch (AwsServiceException e) {
      throw new Refused("Cannot %s %s: %s".formatted(verb, address, reason(e)), e.statusCode());
    } catch (SdkException e) {
      throw new IOException("Cannot %s %s: %s".formatted(verb, address, e.getMessage()));
    }
  }

  private static String reason(AwsServiceException e) {
    String code = Objects.requireNonNullElse(e.awsErrorDetails().errorCode(), "");
    String answer = ("the store answered " + e.statusCode() + " " + code).strip();
    if (code.equals("NoSuchBucket")) {
      return "the bucket does not exist";
    } else if (e.statusCode() == 301 || code.equals("AuthorizationHeaderMalformed")) {
      return answer + ". Set AWS_REGION to the region of the bucket.";
    } else if (e.statusCode() == 401 || e.statusCode() == 403 || code.matches(".*(Token|KeyId)")) {
      return answer + ". The credentials are wrong or out of date, or lack the permission.";
    }
    String message = Objects.requireNonNullElse(e.awsErrorDetails().errorMessage(), "no reason");
    return answer + " (" + message.replaceAll("Credential=\\S*", "Credential=...") + ")";
  }

  /** A program may point the SDK at another store between jobs. */
  private static synchronized S3Client current() {
    List<String> settings =
        Stream.of(
                "endpointUrl",
                "endpointUrlS3",
                "region",
                "profile",
                "requestChecksumCalculation",
                "maxAttempts")
            .map(name -> System.getProperty("aws." + name, ""))
            .toList();
    if (client == null || !settings.equals(builtWith)) {
      client = build();
      builtWith = settings;
    }
    return client;
  }

  private static S3Client build() {
    var retries =
        AwsRetryStrategy.standardRetryStrategy().toBuilder()
            .maxAttempts(SdkSystemSetting.AWS_MAX_ATTEMPTS.getIntegerValue().orElse(ATTEMPTS))
            // Many tasks are throttled at once, and none of them should give up for that.
            .circuitBreakerEnabled(false)
            .retryOnExceptionOrCauseInstanceOf(XMLStreamException.class)
            .retryOnException(Client::isPassing);
    S3EndpointProvider endpoints = S3EndpointProvider.defaultProvider();
    return S3Client.builder()
        .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(Duration.ofMinutes(1)))
        .overrideConfiguration(it -> it.retryStrategy(retries.build()))
        .serviceConfiguration(it -> it.expectContinueEnabled(false))
        // Few other stores have a host name for each bucket.
        .endpointProvider(
            asked ->
                endpoints.resolveEndpoint(
                    asked.endpoint() == null
                        ? asked
                        : asked.toBuilder().forcePathStyle(true).build()))
        .build();
  }

  /** Two conditional writes have met, or an error has come in the body of a 200. */
  private static boolean isPassing(Throwable failure) {
    return failure instanceof AwsServiceException e
        && (e.statusCode() == 409 || e.statusCode() == 200);
  }
}
