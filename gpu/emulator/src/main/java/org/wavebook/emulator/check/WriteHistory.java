package org.wavebook.emulator.check;

import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.wavebook.emulator.machine.Region;

/**
 * The latest values of one address in global memory. Each write that changes it makes a version.
 */
final class WriteHistory {
  private static final int KEPT = 16;

  /** {@code stamp} is that of the write, or 0 for the value from before the launch. */
  record Version(long number, long value, long stamp) {}

  final Contention.Use use;
  private final Deque<Version> versions = new ArrayDeque<>();

  /** The stamp of the last volatile update's store, or 0, and the value that it had loaded. */
  long lastUpdate;

  long beforeLastUpdate;

  WriteHistory(Contention.Use use, long initial) {
    this.use = use;
    versions.add(new Version(0, initial, 0));
  }

  Version latest() {
    return versions.getLast();
  }

  void add(long value, long stamp) {
    versions.add(new Version(latest().number() + 1, value, stamp));
    if (versions.size() > KEPT) {
      versions.remove();
    }
  }

  /** The latest for which {@code isKnown} holds, or else the oldest that is kept. */
  Version oldestReadable(Predicate<Version> isKnown) {
    return versions.reversed().stream().filter(isKnown).findFirst().orElse(versions.getFirst());
  }

  /** The versions after the one with this number, the latest first. */
  Stream<Version> since(long number) {
    return versions.reversed().stream().takeWhile(version -> version.number() > number);
  }

  /** The value that memory has at an address. */
  static long read(Region region, long address, int bytes) {
    long value = 0;
    for (int i = bytes - 1; i >= 0; i--) {
      byte part = region.data().get(ValueLayout.JAVA_BYTE, address - region.base() + i);
      value = value << Byte.SIZE | Byte.toUnsignedLong(part);
    }
    return value;
  }
}
