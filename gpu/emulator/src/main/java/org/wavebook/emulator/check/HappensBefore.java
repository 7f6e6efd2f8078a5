package org.wavebook.emulator.check;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.isa.instruction.CachePolicy;
import org.wavebook.isa.instruction.CachePolicy.Scope;
import org.wavebook.isa.instruction.Waits.Counter;
import org.wavebook.isa.processor.Feature;

/**
 * The clocks of one block's waves, moved by barriers, atomics, waits and cache operations as the
 * memory model in LLVM's AMDGPU guide has them.
 *
 * <p>A barrier or an atomic write releases what its wave has completed, and what the hardware keeps
 * in order with it. A barrier, or an atomic that returns a value, takes that up. Loads that may hit
 * a cache get what other compute units released only after an invalidation.
 */
final class HappensBefore {
  private static final int ALL_CACHES = CachePolicy.NEAR | CachePolicy.FAR;

  /** The state of one wave. */
  static final class WaveClock {
    Clock clock;

    /** Its clock when it last signalled a barrier. */
    @Nullable Clock signalled;

    /** The block's slots when the wave last invalidated the cache of its compute unit. */
    long[] fresh;

    /** What it knew of other blocks then. */
    BlockClocks freshSeen = BlockClocks.EMPTY;

    /** The block's slots at its last write-back, its own stores included. */
    long[] writtenBack;

    /** The same for an earlier write-back that is known to have completed. */
    long[] writtenBackBefore;

    /** The caches that it has invalidated since it last learnt something of another block. */
    int invalidated;

    /** Those that it has invalidated since its last load that may have filled them. */
    int empty;

    /** Whether it has waited at a barrier, whose clock it is yet to take up. */
    boolean waited;

    boolean ended;

    WaveClock(Clock zero) {
      clock = zero;
      fresh = zero.waves();
      writtenBack = zero.waves();
      writtenBackBefore = zero.waves();
    }
  }

  private final SharedState shared;
  private final Reporter reporter;
  private final WaitQueues queues;
  private final boolean countsStoresApart;
  private final Clock zero;
  private final WaveClock[] waves;

  /** What the block's atomics have released at each address. */
  private final Map<Long, Clock> released = new HashMap<>();

  /** What has arrived at the next barrier, and what had arrived at the last. */
  private long[] arriving;

  private BlockClocks arrivingSeen = BlockClocks.EMPTY;
  private BlockClocks arrivingAcquired = BlockClocks.EMPTY;
  private Clock opened;

  HappensBefore(SharedState shared, Reporter reporter, WaitQueues queues) {
    this.shared = shared;
    this.reporter = reporter;
    this.queues = queues;
    countsStoresApart = shared.code.processor.has(Feature.VSCNT);
    zero = Clock.zero(reporter.subject.waves());
    waves = new WaveClock[reporter.subject.waves()];
    arriving = zero.waves().clone();
    opened = zero;
  }

  void begin() {
    Arrays.setAll(waves, _ -> new WaveClock(zero));
    if (!released.isEmpty()) {
      released.clear();
    }
    Arrays.fill(arriving, 0);
    arrivingSeen = BlockClocks.EMPTY;
    arrivingAcquired = BlockClocks.EMPTY;
    opened = zero;
  }

  /** The state of a wave that is running. */
  @SuppressWarnings("ReferenceEquality")
  WaveClock of(int number) {
    WaveClock wave = waves[number];
    if (wave.waited) {
      wave.waited = false;
      wave.invalidated = wave.clock.seen() == opened.seen() ? wave.invalidated : 0;
      // Unless it has synchronised since its signal, the barrier has all that the wave knew.
      wave.clock = wave.clock == wave.signalled ? opened : wave.clock.join(opened);
    }
    return wave;
  }

  /** A wave signals a barrier, or waits at it, or both. */
  void atBarrier(int number, InstructionFacts facts) {
    WaveClock wave = of(number);
    if (facts.signalsBarrier) {
      if (wave.clock.waves() != opened.waves()) {
        Clock.joinInto(arriving, wave.clock.waves());
      }
      writeOwnSlots(arriving, number, facts, false, shared.spansComputeUnits);
      wave.signalled = wave.clock;
      arrivingSeen = arrivingSeen.join(wave.clock.seen());
      arrivingAcquired = arrivingAcquired.join(wave.clock.acquired());
    }
    wave.waited = facts.waitsAtBarrier;
  }

  /** A wave that ends completes everything, and later barriers count it as having arrived. */
  void atEnd(int number) {
    int own = number * Clock.SLOTS;
    Arrays.fill(arriving, own, own + Clock.WRITTEN_BACK, queues.last(number));
    waves[number].ended = true;
  }

  /**
   * Whether the last barrier covers each wave's accesses to LDS up to these tickets, and no wave
   * can go on without taking it up.
   */
  boolean hasCompletedInLds(long[] tickets) {
    for (int number = 0; number < waves.length; number++) {
      if (tickets[number] > opened.waves()[number * Clock.SLOTS + Clock.LDS]
          || !(waves[number].waited || waves[number].ended)) {
        return false;
      }
    }
    return true;
  }

  void openBarrier() {
    opened = new Clock(arriving.clone(), arrivingSeen, arrivingAcquired);
  }

  void atCacheOperation(int number, InstructionFacts facts) {
    WaveClock wave = of(number);
    if (facts.writesBack) {
      wave.writtenBackBefore = completedWriteBack(number);
      wave.writtenBack = wave.clock.waves().clone();
      wave.writtenBack[number * Clock.SLOTS + Clock.STORES] = queues.last(number);
    }
    if ((facts.invalidates & CachePolicy.NEAR) != 0) {
      wave.fresh = wave.clock.waves();
      wave.freshSeen = wave.clock.seen();
    }
    wave.invalidated |= facts.invalidates;
    wave.empty |= facts.invalidates;
    if (wave.invalidated == ALL_CACHES) {
      wave.clock = new Clock(wave.clock.waves(), wave.clock.seen(), wave.clock.seen());
    }
  }

  /** A wave has made these accesses, of which some may acquire or release. */
  void synchronise(int number, InstructionFacts facts, Spans spans, Accesses accesses) {
    WaveClock wave = of(number);
    boolean flag =
        shared.code.hasPlainFlags
            && facts.data.length > 0
            && spans.size == 1
            && spans.lengths[0] <= Long.BYTES;
    if (!flag && !facts.atomicInLds && facts.globalScope == Scope.WAVE) {
      return;
    }
    Clock before = wave.clock;
    Clock[] releases = new Clock[2];
    BlockClocks forDevice = null;
    for (int i = 0; i < accesses.size(); i++) {
      long address = accesses.address(i);
      boolean lds = AddressSpace.near(address, AddressSpace.LDS);
      if ((i > 0 && address == accesses.address(i - 1))
          || AddressSpace.near(address, AddressSpace.SCRATCH)
          || !(lds ? shared.code.acquiresInLds : shared.code.acquiresInGlobal)) {
        continue;
      }
      boolean device =
          !lds
              && shared.code.ordersBlocks
              && (facts.globalScope == Scope.DEVICE
                  || (flag && !CachePolicy.marksStores(shared.code.processor)));
      if (facts.acquiresIn(lds)) {
        acquire(wave, facts, address, device);
      }
      if (accesses.isWrite(i) && (flag || facts.isAtomicIn(lds))) {
        if (releases[lds ? 1 : 0] == null) {
          long[] slots = before.waves().clone();
          writeOwnSlots(slots, number, facts, lds, shared.spansComputeUnits);
          releases[lds ? 1 : 0] = new Clock(slots, before.seen(), before.acquired());
        }
        // A read-modify-write continues a release sequence, and a store ends it.
        released.merge(
            address, releases[lds ? 1 : 0], (old, own) -> facts.atomic ? old.join(own) : own);
        if (device) {
          forDevice = forDevice == null ? forDevice(number, facts, before) : forDevice;
          shared.release(address, forDevice, facts.atomic);
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void acquire(WaveClock wave, InstructionFacts facts, long address, boolean device) {
    Clock clock = wave.clock.join(released.getOrDefault(address, zero));
    BlockClocks seen = device ? clock.seen().join(shared.releasedAt(address)) : clock.seen();
    wave.invalidated = seen == wave.clock.seen() ? wave.invalidated : 0;
    // What a wave of this block has released may come back by way of another block.
    long[] own = device ? seen.get(reporter.block) : null;
    // CUDA's "last block" idiom has its one fence before the atomic. The caches are still empty.
    boolean fenced = device && facts.atomic && wave.empty == ALL_CACHES;
    wave.freshSeen = fenced ? seen : wave.freshSeen;
    wave.clock =
        new Clock(
            own == null ? clock.waves() : Clock.join(clock.waves(), own),
            seen,
            fenced ? seen : clock.acquired());
  }

  private BlockClocks forDevice(int number, InstructionFacts facts, Clock clock) {
    long[] slots = clock.waves().clone();
    writeOwnSlots(slots, number, facts, false, true);
    if (CachePolicy.needsWriteBack(shared.code.processor)) {
      for (int first = 0; first < slots.length; first += Clock.SLOTS) {
        int slot = first + Clock.STORES;
        slots[slot] = Math.min(slots[slot], slots[first + Clock.WRITTEN_BACK]);
      }
    }
    return clock.seen().join(BlockClocks.of(reporter.block, slots));
  }

  /**
   * LDS keeps a wave's accesses in order, and so does the cache of one compute unit. Whatever else
   * is released must have completed.
   */
  private void writeOwnSlots(
      long[] slots,
      int number,
      InstructionFacts release,
      boolean inLds,
      boolean leavesComputeUnit) {
    int own = number * Clock.SLOTS;
    long last = queues.last(number);
    long loads = queues.completed(number, Counter.VM);
    slots[own + Clock.ISSUED] = last;
    slots[own + Clock.LDS] =
        Math.max(slots[own + Clock.LDS], inLds ? last : queues.completed(number, Counter.LGKM));
    slots[own + Clock.LOADS_INTO_LDS] = loads;
    slots[own + Clock.LOADS] = leavesComputeUnit ? loads : last;
    slots[own + Clock.STORES] =
        !leavesComputeUnit
            ? last
            : countsStoresApart ? queues.completed(number, Counter.VS) : loads;
    slots[own + Clock.POINT] = release.step.index() + 1L;
    long[] writtenBack = completedWriteBack(number);
    if (writtenBack[own + Clock.STORES] > 0) {
      for (int first = 0; first < slots.length; first += Clock.SLOTS) {
        slots[first + Clock.WRITTEN_BACK] =
            Math.max(slots[first + Clock.WRITTEN_BACK], writtenBack[first + Clock.STORES]);
      }
    }
  }

  /** A write-back is in flight until vmcnt has been waited for, as a store is. */
  private long[] completedWriteBack(int number) {
    WaveClock wave = waves[number];
    long ticket = wave.writtenBack[number * Clock.SLOTS + Clock.STORES];
    return ticket <= queues.completed(number, Counter.VM)
        ? wave.writtenBack
        : wave.writtenBackBefore;
  }
}
