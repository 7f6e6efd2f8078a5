package org.wavebook.emulator;

import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.wavebook.emulator.machine.Region;

/**
 * A buffer behind the caches of "Memory Model" in LLVM's AMDGPU guide. No two blocks share a cache,
 * nor on RDNA two waves an L0. A line stays until it is invalidated, and on gfx942 and gfx950 a
 * store stays in its block's L2 until it is written back.
 */
final class HostileMemory {
  private static final int LINE = 64;

  /** The caches of a block or of a wave. */
  static final class Caches {
    private final Map<Integer, byte[]> lines = new HashMap<>();
    private final Map<Integer, Byte> dirty = new HashMap<>();
  }

  final Region region;
  final byte[] bytes;

  /** Counts the writes that changed something. */
  int changes;

  HostileMemory(Region region) {
    this.region = region;
    bytes = region.data().toArray(ValueLayout.JAVA_BYTE);
  }

  /**
   * Reads a byte through some caches, the nearest first.
   *
   * @param bypassed how many of them miss
   */
  byte read(List<Caches> path, int bypassed, int at) {
    if (path.isEmpty()) {
      return bytes[at];
    }
    Caches cache = path.getFirst();
    List<Caches> rest = path.subList(1, path.size());
    if (bypassed > 0) {
      byte value = cache.dirty.getOrDefault(at, read(rest, bypassed - 1, at));
      update(cache, at, value);
      return value;
    }
    byte[] line = cache.lines.get(at / LINE);
    if (line == null) {
      line = new byte[LINE];
      for (int i = 0, first = at & -LINE; i < LINE; i++) {
        line[i] = cache.dirty.getOrDefault(first + i, read(rest, 0, first + i));
      }
      cache.lines.put(at / LINE, line);
    }
    return line[at % LINE];
  }

  /** Writes a byte to the caches that hold it, and to memory unless it {@code staysDirty}. */
  void write(List<Caches> path, boolean staysDirty, int at, byte value) {
    changes += read(path, path.size(), at) == value ? 0 : 1;
    path.forEach(cache -> update(cache, at, value));
    if (staysDirty) {
      path.getLast().dirty.put(at, value);
    } else {
      path.forEach(cache -> cache.dirty.remove(at));
      changes += bytes[at] == value ? 0 : 1;
      bytes[at] = value;
    }
  }

  void writeBack(Caches cache) {
    changes += cache.dirty.size();
    cache.dirty.forEach((at, value) -> bytes[at] = value);
    cache.dirty.clear();
  }

  static void invalidate(Caches... caches) {
    Stream.of(caches).forEach(cache -> cache.lines.clear());
  }

  private static void update(Caches cache, int at, byte value) {
    byte[] line = cache.lines.get(at / LINE);
    if (line != null) {
      line[at % LINE] = value;
    }
  }
}
