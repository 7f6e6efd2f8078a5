package org.wavebook.runtime.internal.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Cleaner;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.OutOfDeviceMemoryException;
import org.wavebook.runtime.spi.Placement;

/** Device memory that is freed when it is closed, or once nothing refers to it. */
public final class Allocation implements AutoCloseable {
  public static final Cleaner CLEANER = Cleaner.create();

  /** The collector does not see device memory, so it is asked to run after this much. */
  private static final long BYTES_BETWEEN_COLLECTIONS = 1L << 30;

  private static final AtomicLong BYTES_SINCE_COLLECTION = new AtomicLong();
  private static final Duration TIME_TO_FREE = Duration.ofMillis(200);

  private static final int CHUNK_BYTES = 4 << 20;

  /** Keeps the deferred launches that write it alive. */
  final Set<DeferredLaunch> writers = ConcurrentHashMap.newKeySet();

  final Provenance provenance = new Provenance();

  /** Counts the times that the host has read it. */
  final AtomicLong reads = new AtomicLong();

  /** Says where a program made it, as in "the 400 bytes from hipMalloc at main.hip:7". */
  private volatile @Nullable Supplier<String> origin;

  private final Backend backend;
  private final Backend.Memory memory;
  private final long bytes;
  private final Cleaner.@Nullable Cleanable freeing;
  private boolean counted;
  private volatile boolean closed;
  private volatile boolean escaped;

  private Allocation(Backend backend, Backend.Memory memory, long bytes, boolean owner) {
    this.backend = backend;
    this.bytes = bytes;
    this.memory = memory;
    freeing = owner ? CLEANER.register(this, memory::free) : null;
  }

  /** Memory that something else frees, such as a module's variable. */
  static Allocation view(Backend backend, Backend.Memory memory, long bytes) {
    return new Allocation(backend, memory, bytes, false);
  }

  /** Takes over a block that is certain to be closed. */
  public static Allocation adopt(Backend backend, Backend.Memory memory) {
    return new Allocation(backend, memory, memory.bytes(), true);
  }

  public static Allocation of(Backend backend, long bytes) {
    return of(backend, bytes, Placement.DEVICE);
  }

  public static Allocation of(Backend backend, long bytes, Placement placement) {
    if (bytes > backend.info().memoryBytes()) {
      throw new OutOfDeviceMemoryException(backend.info(), bytes);
    }
    if (BYTES_SINCE_COLLECTION.addAndGet(bytes) > BYTES_BETWEEN_COLLECTIONS) {
      BYTES_SINCE_COLLECTION.set(0);
      System.gc();
    }
    Allocation allocation = allocate(backend, bytes, placement);
    allocation.counted = true;
    return allocation;
  }

  /** Memory that is certain to be closed, and so does not count towards a collection. */
  static Allocation temporary(Backend backend, long bytes) {
    return allocate(backend, bytes, Placement.DEVICE);
  }

  private static Allocation allocate(Backend backend, long bytes, Placement placement) {
    try {
      return new Allocation(backend, backend.allocate(bytes, placement), bytes, true);
    } catch (OutOfDeviceMemoryException full) {
      System.gc();
      try {
        Thread.sleep(TIME_TO_FREE);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw full;
      }
      return new Allocation(backend, backend.allocate(bytes, placement), bytes, true);
    }
  }

  /** Why the memory cannot be used, as the end of a sentence, or "" if it can. */
  public String defect() {
    if (closed) {
      return "is closed.";
    }
    return memory.isLost() ? "lost its contents " + memory.lostWhen() + ". Make it again." : "";
  }

  /** The memory, once no deferred launch is still to write it. */
  public Backend.Memory forReading() {
    DeferredLaunch.complete(launch -> launch.writes(this));
    reads.incrementAndGet();
    return memory();
  }

  /** The memory, once no deferred launch is still to use it, for the host to fill a range. */
  public Backend.Memory forWriting(long offset, long length) {
    DeferredLaunch.complete(launch -> launch.touches(this));
    provenance.writtenByHost(offset, offset + length, false);
    return memory();
  }

  /** Fills a range from the host. */
  public void write(long offset, MemorySegment data) {
    forWriting(offset, data.byteSize()).write(offset, data);
    provenance.writtenByHost(offset, offset + data.byteSize(), isZero(data));
  }

  static boolean isZero(MemorySegment data) {
    long size = data.byteSize();
    return size == 0
        || (data.get(ValueLayout.JAVA_BYTE, 0) == 0
            && MemorySegment.mismatch(data, 0, size - 1, data, 1, size) < 0);
  }

  boolean isZeroIn(ByteRanges.Span span) {
    return allChunksMatch(this, span, (own, _) -> isZero(own));
  }

  public long address() {
    return memory().address();
  }

  /** The memory as it is now, whatever is deferred. */
  public Backend.Memory memory() {
    if (!defect().isEmpty()) {
      throw new WavebookException("This buffer " + defect());
    }
    return memory;
  }

  public long bytes() {
    return bytes;
  }

  /** Notes that its address may be stored on the device from now on. */
  public void escape() {
    if (!escaped) {
      escaped = true;
      provenance.escaped(Escapes.on(backend).add(this));
    }
  }

  public void setOrigin(Supplier<String> origin) {
    this.origin = origin;
  }

  public Optional<String> origin() {
    return Optional.ofNullable(origin).map(Supplier::get);
  }

  public boolean hasEscaped() {
    return escaped;
  }

  /** Fills a range with zeros. */
  public void clear(long offset, long length) {
    MemorySegment zeros = chunk();
    for (long at = 0; at < length; at += CHUNK_BYTES) {
      memory().write(offset + at, zeros.asSlice(0, Math.min(length - at, CHUNK_BYTES)));
    }
  }

  /** Gives {@code reader} each part of the contents in turn, with its offset. */
  void readInChunks(ObjLongConsumer<MemorySegment> reader) {
    MemorySegment room = chunk();
    for (long at = 0; at < bytes; at += CHUNK_BYTES) {
      reader.accept(read(at, room), at);
    }
  }

  boolean hasSameContents(Allocation other) {
    return allChunksMatch(
        other, new ByteRanges.Span(0, bytes), (own, theirs) -> own.mismatch(theirs) < 0);
  }

  /** Gives {@code test} each part of a range here and in {@code other}, for as long as it holds. */
  boolean allChunksMatch(
      Allocation other, ByteRanges.Span span, BiPredicate<MemorySegment, MemorySegment> test) {
    int size = (int) Math.min(span.end() - span.start(), CHUNK_BYTES);
    MemorySegment own = MemorySegment.ofArray(new byte[size]);
    MemorySegment theirs = MemorySegment.ofArray(new byte[size]);
    for (long at = span.start(); at < span.end(); at += size) {
      long part = Math.min(span.end() - at, size);
      if (!test.test(read(at, own.asSlice(0, part)), other.read(at, theirs.asSlice(0, part)))) {
        return false;
      }
    }
    return true;
  }

  private MemorySegment chunk() {
    return MemorySegment.ofArray(new byte[(int) Math.min(bytes, CHUNK_BYTES)]);
  }

  private MemorySegment read(long offset, MemorySegment room) {
    MemorySegment part = room.asSlice(0, Math.min(bytes - offset, room.byteSize()));
    memory().read(offset, part);
    return part;
  }

  Backend backend() {
    return backend;
  }

  public boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    if (closed || freeing == null) {
      return;
    } else if (counted) {
      DeferredLaunch.beforeClosing(this);
      BYTES_SINCE_COLLECTION.updateAndGet(since -> Math.max(since - bytes, 0));
    }
    closed = true;
    freeing.clean();
  }
}
