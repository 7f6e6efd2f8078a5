package org.wavebook.emulator.check;

import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.machine.UnwrittenBytes;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.runtime.Finding;

/**
 * The part of {@link UnwrittenCheck} that follows garbage between registers and memory. {@link
 * GarbageStores} judges what is stored.
 */
final class UnwrittenTransfers {
  private final Reporter reporter;
  private final UndefinedBits[] doubts;
  private final UndefinedMemory lds;
  private final UndefinedMemory[] scratch;
  private final int ldsBytes;
  private final GarbageStores stores;
  private final @Nullable SourceGarbage source;

  /** For each wave, the padding that it has just named; and those that LDS shows, by place. */
  private final SourceGarbage.@Nullable Padding[] named;

  private final Set<Map.Entry<Integer, SourceGarbage.Padding>> padded = new HashSet<>();

  private final LongFunction<Region> regions;
  private Region region = Region.NONE;

  /** For each lane, how many bytes of its registers the accesses so far have moved. */
  private final int[] moved = new int[Long.SIZE];

  UnwrittenTransfers(
      Reporter reporter,
      UndefinedBits[] doubts,
      GarbagePolicy policy,
      LongFunction<Region> regions) {
    this.regions = regions;
    this.reporter = reporter;
    this.doubts = doubts;
    stores = new GarbageStores(reporter, doubts, policy);
    source = policy.source();
    named = new SourceGarbage.Padding[doubts.length];
    ldsBytes = reporter.subject.ldsBytes();
    lds = new UndefinedMemory(1, true);
    scratch = new UndefinedMemory[doubts.length];
    Arrays.setAll(
        scratch, _ -> new UndefinedMemory(reporter.subject.lanes(), policy.followsLocals()));
  }

  void begin() {
    lds.reset();
    padded.clear();
    for (UndefinedMemory each : scratch) {
      each.reset();
    }
  }

  void barrier() {
    lds.survey();
  }

  /** Follows an instruction that has addresses, and if {@code doubtful} an input in doubt. */
  void accessed(
      int number,
      InstructionFacts facts,
      long exec,
      Accesses accesses,
      Spans spans,
      boolean doubtful) {
    boolean storesGarbage =
        doubtful && facts.data.length > 0 && !stores.judge(number, facts, accesses);
    if (doubtful && !facts.isStore()) {
      doubts[number].clear(facts.writeSet, exec);
    }
    if (facts.step.unit() != Unit.LDS || !lds.isDefinedUpTo(ldsBytes)) {
      if (!facts.isStore() && (spans.touchesScratch || readsGarbage(facts, spans))) {
        load(number, facts, accesses);
      }
      defineWritten(spans);
    }
    if (facts.isStore() && (storesGarbage || spans.touchesScratch)) {
      store(number, facts, accesses, storesGarbage);
    }
    if (source != null && spans.size > 0 && facts.data.length == 0) {
      stores.loaded(number, exec, spans.starts[0]);
      notePadding(source, number, spans);
    } else if (source != null && spans.size > 0 && !doubtful) {
      stores.storedDefined(number, exec, spans.starts[0]);
    }
  }

  /** A variable's padding is named by one load of a wave, and its place by its next in LDS. */
  private void notePadding(SourceGarbage known, int number, Spans spans) {
    SourceGarbage.Padding padding = named[number];
    int start = (int) spans.starts[0];
    if (padding != null && spans.isLds(0) && padded.add(Map.entry(start, padding))) {
      long period = padding.element().byteSize();
      for (int at = 0; at < (padding.bytes() > 0 ? padding.bytes() : ldsBytes - start); at++) {
        if (padding.element().get(ValueLayout.JAVA_BYTE, at % period) != 0
            && lds.read(start + at, 0, 1) == UndefinedBits.GARBAGE_BYTE) {
          lds.write(start + at, 0, 1, UndefinedBits.PADDING_BYTE, null);
        }
      }
    }
    named[number] =
        spans.isLds(0) || known.paddings.isEmpty()
            ? null
            : known.paddings.getOrDefault(spans.starts[0], padding);
  }

  private boolean readsGarbage(InstructionFacts facts, Spans spans) {
    for (int i = 0; i < spans.size; i++) {
      int from = (int) spans.starts[i];
      if ((facts.atomic || !spans.writes[i])
          && (spans.isLds(i)
              ? !lds.isDefined(from, from + spans.lengths[i])
              : isUnwritten(spans.starts[i], spans.lengths[i])
                  || (source != null && source.mayHold(spans.starts[i], spans.lengths[i])))) {
        return true;
      }
    }
    return false;
  }

  private void defineWritten(Spans spans) {
    for (int i = 0; i < spans.size; i++) {
      if (spans.writes[i] && spans.isLds(i)) {
        lds.define((int) spans.starts[i], (int) spans.starts[i] + spans.lengths[i]);
      } else if (spans.writes[i]) {
        if (source != null) {
          source.define(spans.starts[i], spans.lengths[i]);
        }
        UnwrittenBytes unwritten = unwrittenAround(spans.starts[i]);
        if (unwritten != null) {
          unwritten.markWritten(spans.starts[i] - region.base(), spans.lengths[i]);
        }
      }
    }
  }

  /** Null for global memory of which that is not known. Sets {@link #region}. */
  private @Nullable UnwrittenBytes unwrittenAround(long address) {
    if (!region.holds(address, 1)) {
      region = regions.apply(address);
    }
    return region.unwritten();
  }

  private boolean isUnwritten(long address, int bytes) {
    UnwrittenBytes unwritten = unwrittenAround(address);
    return unwritten != null && unwritten.isAny(address - region.base(), bytes);
  }

  /** The difference of up to four bytes of global memory. */
  private int readGlobal(long address, int bytes) {
    int difference = 0;
    for (int i = 0; i < bytes; i++) {
      int part =
          isUnwritten(address + i, 1)
              ? UndefinedBits.GARBAGE_BYTE
              : source == null ? 0 : source.difference(address + i);
      difference |= part << (8 * i);
    }
    return difference;
  }

  private @Nullable UndefinedMemory memoryAt(int number, long address) {
    return AddressSpace.near(address, AddressSpace.LDS)
        ? lds
        : AddressSpace.near(address, AddressSpace.SCRATCH) ? scratch[number] : null;
  }

  private void store(int number, InstructionFacts facts, Accesses accesses, boolean doubtful) {
    UndefinedBits own = doubts[number];
    Arrays.fill(moved, 0);
    for (int i = 0; i < accesses.size(); i++) {
      long address = accesses.address(i);
      int lane = accesses.lane(i);
      int bytes = accesses.bytes(i);
      UndefinedMemory memory = memoryAt(number, address);
      boolean inLds = AddressSpace.near(address, AddressSpace.LDS);
      int shift = Integer.numberOfTrailingZeros(facts.bitsMoved(bytes));
      for (int at = 0; at < bytes; at += 4) {
        int register = facts.data[Math.min((moved[lane] + at) / 4, facts.data.length - 1)];
        int difference = doubtful ? own.difference(register, lane) >>> shift : 0;
        GarbageOrigin origin = difference == 0 ? null : own.origin(register, facts.step);
        int length = Math.min(bytes - at, 4);
        boolean isKept = origin != null && GarbageStores.isFromMemory(origin);
        if (memory != null && (!inLds || isKept)) {
          memory.write((int) address + at, inLds ? 0 : lane, length, difference, origin);
        } else if (memory == null && source != null && origin != null) {
          source.write(address + at, length, difference, origin);
        }
      }
      moved[lane] += bytes;
    }
  }

  private void load(int number, InstructionFacts facts, Accesses accesses) {
    Arrays.fill(moved, 0);
    GarbageOrigin unwritten = null;
    for (int i = 0; i < accesses.size(); i++) {
      long address = accesses.address(i);
      int lane = accesses.lane(i);
      int bytes = accesses.bytes(i);
      UndefinedMemory memory = memoryAt(number, address);
      int copy = AddressSpace.near(address, AddressSpace.LDS) ? 0 : lane;
      for (int at = 0; at < bytes && (facts.atomic || !accesses.isWrite(i)); at += 4) {
        int length = Math.min(bytes - at, 4);
        int difference =
            memory == null
                ? readGlobal(address + at, length)
                : memory.read((int) address + at, copy, length);
        if (difference == 0) {
          continue;
        }
        long first = address + at + Integer.numberOfTrailingZeros(difference) / 8;
        GarbageOrigin origin =
            memory != null
                ? memory.origin((int) first, copy)
                : source == null ? null : source.origin(first);
        if (origin == null) {
          unwritten = unwritten != null ? unwritten : unwritten(facts, first);
          origin = unwritten;
        }
        int word = (moved[lane] + at) / 4;
        if (facts.atomic && !facts.step.instruction().is(Trait.EXCHANGES)) {
          origin.report(reporter, number, facts.step, 1L << lane, "the result of an atomic");
        } else if (word < facts.writes.length) {
          doubts[number].set(facts.writes[word], lane, facts.inRegister(difference, bytes), origin);
        }
      }
      moved[lane] += bytes;
    }
  }

  private GarbageOrigin unwritten(InstructionFacts load, long address) {
    Finding.Kind kind = Finding.Kind.UNWRITTEN_GLOBAL;
    String place = "byte " + (int) address;
    if (AddressSpace.near(address, AddressSpace.LDS)) {
      kind = Finding.Kind.UNWRITTEN_LDS;
      place += " of LDS";
    } else if (AddressSpace.near(address, AddressSpace.SCRATCH)) {
      kind = Finding.Kind.UNWRITTEN_LOCAL;
      place += " of the work-item's scratch memory";
    } else {
      place = reporter.nameInGlobal(address, regions.apply(address));
    }
    return new GarbageOrigin(kind, load.step, "Nothing has written " + place);
  }
}
