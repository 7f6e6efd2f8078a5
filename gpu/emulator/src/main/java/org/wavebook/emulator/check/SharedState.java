package org.wavebook.emulator.check;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.observe.LaunchDescription;

/** What all threads of one checked launch share. */
final class SharedState {
  private static final int MAX_RELEASES = 1 << 21;

  final CheckedCode code;
  final Findings findings;
  final Stamps stamps;
  final boolean spansComputeUnits;

  /** How many entries of {@link Surplus}, of 16 bytes each, fit into an eighth of the heap. */
  final AtomicLong surplusRoom = new AtomicLong(Runtime.getRuntime().maxMemory() / 8 / 16);

  /** Set once a limit makes the order between blocks unknown. */
  volatile boolean lostOrder;

  private final Map<Long, Shadow> shadows = new ConcurrentHashMap<>();

  // Only instructions that are ordered for the whole launch use these.
  private final Map<Long, BlockClocks> released = new HashMap<>();
  final Contention contention = new Contention();

  SharedState(LaunchDescription subject, CheckedCode code, Findings findings) {
    this.findings = findings;
    this.code = code;
    stamps = new Stamps(subject.dispatch().grid().count(), subject.waves(), code.size());
    spansComputeUnits = subject.descriptor().spansComputeUnits(subject.processor());
  }

  Shadow shadowOf(Region region) {
    return shadows.computeIfAbsent(
        region.base(),
        _ ->
            new Shadow(
                region.size(),
                stamps,
                code.ordersBlocks ? Shadow.WITNESSES_WITH_FENCES : Shadow.WITNESSES,
                surplusRoom));
  }

  /** Whether a stamp is another wave's, and was not issued before an access of this block. */
  boolean isUnordered(long earlier, long block, RaceCheck.Access access) {
    boolean ownBlock = stamps.block(earlier) == block;
    if (earlier == 0 || (ownBlock && stamps.wave(earlier) == access.number()) || lostOrder) {
      return false;
    }
    Clock clock = access.clocks().clock;
    long[] known = ownBlock ? clock.waves() : clock.seen().get(stamps.block(earlier));
    return known == null
        || known[stamps.wave(earlier) * Clock.SLOTS + Clock.ISSUED] < stamps.ticket(earlier);
  }

  BlockClocks releasedAt(long address) {
    return released.getOrDefault(address, BlockClocks.EMPTY);
  }

  /** A read-modify-write {@code continues} the release sequence. */
  void release(long address, BlockClocks clocks, boolean continues) {
    if (released.size() < MAX_RELEASES) {
      released.merge(address, clocks, (old, own) -> continues ? old.join(own) : own);
    } else if (!lostOrder) {
      lostOrder = true;
      findings.note("races between blocks, after atomics at more than 2 million addresses");
    }
  }
}
