package dev.filbert.formats.compression;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.filbert.host.bus.Refusal;
import dev.filbert.io.Compression;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/**
 * The compressions that this module adds to every text format, which {@code ServiceLoader} finds.
 * Each reads all of the streams that were joined into a file.
 */
public final class Compressions {
  private static final int BUFFER_BYTES = 64 << 10;

  private Compressions() {}

  private abstract static class Joined implements Compression {
    @Override
    public boolean joins() {
      return true;
    }
  }

  /** Zstandard. */
  public static final class Zstandard extends Joined {
    /** The window of {@code zstd --long=31}, the largest that there is. */
    private static final int MAX_WINDOW_BITS = 31;

    @Override
    public String ending() {
      return ".zst";
    }

    @Override
    public InputStream decompress(InputStream in) throws IOException {
      return new ZstdInputStreamNoFinalizer(in).setLongMax(MAX_WINDOW_BITS);
    }

    @Override
    public OutputStream compress(OutputStream out) throws IOException {
      return new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
    }
  }

  /** Bzip2. */
  public static final class Bzip2 extends Joined {
    @Override
    public String ending() {
      return ".bz2";
    }

    @Override
    public InputStream decompress(InputStream in) throws IOException {
      return new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
    }

    @Override
    public OutputStream compress(OutputStream out) throws IOException {
      return new BZip2CompressorOutputStream(out);
    }
  }

  /** XZ. */
  public static final class Xz extends Joined {
    /** The dictionary lies in the heap, and that of {@code xz -9} takes 64 MiB. */
    private static final int MAX_MEMORY_KIB = 257 << 10;

    /** The usual level, 6, needs 94 MiB in each task that writes. */
    private static final int LEVEL = 2;

    @Override
    public String ending() {
      return ".xz";
    }

    @Override
    public InputStream decompress(InputStream compressed) throws IOException {
      var buffered = new BufferedInputStream(compressed, BUFFER_BYTES);
      return new FilterInputStream(new XZInputStream(buffered, MAX_MEMORY_KIB)) {
        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          try {
            return in.read(into, offset, length);
          } catch (MemoryLimitException e) {
            throw new Refusal("its dictionary is over the limit of 256 MiB. Unpack it first.");
          }
        }
      };
    }

    @Override
    public OutputStream compress(OutputStream out) throws IOException {
      return new XZOutputStream(out, new LZMA2Options(LEVEL));
    }
  }

  /** The frames of the {@code lz4} command. */
  public static final class Lz4 extends Joined {
    @Override
    public String ending() {
      return ".lz4";
    }

    @Override
    public InputStream decompress(InputStream in) throws IOException {
      // The reader of lz4-java refuses blocks that refer to earlier ones.
      return new FramedLZ4CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
    }

    @Override
    public OutputStream compress(OutputStream out) throws IOException {
      return new LZ4FrameOutputStream(
          out, BLOCKSIZE.SIZE_256KB, FLG.Bits.BLOCK_INDEPENDENCE, FLG.Bits.CONTENT_CHECKSUM);
    }
  }
}
