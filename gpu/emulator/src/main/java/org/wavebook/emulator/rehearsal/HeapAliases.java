package org.wavebook.emulator.rehearsal;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.DeviceHeap;
import org.wavebook.emulator.dispatch.StrayAccesses;
import org.wavebook.emulator.machine.Region;

/**
 * Holds each access at the alias of a block from {@code malloc} against the block's description.
 *
 * @param units the memory of the {@link DeviceHeap}'s units
 */
record HeapAliases(MemorySegment units, Violations violations) implements StrayAccesses {
  @Override
  public @Nullable Region resolve(Stray stray) {
    return DeviceHeap.Alias.of(stray.access().address())
        .filter(alias -> alias.block() > 0)
        .map(alias -> resolve(stray, alias))
        .orElse(null);
  }

  private Region resolve(Stray stray, DeviceHeap.Alias alias) {
    long start = (long) alias.block() * DeviceHeap.UNIT_BYTES;
    MemorySegment description = units.asSlice(start - DeviceHeap.UNIT_BYTES);
    int bytes = description.get(ValueLayout.JAVA_INT_UNALIGNED, DeviceHeap.PAST) - 1;
    int generation = description.get(ValueLayout.JAVA_INT_UNALIGNED, DeviceHeap.GENERATION) & 0xff;
    if (bytes < 0 || generation != alias.generation()) {
      violations.add(stray, () -> "in a block from malloc or new that has been freed");
    } else if (!Violations.isWithin(stray, alias.offset(), bytes)) {
      violations.add(
          stray,
          () ->
              "at byte %s of a block from malloc or new; it has %s bytes"
                  .formatted(
                      alias.offset() < 0 ? alias.offset() : Math.max(alias.offset(), bytes),
                      bytes));
    }
    // What lies outside the block is left alone, since the descriptions of others are there.
    long address = stray.access().address();
    long size =
        Math.ceilDiv(Math.max(bytes, 0), DeviceHeap.UNIT_BYTES) * (long) DeviceHeap.UNIT_BYTES;
    return new Region(address - alias.offset(), size, units.asSlice(start), 0)
        .orVoid(address, stray.access().bytes());
  }
}
