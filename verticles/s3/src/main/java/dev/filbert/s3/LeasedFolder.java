package dev.filbert.s3;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.TemporaryFolder;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * A folder that its maker holds by writing an empty object, the lease, again and again. One whose
 * lease is missing, or old by the store's own clock, has been abandoned.
 */
final class LeasedFolder implements TemporaryFolder {
  private static final long serialVersionUID = 1;
  private static final String LEASE = ".lease";
  private static final int RENEWALS_PER_TERM = 5;
  private static final ScheduledExecutorService TIMER = Transfers.newPool("lease", 4);

  final Address address;
  private final Duration term;
  private final int partBytes;
  private transient boolean held;

  private LeasedFolder(Address address, Duration term, int partBytes) {
    this.address = address;
    this.term = term;
    this.partBytes = partBytes;
  }

  /** Makes a folder in one that holds only such folders. */
  static LeasedFolder in(Address parent, Duration term, int partBytes) throws IOException {
    var folder = new LeasedFolder(parent.child(UUID.randomUUID().toString()), term, partBytes);
    Store.put(folder.address.child(LEASE), new byte[0]);
    folder.held = true;
    renewLater(new WeakReference<>(folder), folder.interval());
    return folder;
  }

  Duration interval() {
    return term.dividedBy(RENEWALS_PER_TERM);
  }

  private static void renewLater(WeakReference<LeasedFolder> holder, Duration interval) {
    Runnable renewal =
        () -> {
          LeasedFolder folder = holder.get();
          if (folder != null && folder.renew()) {
            renewLater(holder, interval);
          }
        };
    var unused = TIMER.schedule(renewal, interval.toMillis(), MILLISECONDS);
  }

  private synchronized boolean renew() {
    try {
      held = held && leaseOf(address) != null;
      if (held) {
        Store.put(address.child(LEASE), new byte[0]);
      }
    } catch (IOException ignored) {
      // The next renewal may get through.
    }
    return held;
  }

  private static @Nullable Entry leaseOf(Address folder) throws IOException {
    return Store.head(folder.child(LEASE));
  }

  Entry requireLease() throws IOException {
    Entry lease = leaseOf(address);
    if (lease == null) {
      throw new IOException(
          "Cannot write in %s: its job has ended, or another took it for dead and removed it"
              .formatted(address));
    }
    return lease;
  }

  @Override
  public NewFile newFile(String name) throws IOException {
    return new Upload(address.child(name), partBytes) {
      /** The lease goes first, so either the removal finds this file or this finds no lease. */
      @Override
      public void commit() throws IOException {
        try {
          super.commit();
          requireLease();
        } catch (IOException e) {
          Transfers.despiteInterrupt(address.child(name), Store::delete);
          throw e;
        }
      }
    };
  }

  @Override
  public InputStream read(String name) throws IOException {
    Entry file = Store.head(address.child(name));
    if (file == null) {
      throw new IOException(address.child(name) + " has been deleted");
    }
    return new Download(file, 0, file.size);
  }

  /** Gives the folder up, and leaves its files. */
  synchronized void release() throws IOException {
    held = false;
    Store.delete(address.child(LEASE));
  }

  @Override
  public void remove() throws IOException {
    release();
    empty(address);
  }

  /** Removes a folder that {@link #isAbandoned}. */
  static void remove(Address folder) throws IOException {
    Store.delete(folder.child(LEASE));
    empty(folder);
  }

  private static void empty(Address folder) throws IOException {
    try {
      Multipart.abortBelow(folder, upload -> true);
    } finally {
      Store.delete(Store.below(folder).stream().map(file -> file.location).toList());
    }
  }

  /** Whether a folder beside this one has no holder. With {@code waits}, a doubt is waited out. */
  boolean isAbandoned(Address other, boolean waits) throws IOException {
    Entry first = leaseOf(other);
    for (Entry lease = first; first != null && lease != null; lease = leaseOf(other)) {
      if (requireLease().modified - lease.modified > term.toMillis()) {
        return true;
      } else if (!waits || lease.modified != first.modified) {
        return false;
      }
      Transfers.pause(interval().dividedBy(4));
    }
    return true;
  }

  /** Removes the abandoned folders beside this one. */
  void sweep(boolean waits) throws IOException {
    for (Entry entry : Store.children(address.parent())) {
      Address other = Address.of(entry.location);
      if (entry.type == Entry.Type.FOLDER && !other.equals(address) && isAbandoned(other, waits)) {
        remove(other);
      }
    }
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
