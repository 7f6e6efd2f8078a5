package org.wavebook.compiler.api;

import java.util.Optional;

/**
 * The variable from which {@code malloc} in device code takes its blocks, as heap.h lays it out.
 */
public final class DeviceHeap {
  /** The values of its first word in a rehearsal. */
  public static final int REHEARSED = 1;

  public static final int ALIASED = 2;

  /** The units end the variable. A block is known by its first, and described in the one before. */
  public static final int UNIT_BYTES = 16;

  public static final int UNITS = (8 << 20) / UNIT_BYTES;

  /**
   * The offsets in a description of the block's size plus 1, or 0 if it is free, and of its
   * generation.
   */
  public static final int PAST = 8;

  public static final int GENERATION = 12;

  /** An address at a block's alias, which has the low byte of the block's generation. */
  public record Alias(int block, int generation, int offset) {
    /** The one that an address is, if any. */
    public static Optional<Alias> of(long address) {
      return address >>> 60 != 2
          ? Optional.empty()
          : Optional.of(
              new Alias(
                  (int) (address >>> 32) & (UNITS - 1),
                  (int) (address >>> 52) & 0xff,
                  (int) address ^ Integer.MIN_VALUE));
    }
  }

  private DeviceHeap() {}

  /** Whether a symbol is the variable's. */
  public static boolean isVariable(String symbol) {
    return symbol.startsWith("_Z9__wb_heap");
  }

  /** Whether a symbol is that of the function that takes a size, and gives a block or null. */
  public static boolean isAllocator(String symbol) {
    return symbol.startsWith("_Z13__wb_allocate");
  }
}
