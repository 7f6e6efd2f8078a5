package org.wavebook.emulator.check;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.isa.instruction.CachePolicy;

/**
 * Finds the addresses in global memory that one wave loads and then writes with a volatile store,
 * and that another wave uses too. Only there can {@link LostUpdates} find anything. It is shown
 * only instructions that are ordered for the whole launch.
 */
final class Contention {
  private static final int MAX_ADDRESSES = 1 << 21;

  /** What has happened at an address. */
  static final class Use {
    /** Stamps: of the first access, and of the last write that changed it or else 0. */
    private final long first;

    private long lastChange;
    private boolean isShared;

    /** Whether an unordered write has come between the load and the store of an update. */
    private boolean overlapped;

    /** The size of an update's load; 0 if there was none. */
    int bytes;

    /** Whether several waves have changed it, or would have. */
    boolean varies;

    private Use(long stamp) {
      first = stamp;
    }
  }

  /** {@code lastChange} is what the address had at the load. */
  private record Load(int instruction, int bytes, long lastChange) {}

  private final Map<Long, Use> uses = new HashMap<>();

  /** The indices of the instructions that have been the load of an update. */
  final BitSet updateLoads = new BitSet();

  /** Whether some addresses were left out, for want of memory. */
  boolean isIncomplete;

  /**
   * The addresses, once the launch is over. One that {@code hung} shows only where it lost a write.
   */
  Map<Long, Use> contended(boolean hung) {
    uses.values().removeIf(use -> !use.isShared || use.bytes == 0 || (hung && !use.overlapped));
    uses.values().forEach(use -> use.varies |= hung);
    return uses;
  }

  /** One thread's part. */
  final class OfBlock {
    private final SharedState shared;
    private final Reporter reporter;

    /** For each wave, its last load of each address that it has not written since. */
    private final List<Map<Long, Load>> loads;

    OfBlock(SharedState shared, Reporter reporter) {
      this.shared = shared;
      this.reporter = reporter;
      loads =
          Stream.<Map<Long, Load>>generate(HashMap::new).limit(reporter.subject.waves()).toList();
    }

    void begin() {
      loads.forEach(Map::clear);
    }

    void after(RaceCheck.Access access, long stamp) {
      Accesses accesses = access.accesses();
      for (int i = 0;
          access.facts().globalScope == CachePolicy.Scope.DEVICE && i < accesses.size();
          i++) {
        long address = accesses.address(i);
        if (AddressSpace.isGlobal(address) && (i == 0 || address != accesses.address(i - 1))) {
          note(access, i, stamp);
        }
      }
    }

    private void note(RaceCheck.Access access, int index, long stamp) {
      Accesses accesses = access.accesses();
      long address = accesses.address(index);
      Use use =
          uses.size() < MAX_ADDRESSES
              ? uses.computeIfAbsent(address, _ -> new Use(stamp))
              : uses.get(address);
      if (use == null) {
        isIncomplete = true;
        return;
      }
      use.isShared |= areOfTwoWaves(stamp, use.first);
      Map<Long, Load> own = loads.get(access.number());
      if (!accesses.isWrite(index)) {
        own.put(
            address, new Load(access.facts().step.index(), accesses.bytes(index), use.lastChange));
        return;
      }
      Load load = own.remove(address);
      if (load != null && access.facts().isVolatileStore) {
        use.bytes = Math.min(load.bytes(), Long.BYTES);
        updateLoads.set(load.instruction());
        if (use.lastChange != load.lastChange()
            && shared.isUnordered(use.lastChange, reporter.block, access)) {
          use.overlapped = true;
          shared.findings.suspect();
        }
      }
      if (!accesses.changedNothing(index)) {
        use.varies |= use.lastChange != 0 && areOfTwoWaves(stamp, use.lastChange);
        use.lastChange = stamp;
      }
    }

    private boolean areOfTwoWaves(long one, long other) {
      return (one ^ other) >>> shared.stamps.waveShift != 0;
    }
  }
}
