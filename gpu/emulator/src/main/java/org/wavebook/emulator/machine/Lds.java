package org.wavebook.emulator.machine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A work-group's local data share. */
public record Lds(Region region) {
  /** An LDS of this size. */
  public Lds(int bytes) {
    this(bytes, bytes, Arena.ofAuto());
  }

  /** The same in an arena, with the room that the hardware allots, in whole granules. */
  public Lds(int bytes, int allotted, Arena arena) {
    this(
        new Region(
            AddressSpace.LDS,
            bytes,
            bytes == 0 ? MemorySegment.NULL : arena.allocate(allotted + 3L & ~3, 64),
            0));
  }

  /**
   * The memory for an access past the size. The rest of the allotted room works; beyond it, a write
   * is dropped and a read gives zero.
   */
  public Region outside(long address, int bytes) {
    return new Region(AddressSpace.LDS, region.data().byteSize(), region.data(), 0)
        .orVoid(address, bytes);
  }
}
