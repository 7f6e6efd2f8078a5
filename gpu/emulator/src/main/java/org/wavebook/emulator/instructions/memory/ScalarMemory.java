package org.wavebook.emulator.instructions.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.wavebook.emulator.instructions.Semantics;
import org.wavebook.emulator.instructions.Site;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.machine.WaveOp;
import org.wavebook.isa.instruction.Operand;

/** Loads and stores of scalar registers, through a pointer or a buffer descriptor. */
public final class ScalarMemory {
  /**
   * Where an instruction's data lies.
   *
   * @param base the scalar registers of the pointer or the descriptor
   */
  public record Place(int base, boolean buffer, int scalarOffset, int offset) implements Locator {
    static Place of(Site site) {
      boolean immediate = site.operand(2) instanceof Operand.Bits;
      return new Place(
          site.scalarPair(1),
          site.instruction.mnemonic().startsWith("s_buffer_"),
          immediate ? site.code.constant(0) : site.scalar(2),
          site.number("offset", 0) + (immediate ? (int) site.immediate(2) : 0));
    }

    /** The low bits of an address are ignored, as far as the size of the access asks. */
    long address(Wave wave, int bytes) {
      long start = buffer ? wave.pair(base) << 16 >>> 16 : wave.pair(base);
      return start + distance(wave) & -Math.min(bytes, 4);
    }

    /** How many of these bytes are in range, counting a word in if its first byte is. */
    int inRange(Wave wave, int bytes) {
      if (!buffer) {
        return bytes;
      }
      long size =
          Math.max(wave.s[base + 1] >>> 16 & 0x3fff, 1) * Integer.toUnsignedLong(wave.s[base + 2]);
      return Math.clamp(size - distance(wave) + 3 & ~3, 0, bytes);
    }

    @Override
    public long locate(Wave wave, int lane, int bytes) {
      return inRange(wave, bytes) == bytes ? address(wave, bytes) : BufferResource.OUTSIDE;
    }

    private long distance(Wave wave) {
      return Integer.toUnsignedLong(wave.s[scalarOffset]) + offset;
    }
  }

  private ScalarMemory() {}

  public static void addTo(Semantics table) {
    for (String prefix : List.of("s_", "s_buffer_")) {
      for (int words : new int[] {1, 2, 3, 4, 8, 16}) {
        String dwords = MemoryInstructions.dwords(words);
        table.add(
            "%sload_%s %1$sload_b%s".formatted(prefix, dwords, 32 * words),
            site -> site.emit(new Load(site.scalarTarget(0), words, Place.of(site))));
        table.add(prefix + "store_" + dwords, site -> store(site, words));
      }
      for (int bytes : new int[] {1, 2}) {
        table.add(
            prefix + "load_u" + 8 * bytes, site -> loadSmall(site, bytes, (1 << (8 * bytes)) - 1));
        table.add(prefix + "load_i" + 8 * bytes, site -> loadSmall(site, bytes, -1));
      }
    }
  }

  /** A load of whole words. */
  public record Load(int target, int words, Place place) implements WaveOp {
    @Override
    public void run(Wave wave) {
      long flat = place.address(wave, 4);
      int read = place.inRange(wave, 4 * words) / 4;
      if (read > 0) {
        Region region = wave.resolve(flat, bytesAt(wave, flat, read), false, wave.firstLane());
        for (int i = 0; i < read; i++) {
          wave.s[target + i] = region.data().get(JAVA_INT_UNALIGNED, flat - region.base() + 4L * i);
        }
      }
      for (int i = read; i < words; i++) {
        wave.s[target + i] = 0;
      }
    }

    /** Notes the access that host code has made for it. */
    public void note(Wave wave, long flat, Accesses accesses) {
      accesses.add(flat, bytesAt(wave, flat, words), false, wave.firstLane());
    }

    /** The compiler reads a byte or a short as a whole word, and memory is padded for that. */
    private static int bytesAt(Wave wave, long flat, int words) {
      Region region = wave.around(flat);
      return region.size() % 4 == 0
          ? 4 * words
          : Math.clamp(region.base() + region.size() - flat, 4 * words - 3, 4 * words);
    }
  }

  private static void loadSmall(Site site, int bytes, int mask) {
    int target = site.scalarTarget(0);
    Place place = Place.of(site);
    site.emit(
        wave -> {
          long flat = place.locate(wave, 0, bytes);
          int value = 0;
          if (flat != BufferResource.OUTSIDE) {
            Region region = wave.resolve(flat, bytes, false, wave.firstLane());
            long at = flat - region.base();
            value =
                bytes == 1
                    ? region.data().get(JAVA_BYTE, at)
                    : region.data().get(JAVA_SHORT_UNALIGNED, at);
          }
          wave.s[target] = value & mask;
        });
  }

  private static void store(Site site, int words) {
    int source = site.scalar(0);
    Place place = Place.of(site);
    site.emit(
        wave -> {
          long flat = place.address(wave, 4);
          int bytes = place.inRange(wave, 4 * words);
          if (bytes > 0) {
            Region region = wave.resolve(flat, bytes, true, wave.firstLane());
            MemorySegment.copy(
                wave.s, source, region.data(), JAVA_INT_UNALIGNED, flat - region.base(), bytes / 4);
          }
        });
  }
}
