package org.wavebook.emulator.machine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A run of flat addresses and the memory behind it.
 *
 * @param laneStride how far apart the lanes' own copies lie in {@code data}; 0 if all share one
 * @param unwritten null unless checks are to know which bytes nothing has written
 */
public record Region(
    long base, long size, MemorySegment data, int laneStride, @Nullable UnwrittenBytes unwritten) {
  /** Holds no address. */
  public static final Region NONE = new Region(0, 0, MemorySegment.NULL, 0);

  /** One whose bytes all count as written. */
  public Region(long base, long size, MemorySegment data, int laneStride) {
    this(base, size, data, laneStride, null);
  }

  /** Whether all of these bytes lie inside. */
  public boolean holds(long address, long bytes) {
    long offset = address - base;
    return offset >= 0 && offset <= size - bytes;
  }

  /** This if it holds these bytes; else one in which they read as 0, and a write is dropped. */
  public Region orVoid(long address, int bytes) {
    return holds(address, bytes)
        ? this
        : new Region(
            address, bytes, MemorySegment.ofArray(new long[Math.ceilDiv(bytes, Long.BYTES)]), 0);
  }

  /** One with a copy of its bytes, and of which of them are unwritten. */
  public Region copy(Arena arena) {
    UnwrittenBytes copied = null;
    if (unwritten != null) {
      copied = new UnwrittenBytes(size);
      copied.markWritten(0, size);
      copied.inherit(0, unwritten, 0, size);
    }
    return new Region(base, size, arena.allocate(data.byteSize(), 64).copyFrom(data), 0, copied);
  }

  /** Where an address lies in {@link #data()} for a lane. */
  public long offset(long address, int lane) {
    return address - base + (long) lane * laneStride;
  }
}
