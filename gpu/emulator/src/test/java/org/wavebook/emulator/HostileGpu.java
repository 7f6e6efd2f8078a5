package org.wavebook.emulator;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.wavebook.emulator.HostileWave.Flight;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.isa.instruction.Instruction;

/**
 * Runs all blocks of a launch as badly as hardware may, and shares no rule with the checks. Memory
 * instructions are performed late and out of order, on a {@link HostileMemory}. Those that are in
 * flight where a mutant lacks its instruction are performed only when nothing else can happen.
 */
final class HostileGpu {
  /** The order of blocks and waves, and whether accesses are performed as soon as they issue. */
  enum Schedule {
    FIRST_WAVE_FIRST(false),
    LAST_WAVE_FIRST(false),
    IN_TURNS(false),
    SHUFFLED(false),
    FIRST_WAVE_FIRST_AT_ONCE(true),
    LAST_WAVE_FIRST_AT_ONCE(true),
    SHUFFLED_AT_ONCE(true);

    private final boolean atOnce;

    Schedule(boolean atOnce) {
      this.atOnce = atOnce;
    }
  }

  record Block(List<HostileWave> waves, HostileMemory lds, HostileMemory.Caches caches) {}

  private static final int MAX_STEPS = 400_000;
  private static final int LONG_TURN = 2000;
  private static final int BARRIERS_IN_A_LONG_TURN = 40;

  /** So many rounds pass at most before something in flight is performed. */
  private static final int PATIENCE = 200;

  final boolean rdna;
  final boolean gfx10;
  final boolean gfx12;
  final boolean splitL2;

  /** The last buffer, which is the only one that is written. */
  final HostileMemory out;

  private final LaunchDescription launch;
  private final Schedule schedule;
  private final Predicate<Instruction> isGap;
  private final Random random = new Random(15);
  private final List<Block> blocks = new ArrayList<>();

  /** What has not been performed, in the order of issue. */
  private final List<Flight> pending = new ArrayList<>();

  private final Accesses accesses = new Accesses();
  private final Accesses replayed = new Accesses();
  private int steps;

  HostileGpu(
      LaunchDescription launch,
      List<List<Wave>> waves,
      Schedule schedule,
      Predicate<Instruction> isGap) {
    this.launch = launch;
    this.schedule = schedule;
    this.isGap = isGap;
    String name = launch.target().processor();
    rdna = name.length() > "gfx942".length();
    gfx10 = name.startsWith("gfx10");
    gfx12 = name.startsWith("gfx12");
    splitL2 = name.matches("gfx9[45].");
    out =
        new HostileMemory(
            waves.getFirst().getFirst().around(launch.dispatch().buffers().getLast().address()));
    for (List<Wave> own : waves) {
      Block block =
          new Block(
              new ArrayList<>(),
              new HostileMemory(own.getFirst().around(AddressSpace.LDS)),
              new HostileMemory.Caches());
      own.forEach(wave -> block.waves().add(new HostileWave(this, block, wave)));
      blocks.add(block);
    }
    if (schedule.name().startsWith("LAST")) {
      Collections.reverse(blocks);
      blocks.forEach(block -> Collections.reverse(block.waves()));
    }
  }

  /** Runs the waves to their ends, which leaves the emulator's own scheduler nothing to do. */
  void run() {
    boolean shuffled = schedule.name().startsWith("SHUFFLED");
    boolean brief = shuffled || schedule == Schedule.IN_TURNS;
    for (int round = 1; !pending.isEmpty() || !blocks.stream().allMatch(this::hasEnded); round++) {
      if (shuffled) {
        Collections.shuffle(blocks, random);
        blocks.forEach(block -> Collections.shuffle(block.waves(), random));
      }
      boolean moved = false;
      for (Block block : blocks) {
        int most = shuffled ? 1 << random.nextInt(9) : brief ? 7 : LONG_TURN;
        for (int i = brief ? 1 : BARRIERS_IN_A_LONG_TURN; i > 0 && takeTurn(block, most); i--) {
          moved = true;
        }
      }
      if (!moved || round % PATIENCE == 0) {
        performOne();
      }
    }
    blocks.reversed().forEach(block -> out.writeBack(block.caches()));
    out.region.data().copyFrom(MemorySegment.ofArray(out.bytes));
  }

  private boolean hasEnded(Block block) {
    return block.waves().stream().allMatch(each -> each.wave.state == Wave.State.ENDED);
  }

  private boolean takeTurn(Block block, int most) {
    boolean moved = false;
    int arrived = Integer.MAX_VALUE;
    for (HostileWave each : block.waves()) {
      moved |= each.run(most);
      arrived =
          each.wave.state == Wave.State.ENDED ? arrived : Math.min(arrived, each.wave.arrivals);
    }
    for (HostileWave each : block.waves()) {
      if (each.wave.state == Wave.State.AT_BARRIER && each.wave.passed < arrived) {
        each.wave.passed++;
        each.wave.state = Wave.State.RUNNING;
        moved = true;
      }
    }
    return moved;
  }

  /** The newest goes first, and victims go last. With nothing in flight, spinning waves go on. */
  private void performOne() {
    count(100);
    pending.reversed().stream()
        .filter(flight -> !flight.isVictim)
        .findFirst()
        .or(() -> pending.reversed().stream().findFirst())
        .ifPresentOrElse(
            this::perform, () -> blocks.forEach(block -> block.waves().forEach(HostileWave::wake)));
  }

  void issue(Flight flight) {
    pending.add(flight);
    if (schedule.atOnce) {
      perform(flight);
    }
  }

  void perform(Flight flight) {
    int position = pending.indexOf(flight);
    if (position >= 0) {
      List.copyOf(pending.subList(0, position)).stream()
          .filter(earlier -> mustPrecede(earlier, flight))
          .forEach(this::perform);
      pending.remove(flight);
      flight.owner.replay(flight);
    }
  }

  /**
   * A wave's accesses to LDS are in order, and so are those to one address. On GCN and CDNA a
   * block's waves share one path to memory, and the guide's code sequences count on its order.
   */
  private boolean mustPrecede(Flight earlier, Flight later) {
    boolean sameWave = earlier.owner == later.owner;
    if (earlier.isLds() || later.isLds()) {
      return sameWave && earlier.isLds() && later.isLds();
    }
    boolean overlap = earlier.bytes.intersects(later.bytes);
    return rdna
        ? sameWave && overlap
        : earlier.owner.block == later.owner.block
            && (overlap || later.writesBack() || (later.writes && !sameWave));
  }

  void step(Wave wave, Observer observer) {
    count(1);
    launch.stepper().run(0, wave, observer, observer == Observer.NOBODY ? replayed : accesses, 1);
  }

  private void count(int more) {
    steps += more;
    if (steps > MAX_STEPS) {
      throw new IllegalStateException("It hangs.");
    }
  }

  boolean isGap(Instruction instruction) {
    return isGap.test(instruction);
  }

  /** How often a write has changed something. */
  int changes() {
    int changes = out.changes;
    for (Block block : blocks) {
      changes += block.lds().changes;
    }
    return changes;
  }
}
