package dev.filbert.transport;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts and authenticates bytes with AES-GCM. Thread-safe.
 *
 * <p>Sealed bytes are a salt, a serial number and segments. Each {@link Sealer} has its own salt,
 * from which its key is derived, and counts its nonces, so none repeats however long a secret is in
 * use. The layout is the same in every protocol version, so that versions can tell each other
 * apart.
 */
public final class Seal {
  private static final int SALT_BYTES = 16;
  private static final int HEADER_BYTES = SALT_BYTES + Long.BYTES;
  private static final int TAG_BYTES = 16;

  /**
   * The JVM uses the processor's AES instructions only in code that has been called thousands of
   * times. Small segments get there within megabytes; whole buffers would take gigabytes.
   */
  private static final int SEGMENT_BYTES = 2048;

  static final int MAX_KNOWN_SEALERS = 4096;
  private static final long RENEW_MILLIS = TimeUnit.MINUTES.toMillis(10);
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ThreadLocal<Cipher> CIPHER = ThreadLocal.withInitial(Seal::newCipher);

  private record Origin(SecretKey key, SeenSerials seen) {}

  private final byte[] rootKey;

  /** The youngest sealers, by salt. Once there are enough, any older one counts as a replay. */
  private final NavigableMap<BigInteger, Origin> origins = new TreeMap<>();

  /** A seal that opens only what was sealed with the same secret for the same purpose. */
  public Seal(String secret, String purpose) {
    rootKey = derive(secret, purpose);
  }

  /** 32 bytes that reveal neither the secret nor what it gives for another purpose. */
  public static byte[] derive(String secret, String purpose) {
    return hmac(utf8(secret), utf8("filbert " + purpose));
  }

  public Sealer newSealer() {
    return new Sealer();
  }

  /** Seals under a key of its own. Thread-safe. */
  public final class Sealer {
    private final byte[] salt = new byte[SALT_BYTES];
    private final long born = System.currentTimeMillis();
    private final SecretKey key;
    private final AtomicLong serials = new AtomicLong();

    /** The salt is the time in six bytes, and ten random ones. */
    private Sealer() {
      RANDOM.nextBytes(salt);
      ByteBuffer.wrap(salt).putInt((int) (born >> Short.SIZE)).putShort((short) born);
      key = keyOf(salt);
    }

    /** Itself or, before it is old enough for {@link #openOnce} to forget it, a new one. */
    Sealer renewed() {
      return Math.abs(System.currentTimeMillis() - born) < RENEW_MILLIS ? this : new Sealer();
    }

    /** Seals bytes so that they open only under the same {@code label}. */
    public byte[] seal(String label, byte[] plain) {
      byte[] sealed = new byte[HEADER_BYTES + plain.length + segments(plain.length) * TAG_BYTES];
      long serial = serials.getAndIncrement();
      ByteBuffer.wrap(sealed).put(salt).putLong(serial);
      crypt(Cipher.ENCRYPT_MODE, key, serial, label, plain, sealed);
      return sealed;
    }
  }

  /** The bytes that were sealed, unless they were changed or sealed otherwise. */
  public Optional<byte[]> open(String label, byte[] sealed) {
    return open(label, sealed, false);
  }

  /** Like {@link #open}, but a recorded copy that is played again does not open. */
  Optional<byte[]> openOnce(String label, byte[] sealed) {
    return open(label, sealed, true);
  }

  private Optional<byte[]> open(String label, byte[] sealed, boolean once) {
    int body = sealed.length - HEADER_BYTES;
    int length = body - (body / (SEGMENT_BYTES + TAG_BYTES) + 1) * TAG_BYTES;
    if (length < 0 || body != length + segments(length) * TAG_BYTES) {
      return Optional.empty();
    }
    BigInteger salt = new BigInteger(1, sealed, 0, SALT_BYTES);
    long serial = ByteBuffer.wrap(sealed).getLong(SALT_BYTES);
    SecretKey key = knownKey(salt).orElseGet(() -> keyOf(Arrays.copyOf(sealed, SALT_BYTES)));
    byte[] plain = new byte[length];
    if (!crypt(Cipher.DECRYPT_MODE, key, serial, label, plain, sealed)) {
      return Optional.empty();
    }
    return record(salt, key, serial) || !once ? Optional.of(plain) : Optional.empty();
  }

  private synchronized Optional<SecretKey> knownKey(BigInteger salt) {
    return Optional.ofNullable(origins.get(salt)).map(Origin::key);
  }

  /** Notes an authentic serial number, and returns whether it is new. */
  private synchronized boolean record(BigInteger salt, SecretKey key, long serial) {
    Origin origin = origins.computeIfAbsent(salt, s -> new Origin(key, new SeenSerials()));
    boolean forgotten =
        origins.size() > MAX_KNOWN_SEALERS && origins.pollFirstEntry().getKey().equals(salt);
    return !forgotten && origin.seen.add(serial);
  }

  /** Fills {@code sealed} from {@code plain} or the reverse, and returns whether all tags match. */
  private static boolean crypt(
      int mode, SecretKey key, long serial, String label, byte[] plain, byte[] sealed) {
    Cipher cipher = CIPHER.get();
    ByteBuffer nonce = ByteBuffer.allocate(12).putLong(serial);
    try {
      for (int segment = 0; segment < segments(plain.length); segment++) {
        nonce.putInt(Long.BYTES, segment);
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce.array()));
        if (segment == 0) {
          // The nonce ties the other segments to this one, and the length rules out a cut.
          cipher.updateAAD(utf8(plain.length + " " + label));
        }
        int plainAt = segment * SEGMENT_BYTES;
        int sealedAt = HEADER_BYTES + plainAt + segment * TAG_BYTES;
        int length = Math.min(SEGMENT_BYTES, plain.length - plainAt);
        if (mode == Cipher.ENCRYPT_MODE) {
          cipher.doFinal(plain, plainAt, length, sealed, sealedAt);
        } else {
          cipher.doFinal(sealed, sealedAt, length + TAG_BYTES, plain, plainAt);
        }
      }
      return true;
    } catch (AEADBadTagException e) {
      return false;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The last segment is never full, and may be empty. */
  private static int segments(int length) {
    return length / SEGMENT_BYTES + 1;
  }

  private SecretKey keyOf(byte[] salt) {
    return new SecretKeySpec(hmac(rootKey, salt), 0, 16, "AES");
  }

  private static byte[] hmac(byte[] key, byte[] data) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac.doFinal(data);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Cipher newCipher() {
    try {
      return Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
