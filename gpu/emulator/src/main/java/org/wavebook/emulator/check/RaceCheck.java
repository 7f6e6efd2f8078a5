package org.wavebook.emulator.check;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.isa.instruction.CachePolicy;
import org.wavebook.isa.instruction.CachePolicy.Scope;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.runtime.Finding;

/**
 * Finds two accesses to one byte, at least one a write and not both atomic, of which neither
 * happens before the other. Where only a wait or an invalidation is missing, the finding says so.
 */
final class RaceCheck extends Shadow.Probe {
  private final SharedState shared;
  private final Stamps stamps;
  private final Reporter reporter;
  private final WaitQueues queues;
  private final HappensBefore order;
  private final RaceAccounts accounts;
  private final Shadow ldsShadow;
  private final LdsScreen screen;
  private final Memories memories;
  private final LaneCollisions collisions;
  private final Contention.@Nullable OfBlock contention;

  /** For each wave, the ticket of its last access to LDS. */
  private final long[] lastInLds;

  /** For each wave, its ticket at the last instruction that may have released. */
  private final long[] epochs;

  /** For each wave, the ticket of its first swap: only after one can a plain store open a lock. */
  private final long[] firstSwaps;

  /** For each wave, the address of its last swap. */
  private final long[] lastSwapped;

  /** The access that is being checked. */
  private @Nullable Access current;

  private boolean lds;
  private long base;

  /** The latest earlier access that was found to happen before it. */
  private long ordered;

  /** A memory instruction that a wave has just run. */
  record Access(
      int number,
      Wave wave,
      HappensBefore.WaveClock clocks,
      InstructionFacts facts,
      Accesses accesses) {}

  RaceCheck(
      SharedState shared,
      Reporter reporter,
      WaitQueues queues,
      HappensBefore order,
      Memories memories) {
    this.memories = memories;
    this.shared = shared;
    this.reporter = reporter;
    this.queues = queues;
    this.order = order;
    stamps = shared.stamps;
    accounts = new RaceAccounts(shared, reporter);
    ldsShadow =
        new Shadow(reporter.subject.ldsBytes(), stamps, Shadow.OWN_BLOCK, shared.surplusRoom);
    screen = new LdsScreen(reporter.subject.ldsBytes(), ldsShadow);
    collisions = new LaneCollisions(shared.code, accounts, this::lastRead);
    contention =
        shared.code.mayUpdateVolatile() ? shared.contention.new OfBlock(shared, reporter) : null;
    lastInLds = new long[reporter.subject.waves()];
    epochs = new long[reporter.subject.waves()];
    firstSwaps = new long[epochs.length];
    lastSwapped = new long[epochs.length];
  }

  void begin() {
    Arrays.fill(epochs, 0);
    Arrays.fill(firstSwaps, Long.MAX_VALUE);
    Arrays.fill(lastSwapped, 0);
    Arrays.fill(lastInLds, 0);
    if (contention != null) {
      contention.begin();
    }
    if (!shared.code.loadsIntoLds) {
      screen.startInterval();
    }
  }

  /** Follows the opening of a barrier. A load into LDS can be overtaken by its own wave. */
  void barrier() {
    if (!shared.code.loadsIntoLds && order.hasCompletedInLds(lastInLds)) {
      screen.startInterval();
    }
  }

  /** What a wave accesses from now on may be released later than what it accessed before. */
  void newEpoch(int number) {
    epochs[number] = queues.last(number);
  }

  void after(int number, Wave wave, InstructionFacts facts, Accesses accesses, Spans spans) {
    long ticket = queues.last(number);
    if (ticket > stamps.maxTicket) {
      shared.findings.note(
          "races after a wave's first " + stamps.maxTicket + " memory instructions");
      return;
    }
    Access access = new Access(number, wave, order.of(number), facts, accesses);
    current = access;
    ordered = 0;
    if (facts.swaps && spans.size > 0) {
      firstSwaps[number] = Math.min(firstSwaps[number], ticket);
      lastSwapped[number] = spans.starts[0];
    }
    long own = stamps.of(reporter.block, number, facts.step.index(), ticket);
    joinsFrom = own - ((ticket - epochs[number] - 1) << Stamps.FLAG_BITS);
    mayOvertake = shared.code.loadsIntoLds || facts.globalSlot == Clock.ISSUED;
    if (spans.mayCollide && facts.data.length > 0 && !facts.atomic) {
      stamp = own;
      boolean atomic = facts.isAtomicIn(spans.isLds(0));
      if ((!atomic || facts.isVolatileStore) && !collisions.check(access, atomic)) {
        spans.noteNoCollision();
      }
    }
    if (contention != null) {
      contention.after(access, own | Stamps.WRITE);
    }
    // Such a store must not hide an earlier one, which may race with the swaps that it serves.
    boolean mayUnlock = facts.isAssembly && facts.data.length > 0 && firstSwaps[number] < ticket;
    for (int i = 0; i < spans.size; i++) {
      lds = spans.isLds(i);
      Memories.Memory memory = lds ? null : memories.around(wave, spans.starts[i]);
      Shadow shadow = memory == null ? ldsShadow : memory.shadow();
      if (shadow != null) {
        base = memory == null ? AddressSpace.LDS : memory.region().base();
        plain = !facts.isAtomicIn(lds);
        boolean atomic = lds ? !plain : facts.globalScope == Scope.DEVICE;
        plain &= !mayUnlock;
        stamp = own | (spans.writes[i] ? Stamps.WRITE : 0) | (atomic ? Stamps.ATOMIC : 0);
        long offset = spans.starts[i] - base;
        if (lds) {
          lastInLds[number] = ticket;
        }
        if (!lds || !screen.holds((int) offset, spans.lengths[i], number, this)) {
          shadow.access(offset, spans.lengths[i], this);
        }
        if (isCachedLoad(facts)) {
          access.clocks().empty = 0;
        }
      }
    }
    boolean releases =
        facts.data.length > 0
            && (facts.atomicInLds || facts.globalScope != Scope.WAVE || shared.code.hasPlainFlags);
    if (facts.loadsIntoLds
        || (releases && (shared.code.acquiresInLds || shared.code.acquiresInGlobal))) {
      newEpoch(number);
    }
  }

  /** The index of the instruction with which the current wave last read an address, or -1. */
  private int lastRead(long address) {
    long read;
    if (AddressSpace.near(address, AddressSpace.LDS)) {
      screen.flush();
      read = ldsShadow.lastRead(address - AddressSpace.LDS, stamp);
    } else {
      Memories.Memory memory = memories.around(Objects.requireNonNull(current).wave(), address);
      Shadow shadow = memory.shadow();
      read = shadow == null ? 0 : shadow.lastRead(address - memory.region().base(), stamp);
    }
    return read == 0 ? -1 : stamps.site(read);
  }

  @Override
  boolean hasRaced() {
    return !reporter.isNew(Finding.Kind.GLOBAL_RACE, Objects.requireNonNull(current).facts().step);
  }

  @Override
  void missedSome() {
    shared.findings.note("races with some of the blocks that read one place, for want of memory");
  }

  private boolean isCachedLoad(InstructionFacts facts) {
    return !lds
        && (stamp & (Stamps.WRITE | Stamps.ATOMIC)) == 0
        && facts.step.unit() == Unit.VECTOR_MEMORY;
  }

  @Override
  boolean meet(long earlier, long line, long bytes) {
    if (earlier == ordered) {
      return true;
    }
    Access access = Objects.requireNonNull(current);
    InstructionFacts other = shared.code.facts(stamps.site(earlier));
    long address = base + line + Long.numberOfTrailingZeros(bytes);
    if ((earlier ^ stamp) >>> stamps.waveShift == 0) {
      return meetOwn(access, other, earlier, address);
    }
    boolean ownBlock = stamps.block(earlier) == reporter.block;
    Clock clock = access.clocks().clock;
    long[] known = ownBlock ? clock.waves() : clock.seen().get(stamps.block(earlier));
    if (covers(known, earlier, other)) {
      boolean stale =
          !lds
              && (stamp & (Stamps.WRITE | Stamps.ATOMIC)) == 0
              && (ownBlock
                  ? shared.spansComputeUnits
                      && plain
                      && (earlier & Stamps.CACHED) != 0
                      && !covers(access.clocks().fresh, earlier, other)
                  : !isAcquired(access.clocks(), earlier, other));
      if (stale && !areCompatible(access.facts(), other, earlier, ownBlock)) {
        accounts.stale(access, other, earlier, address);
      }
      ordered = earlier;
      return true;
    }
    int slots = stamps.wave(earlier) * Clock.SLOTS;
    InstructionFacts release =
        known != null && stamps.ticket(earlier) <= known[slots + Clock.ISSUED]
            ? shared.code.facts((int) known[slots + Clock.POINT] - 1)
            : null;
    // A plain store before a barrier sets a flag up; it does not release it.
    boolean setsUp =
        release != null
            && release.step.unit() == Unit.BARRIER
            && !other.isAtomicIn(lds)
            && other.data.length > 0;
    // Two stores that open one lock are ordered by the swaps on it between them.
    boolean reopens =
        release != null
            && release.swaps
            && other.isAssembly
            && other.data.length > 0
            && access.facts().data.length > 0
            && lastSwapped[access.number()] == address;
    if (reopens
        || (!setsUp && areCompatible(access.facts(), other, earlier, ownBlock))
        || (!ownBlock && shared.lostOrder)) {
      return false;
    }
    if ((earlier & stamp & Stamps.WRITE) != 0
        && !access.facts().atomic
        && !other.atomic
        && !other.loadsIntoLds
        && !access.facts().loadsIntoLds) {
      address = firstChange(access.accesses(), base + line, bytes);
      if (address == 0) {
        return false; // Writes of the value that is there already do not race with other writes.
      }
    }
    if (release != null) {
      accounts.inFlight(access, other, earlier, address, release);
    } else {
      accounts.race(access, stamp, other, earlier, address);
    }
    return true;
  }

  /**
   * Another wave's invalidation does not reach this one's L0, where a block spans compute units.
   */
  private boolean isAcquired(HappensBefore.WaveClock wave, long earlier, InstructionFacts other) {
    long block = stamps.block(earlier);
    return covers(wave.clock.acquired().get(block), earlier, other)
        && (!shared.spansComputeUnits || covers(wave.freshSeen.get(block), earlier, other));
  }

  /** A wave's accesses are in order, except for loads into LDS, and scalar loads after stores. */
  private boolean meetOwn(Access access, InstructionFacts other, long earlier, long address) {
    InstructionFacts facts = access.facts();
    boolean overtakes =
        lds
            ? other.loadsIntoLds && !facts.loadsIntoLds
            : facts.globalSlot == Clock.ISSUED && other.globalSlot != Clock.ISSUED;
    if (overtakes && queues.isPending(access.number(), stamps.ticket(earlier), other.waits)) {
      accounts.overtaken(
          access,
          other,
          address,
          queues.waitFor(access.number(), stamps.ticket(earlier), other.waits));
    }
    return true;
  }

  private boolean covers(long @Nullable [] known, long earlier, InstructionFacts other) {
    int slots = stamps.wave(earlier) * Clock.SLOTS;
    long ticket = stamps.ticket(earlier);
    // An atomic whose release has been seen has been carried out.
    return known != null
        && (ticket <= known[slots + other.slot(lds)]
            || (ticket == known[slots + Clock.ISSUED]
                && known[slots + Clock.POINT] == other.step.index() + 1L));
  }

  /** Whether two accesses that nothing orders are meant to meet. */
  private boolean areCompatible(
      InstructionFacts facts, InstructionFacts other, long earlier, boolean ownBlock) {
    return (ownBlock && facts.isAtomicIn(lds) && other.isAtomicIn(lds))
        || serves(facts, other, stamp, ownBlock)
        || serves(other, facts, earlier, ownBlock);
  }

  /** Whether a plain access is one that the machine code cannot tell from an atomic one. */
  private boolean serves(
      InstructionFacts plainOne, InstructionFacts atomicOne, long plainStamp, boolean ownBlock) {
    if ((plainStamp & Stamps.WRITE) == 0) {
      return plainOne.guesses && atomicOne.step.instruction().is(Trait.COMPARES_AND_SWAPS);
    }
    boolean unlocks =
        atomicOne.swaps
            && (!ownBlock || firstSwaps[stamps.wave(plainStamp)] < stamps.ticket(plainStamp));
    boolean coherent =
        ownBlock
            || (atomicOne.globalScope == Scope.DEVICE
                && !CachePolicy.marksStores(shared.code.processor));
    return coherent
        && !plainOne.atomic
        && plainOne.data.length <= 2
        && (atomicOne.polls
            || (plainOne.isAssembly
                && atomicOne.isAtomicIn(lds)
                && (unlocks || atomicOne.data.length == 0)));
  }

  /** The address of the first of these bytes whose write changed memory, or 0. */
  private static long firstChange(Accesses accesses, long line, long bytes) {
    for (int i = 0; i < accesses.size(); i++) {
      long from = Math.max(accesses.address(i) - line, 0);
      long past = Math.min(accesses.address(i) + accesses.bytes(i) - line, Long.SIZE);
      long common = from < past ? bytes & (-1L >>> (Long.SIZE - (past - from)) << from) : 0;
      if (common != 0 && !accesses.changedNothing(i)) {
        return line + Long.numberOfTrailingZeros(common);
      }
    }
    return 0;
  }
}
