package org.wavebook.emulator.rehearsal;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.isa.abi.Elf;

/**
 * Gives the device variables of an instrumented build the values that they have in the launch's own
 * build. A pointer to a variable or a function of that build then points to the one of its name.
 */
final class VariableCopy {
  private final Executable.Entry original;
  private final Executable.Entry build;
  private final Map<String, Elf.Symbol> twins = new HashMap<>();
  private final NavigableMap<Long, Elf.Symbol> byAddress = new TreeMap<>();

  VariableCopy(Executable.Entry original, Executable.Entry build) {
    this.original = original;
    this.build = build;
    build.codeObject().elf().symbols().forEach(symbol -> twins.put(symbol.name(), symbol));
    for (Elf.Symbol symbol : original.codeObject().elf().symbols()) {
      Elf.Symbol twin = twins.get(symbol.name());
      if (twin != null
          && symbol.size() > 0
          && (symbol.isFunction() || twin.size() >= symbol.size())
          && original.build().ir().definitions().containsKey(symbol.name())) {
        byAddress.put(symbol.address(), symbol);
      }
    }
  }

  /** Copies from one image to the other, and returns the offsets there of the pointers into it. */
  Set<Long> copy(MemorySegment from, MemorySegment to) {
    Set<Long> pointers = new HashSet<>();
    Map<Long, Long> linked = new HashMap<>();
    for (Elf.Pointer pointer : build.codeObject().elf().pointers()) {
      linked.put(pointer.address(), build.image() + pointer.target());
      pointers.add(pointer.address());
    }
    for (Elf.Symbol symbol : byAddress.values()) {
      if (symbol.isFunction() || symbol.address() + symbol.size() > from.byteSize()) {
        continue;
      }
      long start = inBuild(symbol, symbol.address());
      MemorySegment.copy(from, symbol.address(), to, start, symbol.size());
      for (long at = start; at + Long.BYTES <= start + symbol.size(); at += Long.BYTES) {
        long target = to.get(JAVA_LONG_UNALIGNED, at) - original.image();
        Elf.Symbol named = target >= 0 && target <= from.byteSize() ? around(target) : null;
        if (named != null) {
          to.set(JAVA_LONG_UNALIGNED, at, build.image() + inBuild(named, target));
          pointers.add(at);
        }
      }
    }
    // The linker knows best what an unchanged pointer means: a literal, or the end of an array.
    for (Elf.Pointer pointer : original.codeObject().elf().pointers()) {
      Elf.Symbol holder = around(pointer.address());
      if (holder != null
          && pointer.address() < holder.address() + holder.size()
          && from.get(JAVA_LONG_UNALIGNED, pointer.address())
              == original.image() + pointer.target()) {
        long at = inBuild(holder, pointer.address());
        to.set(JAVA_LONG_UNALIGNED, at, linked.getOrDefault(at, to.get(JAVA_LONG_UNALIGNED, at)));
      }
    }
    return pointers;
  }

  /** The symbol that has this offset of the original image, or ends there. */
  private Elf.@Nullable Symbol around(long offset) {
    Map.Entry<Long, Elf.Symbol> below = byAddress.floorEntry(offset);
    return below != null && offset - below.getKey() <= below.getValue().size()
        ? below.getValue()
        : null;
  }

  private long inBuild(Elf.Symbol symbol, long offset) {
    return Objects.requireNonNull(twins.get(symbol.name())).address() + offset - symbol.address();
  }
}
