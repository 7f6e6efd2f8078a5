package org.wavebook.emulator.dispatch;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.engine.Engine;
import org.wavebook.emulator.engine.WatchedTurns;
import org.wavebook.emulator.host.HostGroup;
import org.wavebook.emulator.host.HostProgram;
import org.wavebook.emulator.host.NativeKernel;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Lds;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.isa.processor.Property;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.spi.Dim;

/**
 * The waves and the LDS with which one thread runs block after block. As on a GPU, registers and
 * LDS start with whatever the block before left in them.
 */
final class WorkGroup implements AutoCloseable {
  /** Rounds of whole turns after which a block is looked at for spinning. */
  private static final int ROUNDS_BETWEEN_PROBES = 32;

  private static final int FIRST_PROBE = 3;

  /** What a block asks of the launch, and tells it. */
  interface Supervisor {
    boolean isStopped();

    /** Whether no other thread has been started. Only a block's own probe can end that. */
    boolean isAlone();

    /**
     * Runs a probe, which tells whether the block only spins, and returns whether all blocks do and
     * none is left to start.
     */
    boolean isStuck(BooleanSupplier probe);

    /** Whether a block is to stay {@link #isOpen() open} after a short turn, so that others run. */
    default boolean takesTurns() {
      return false;
    }

    /** Whether the last probe found it spinning. */
    boolean isSpinning();
  }

  private final Grid grid;
  private final BufferNames names;
  private final Engine engine;
  private final int firstOp;
  private final Wave[] waves;
  private final WaveStart start;

  private final Arena arena = Arena.ofConfined();
  private final AddressSpace.Reader reader;

  /** Null where the interpreter does everything. */
  private final @Nullable HostProgram program;

  private final @Nullable HostProgram observed;
  private @Nullable WatchedTurns watched;
  private @Nullable HostGroup host;

  /** The block that the waves are in, or the first of those that host code is running. */
  private long number;

  private boolean open;

  /** Whether the interpreter is running ops for host code. */
  private boolean isVisiting;

  /** How many barriers all waves have arrived at. */
  private int completed;

  WorkGroup(
      Grid grid, BufferNames names, @Nullable HostProgram program, @Nullable HostProgram observed) {
    this.program = program;
    this.observed = observed;
    this.names = names;
    this.grid = grid;
    engine = grid.entry.engine();
    firstOp = grid.entry.code().opAt(grid.entry.descriptor().entry());
    int granule = grid.entry.codeObject().target().subtarget().get(Property.LDS_GRANULE);
    Lds lds = new Lds(grid.ldsBytes(), Math.ceilDiv(grid.ldsBytes(), granule) * granule, arena);
    waves = new Wave[(int) Math.ceilDiv(grid.dispatch.block().count(), grid.entry.needs().lanes())];
    Arrays.setAll(
        waves, _ -> new Wave(grid.entry.needs(), grid.addresses, lds, grid.scratchBytes(), arena));
    for (int i = 0; grid.strays != null && i < waves.length; i++) {
      int index = i;
      waves[i].strays = access -> resolveStray(access, index);
    }
    for (Wave wave : waves) {
      wave.maySleep = grid.barrier != null || grid.hostcalls != null;
    }
    start = new WaveStart(grid, waves.length);
    reader = grid.addresses.hold();
  }

  /**
   * Starts a block. Host code may finish it, and go on with those that follow, up to {@code count}
   * in all; this returns how many it finished. The next may then be {@link #isOpen() open}.
   */
  long start(long first, long count, @Nullable Observer observer) {
    number = first;
    completed = 0;
    HostGroup ready = observer == null ? host() : null;
    if (ready != null) {
      open = ready.run(grid.blockAt(first), count);
      number += ready.finished();
      return ready.finished();
    }
    Dim block = grid.blockAt(first);
    for (int i = 0; i < waves.length; i++) {
      start.fill(waves[i], i, block);
      waves[i].pc = firstOp;
      waves[i].state = Wave.State.RUNNING;
      waves[i].arrivals = 0;
      waves[i].passed = 0;
    }
    open = true;
    if (observer != null) {
      turnsUnder(observer).start(start.itemIdRows());
      observer.begin(first, List.of(waves));
    }
    return 0;
  }

  /** A thread has only one observer. */
  private WatchedTurns turnsUnder(Observer observer) {
    if (watched == null) {
      watched =
          new WatchedTurns(engine.stepper(), waves, observer, observed, grid.addresses, arena);
    }
    return watched;
  }

  /** Whether the waves are within a block. */
  boolean isOpen() {
    return open;
  }

  private @Nullable HostGroup host() {
    NativeKernel code = host == null && program != null ? program.ready() : null;
    if (code != null) {
      host =
          new HostGroup(
              code, waves, start.forHost(firstOp), this::runToEntry, grid.addresses, arena);
    }
    return host;
  }

  private int runToEntry(int index, BitSet entries) {
    isVisiting = true;
    try {
      return engine.runToEntry(waves[index], entries);
    } catch (Fault fault) {
      throw report(fault, index, number + Objects.requireNonNull(host).finished());
    } finally {
      isVisiting = false;
    }
  }

  /** Runs the open block until it ends, the launch is stopped, or its turn is over. */
  void finish(@Nullable Observer observer, Supervisor supervisor) {
    Dim block = grid.blockAt(number);
    open = false;
    int longRounds = 0;
    for (int round = 1; !supervisor.isStopped(); round++) {
      HostGroup ready = observer == null && !supervisor.isSpinning() ? host() : null;
      if (ready != null && !ready.resume()) {
        return;
      }
      int arrivals = Integer.MAX_VALUE;
      boolean running = false;
      boolean slept = false;
      for (int i = 0; i < waves.length; i++) {
        Wave wave = waves[i];
        // A spinning block goes on only in its probes, which leaves the CPU to the others.
        if (wave.state == Wave.State.RUNNING && ready == null && !supervisor.isSpinning()) {
          takeTurn(i, observer, supervisor);
        }
        if (wave.state == Wave.State.RUNNING && supervisor.isStopped()) {
          return;
        }
        if (wave.state == Wave.State.ASLEEP) {
          wave.state = Wave.State.RUNNING;
          slept = true;
        }
        if (wave.state != Wave.State.ENDED) {
          // A barrier does not wait for waves that have ended.
          arrivals = Math.min(arrivals, wave.arrivals);
          running |= wave.state == Wave.State.RUNNING;
        }
      }
      if (arrivals == Integer.MAX_VALUE) {
        break;
      }
      if (leaveBarrier(arrivals, observer)) {
        longRounds = 0;
      } else if (!running) {
        throw new Deadlock(grid, waves).at(block);
      }
      if (slept && grid.hostcalls != null) {
        grid.hostcalls.serve();
        longRounds = 0;
      }
      if (supervisor.takesTurns() && (slept || ready != null || round == ROUNDS_BETWEEN_PROBES)) {
        open = true;
        return;
      } else if (slept && grid.barrier != null) {
        // Only some blocks are run, or one after another, so the others will never arrive.
        grid.barrier.open();
        longRounds = 0;
      }
      longRounds = supervisor.isSpinning() ? 0 : longRounds + 1;
      if ((longRounds % ROUNDS_BETWEEN_PROBES == FIRST_PROBE || supervisor.isSpinning())
          && supervisor.isStuck(() -> spins(number, observer))
          && Stream.of(waves).anyMatch(wave -> wave.state == Wave.State.AT_BARRIER)) {
        throw new Deadlock(grid, waves).at(block);
      }
    }
    if (observer != null) {
      observer.end();
    }
  }

  /**
   * Gives each wave of the open block a turn of so many steps in the interpreter, the last wave
   * first. Returns how many instructions ran.
   */
  int takeShortTurns(Observer observer, int steps, Accesses accesses) {
    int count = 0;
    int arrivals = Integer.MAX_VALUE;
    for (int i = waves.length - 1; i >= 0; i--) {
      Wave wave = waves[i];
      wave.state = wave.state == Wave.State.ASLEEP ? Wave.State.RUNNING : wave.state;
      try {
        count += engine.stepper().run(i, wave, observer, accesses, steps);
      } catch (Fault fault) {
        throw report(fault, i, number);
      }
      arrivals = wave.state == Wave.State.ENDED ? arrivals : Math.min(arrivals, wave.arrivals);
    }
    open = arrivals != Integer.MAX_VALUE;
    return open && leaveBarrier(arrivals, observer) ? count + 1 : count;
  }

  private void takeTurn(int index, @Nullable Observer observer, Supervisor supervisor) {
    try {
      if (observer == null) {
        int ops = engine.takeTurn(waves[index]);
        if (program != null) {
          program.noteInterpreted(ops);
        }
      } else {
        turnsUnder(observer).take(index, supervisor.isAlone());
      }
    } catch (Fault fault) {
      throw report(fault, index, number);
    }
  }

  private @Nullable Region resolveStray(Fault.BadAccess access, int index) {
    Wave wave = waves[index];
    return Objects.requireNonNull(grid.strays)
        .resolve(
            new StrayAccesses.Stray(
                access,
                wave,
                grid.entry.code().origin(wave.pc - 1),
                number + (isVisiting && host != null ? host.finished() : 0),
                (long) index * wave.lanes + access.lane()));
  }

  private KernelFaultException report(Fault fault, int index, long block) {
    return new FaultReport(grid, names, waves[index], fault)
        .at(block, (long) index * waves[index].lanes + fault.lane());
  }

  /**
   * Lets go the waves that wait for a barrier that all have arrived at, and tells whether there
   * were any.
   */
  private boolean leaveBarrier(int arrivals, @Nullable Observer observer) {
    if (arrivals > completed && observer != null) {
      observer.barrier();
    }
    completed = arrivals;
    boolean any = false;
    for (int i = 0; i < waves.length; i++) {
      if (waves[i].state == Wave.State.AT_BARRIER && waves[i].passed < arrivals) {
        waves[i].passed++;
        waves[i].state = Wave.State.RUNNING;
        any = true;
      }
    }
    return any;
  }

  /** Whether some wave runs, and each that does only repeats a loop that changes nothing. */
  boolean spins(long block, @Nullable Observer observer) {
    boolean any = false;
    Accesses accesses = new Accesses();
    for (int i = 0; i < waves.length; i++) {
      if (waves[i].state == Wave.State.RUNNING) {
        if (observer != null) {
          turnsUnder(observer).release(i);
        }
        try {
          if (!SpinDetector.isSpinning(engine.stepper(), i, waves[i], observer, accesses)) {
            return false;
          }
        } catch (Fault fault) {
          throw report(fault, i, block);
        }
        any = true;
      }
    }
    return any;
  }

  @Override
  public void close() {
    if (host != null) {
      host.close();
    }
    if (watched != null) {
      watched.close();
    }
    reader.close();
    arena.close();
  }
}
