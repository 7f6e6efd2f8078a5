package org.wavebook.emulator.machine;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The flat addresses of one device. Each allocation lies alone in the middle of a window, so that
 * an address names its allocation, and a bad index cannot reach another one.
 *
 * <p>Addresses have 47 bits, as on a GPU: a buffer descriptor has room for no more. That makes 768
 * windows of 128 GiB. When those run short, small allocations get one of 16,384 windows of 2 GiB.
 */
public final class AddressSpace {
  public static final int SLOT_BITS = 31;
  public static final int SLOTS = 1 << 16;
  private static final int WIDE_BITS = 37;
  private static final long FIRST_NARROW = 3L << 45;

  /** So many wide windows are kept for the allocations that fit no other. */
  private static final int RESERVED = 128;

  /** The flat address of byte 0 of a work-group's LDS. */
  public static final long LDS = 1L << WIDE_BITS;

  /** The flat address of byte 0 of a work-item's scratch memory. */
  public static final long SCRATCH = 2L << WIDE_BITS;

  private final Region[] regions = new Region[SLOTS];
  private final BitSet freed = new BitSet();
  private final Windows wide = new Windows(3L << WIDE_BITS, FIRST_NARROW, WIDE_BITS);
  private final Windows narrow = new Windows(FIRST_NARROW, (long) SLOTS << SLOT_BITS, SLOT_BITS);

  /** Made when host code first needs it. */
  private @Nullable RegionTable table;

  /** The numbers of the open readers, and what waits for those that were open before it. */
  private final NavigableSet<Long> readers = new TreeSet<>();

  private final Deque<Map.Entry<Long, Runnable>> deferred = new ArrayDeque<>();
  private long nextReader;

  /** Leave to use the regions: while it is open, the memory of none is released. */
  public final class Reader implements AutoCloseable {
    /** The address of the {@link RegionTable}; 0 for the interpreter, which needs none. */
    public final long tableAddress;

    private final long number = nextReader++;

    private Reader(long tableAddress) {
      this.tableAddress = tableAddress;
      readers.add(number);
    }

    @Override
    public void close() {
      synchronized (AddressSpace.this) {
        readers.remove(number);
        releaseDeferred();
      }
    }
  }

  /** An empty address space. */
  public AddressSpace() {
    Arrays.fill(regions, Region.NONE);
  }

  /** Whether two addresses lie in the same window. */
  public static boolean near(long one, long other) {
    return (one ^ other) >>> (other < FIRST_NARROW ? WIDE_BITS : SLOT_BITS) == 0;
  }

  /** Whether an address is neither in LDS nor in scratch memory. */
  public static boolean isGlobal(long address) {
    return !near(address, LDS) && !near(address, SCRATCH);
  }

  /** Gives the first {@code size} bytes of {@code data} an address, if a window is free. */
  public Optional<Region> map(MemorySegment data, long size) {
    return map(data, size, null);
  }

  /** The same for a region that keeps track of what is written. */
  public synchronized Optional<Region> map(
      MemorySegment data, long size, @Nullable UnwrittenBytes unwritten) {
    boolean crowded = wide.free <= RESERVED && size <= 1L << (SLOT_BITS - 1);
    return (crowded ? narrow : wide).take(data, size, unwritten);
  }

  /** The regions that have addresses. */
  public synchronized List<Region> regions() {
    List<Region> all = new ArrayList<>();
    for (Region region : regions) {
      if (region.base() != 0 && (all.isEmpty() || all.getLast().base() != region.base())) {
        all.add(region);
      }
    }
    return all;
  }

  /** Has new regions get the addresses that they would get in another space. */
  public synchronized void follow(AddressSpace other) {
    wide.next = other.wide.next;
    narrow.next = other.narrow.next;
  }

  /** Gives a region the addresses that it has, in place of any other that had them. */
  public synchronized void put(Region region) {
    Windows windows = region.base() < FIRST_NARROW ? wide : narrow;
    windows.release(region);
    windows.fill(region.base() & -windows.bytes, region, false);
    windows.free--;
  }

  /**
   * Takes a region's addresses away, and runs {@code release} once no running kernel can be using
   * it.
   */
  public synchronized void unmap(Region region, Runnable release) {
    (region.base() < FIRST_NARROW ? wide : narrow).release(region);
    deferred.add(Map.entry(nextReader, release));
    releaseDeferred();
  }

  /** Puts other memory behind a region's addresses, and releases the old as {@link #unmap} does. */
  public synchronized Region remap(Region region, MemorySegment data, Runnable release) {
    Region moved = new Region(region.base(), region.size(), data, 0);
    unmap(region, release);
    put(moved);
    return moved;
  }

  /** Opens the regions to the interpreter. */
  public synchronized Reader hold() {
    return new Reader(0);
  }

  /** Opens the regions to host code. */
  public synchronized Reader read() {
    if (table == null) {
      table = new RegionTable();
      for (int slot = 0; slot < SLOTS; ) {
        int past = slot + (slot < FIRST_NARROW >>> SLOT_BITS ? 1 << (WIDE_BITS - SLOT_BITS) : 1);
        if (regions[slot].base() != 0) {
          table.fill(slot, past, regions[slot]);
        }
        slot = past;
      }
    }
    return new Reader(table.address());
  }

  private void releaseDeferred() {
    while (!deferred.isEmpty()
        && (readers.isEmpty() || deferred.element().getKey() <= readers.first())) {
      deferred.remove().getValue().run();
    }
  }

  /** The region in the window of {@code address}, which may lie outside it. */
  public Region around(long address) {
    long slot = address >>> SLOT_BITS;
    return slot < SLOTS ? regions[(int) slot] : Region.NONE;
  }

  /** Whether the window of an address held a region once, and holds none now. */
  public synchronized boolean wasFreed(long address) {
    long slot = address >>> SLOT_BITS;
    return slot < SLOTS && freed.get((int) slot);
  }

  /** They are taken in turn, so that a stale pointer goes on faulting for as long as possible. */
  private final class Windows {
    private final long start;
    private final long end;
    private final long bytes;
    private long next;
    private long free;

    Windows(long start, long end, int bits) {
      this.start = start;
      this.end = end;
      bytes = 1L << bits;
      next = start;
      free = (end - start) >>> bits;
    }

    Optional<Region> take(MemorySegment data, long size, @Nullable UnwrittenBytes unwritten) {
      if (free == 0 || size > bytes) {
        return Optional.empty();
      }
      long window;
      do {
        window = next;
        next = next + bytes < end ? next + bytes : start;
      } while (around(window).base() != 0);
      long margin = size <= bytes / 2 ? bytes / 2 : (bytes - size) / 2 & -4096;
      Region region = new Region(window + margin, size, data, 0, unwritten);
      fill(window, region, false);
      free--;
      return Optional.of(region);
    }

    void release(Region region) {
      if (around(region.base()).base() == region.base()) {
        fill(region.base() & -bytes, Region.NONE, true);
        free++;
      }
    }

    @SuppressWarnings("ReachabilityFenceUsage") // The lambda keeps it from the collector.
    private void fill(long window, Region region, boolean isFreed) {
      int first = (int) (window >>> SLOT_BITS);
      int past = (int) ((window + bytes) >>> SLOT_BITS);
      Arrays.fill(regions, first, past, region);
      freed.set(first, past, isFreed);
      if (table != null) {
        MemorySegment old = table.fill(first, past, region);
        if (isFreed) {
          deferred.add(Map.entry(nextReader, () -> Reference.reachabilityFence(old)));
        }
      }
    }
  }
}
