package org.wavebook.emulator.dispatch;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.base.Settings;
import org.wavebook.emulator.host.HostProgram;
import org.wavebook.emulator.host.Tier;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.KernelInterruptedException;

/**
 * Spreads the blocks of a grid over the calling thread and helpers. When all of them spin, more
 * threads start, since on a GPU the block that they wait for might be resident too.
 */
public final class GridRunner {
  private static final int MAX_THREADS = 1024;

  /** How many blocks can wait for each other. */
  private static final int MAX_RESIDENT = 256;

  private static final int LARGEST_SHARE = 1024;

  /**
   * From so many waves on, compiling takes less time than interpreting even a kernel with no loop.
   */
  private static final int WAVES_TO_COMPILE = 2048;

  /**
   * A launch waits for host code that is under way if less than this part of it has been started.
   */
  private static final int EARLY = 8;

  private static final Duration SPIN_PAUSE = Duration.ofMillis(10);

  private final Grid grid;
  private final BufferNames names;
  private final Watch watch;
  private final int threads;
  private final Thread caller = Thread.currentThread();
  private final AtomicLong next = new AtomicLong();
  private final AtomicInteger busy = new AtomicInteger();
  private final Progress progress;
  private final @Nullable HostProgram program;
  private final @Nullable HostProgram observed;
  private volatile boolean stopped;
  private volatile boolean alone = true;

  // All under this object's lock.
  private final List<Worker> workers = new ArrayList<>();
  private final Deque<long[]> handedBack = new ArrayDeque<>();
  private @Nullable Throwable failure;
  private long failedBlock = Long.MAX_VALUE;

  /** Counts the events that could end a spin. */
  private long epoch;

  private GridRunner(Grid grid, BufferNames names, Watch watch, int threads) {
    this.grid = grid;
    this.names = names;
    this.watch = watch;
    this.threads = threads;
    progress = new Progress(grid.dispatch.kernelName(), watch.blocks());
    Tier tier = Tier.chosen();
    program = grid.entry.program(tier, false).orElse(null);
    observed = watch.isPlain() ? null : grid.entry.program(tier, true).orElse(null);
    if (tier.insists()) {
      if (program == null) {
        throw new WavebookException("Host code needs Linux on an x86-64 processor with SSE4.2.");
      }
      (observed == null ? program : observed).insist();
    }
  }

  /** Waits for host code where the interpreter would only take the processor from the compiler. */
  private void awaitHostCode(HostProgram wanted, long started) {
    long waves =
        watch.blocks() * Math.ceilDiv(grid.dispatch.block().count(), grid.entry.needs().lanes());
    if (waves >= WAVES_TO_COMPILE
        || (wanted.isRequested() && (started + 1) * EARLY <= watch.blocks())) {
      wanted.await(() -> stopped || caller.isInterrupted());
    }
  }

  /** Returns when no thread is in the kernel any more, whether it ended, faulted or was stopped. */
  public static void run(Grid grid, BufferNames names, Watch watch) {
    names.note(grid.dispatch);
    if (watch.isInterleaved()) {
      InterleavedRunner.run(grid, names, watch);
      return;
    }
    int wanted =
        Settings.EMULATOR_THREADS.count(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
    int threads = Math.clamp(watch.blocks(), 1, Math.min(wanted, watch.mostThreads()));
    GridRunner runner = new GridRunner(grid, names, watch, threads);
    boolean isWhole =
        watch.blocks() == grid.dispatch.grid().count()
            && !(grid.isRehearsal && watch.mostThreads() == 1);
    if (grid.barrier != null && isWhole) {
      runner.failure =
          new CooperativeRunner(grid, grid.barrier, names, watch, runner.program, runner.observed)
              .run(threads);
      runner.finish();
      return;
    }
    Worker own = runner.hire();
    for (int i = 1; i < threads; i++) {
      HelperThreads.execute(runner.hire());
    }
    own.run();
    HelperThreads.linger(() -> runner.busy.get() == 0);
    runner.finish();
  }

  private synchronized Worker hire() {
    busy.incrementAndGet();
    alone &= workers.isEmpty();
    workers.add(new Worker());
    return workers.getLast();
  }

  private final class Worker implements Runnable, WorkGroup.Supervisor {
    private final boolean isCaller = workers.isEmpty();
    private long index;
    private long end;

    /** The epoch in which it was last seen to spin, or -1. */
    private long spunIn = -1;

    @Override
    public void run() {
      try (WorkGroup group = new WorkGroup(grid, names, program, observed)) {
        Observer observer = null;
        while (!isStopped() && (index < end || claim())) {
          long block = watch.blockAt().applyAsLong(index);
          boolean watched = watch.watched().test(block);
          if (watched && observer == null) {
            observer = watch.observers().apply(grid.entry.engine().stepper().steps());
          }
          boolean stepped = observer != null && observer.registers() == Observer.Registers.ALWAYS;
          HostProgram wanted = !watched ? program : stepped ? null : observed;
          if (wanted != null && wanted.ready() == null && (!watched || watch.mostThreads() > 1)) {
            awaitHostCode(wanted, index);
          }
          long first = index;
          index += group.start(block, watch.isPlain() ? end - index : 1, watched ? observer : null);
          if (group.isOpen()) {
            group.finish(watched ? observer : null, this);
            if (isSpinning()) {
              isStuck(() -> false);
            }
            index++;
          }
          progress.add(index - first, isCaller);
        }
      } catch (RuntimeException | Error e) {
        fail(index, e);
      } finally {
        retire(this);
      }
    }

    private boolean claim() {
      // Shares shrink towards the end, so that all threads finish together.
      long share = Math.clamp((watch.blocks() - next.get()) / (8L * threads), 1, LARGEST_SHARE);
      index = next.getAndAdd(share);
      end = Math.min(index + share, watch.blocks());
      if (index < end) {
        return true;
      }
      synchronized (GridRunner.this) {
        long[] range = handedBack.poll();
        if (range != null) {
          index = range[0];
          end = range[1];
        }
        return range != null;
      }
    }

    @Override
    public boolean isStopped() {
      return stopped || caller.isInterrupted();
    }

    @Override
    public boolean isAlone() {
      return alone;
    }

    @Override
    public boolean isSpinning() {
      return spunIn >= 0;
    }

    @Override
    public boolean isStuck(BooleanSupplier probe) {
      long before = epoch();
      boolean spins = probe.getAsBoolean();
      progress.add(0, isCaller);
      boolean stuck = note(this, spins, before);
      if (spins && !stuck) {
        LockSupport.parkNanos(SPIN_PAUSE.toNanos());
      }
      return stuck;
    }
  }

  private synchronized long epoch() {
    return epoch;
  }

  /**
   * Takes the result of a probe that began in the epoch {@code before}, and tells whether the
   * launch is stuck.
   */
  private synchronized boolean note(Worker worker, boolean spins, long before) {
    if (spins != worker.isSpinning()) {
      epoch++;
    }
    worker.spunIn = spins ? before : -1;
    if (spins && worker.index + 1 < worker.end) {
      handedBack.add(new long[] {worker.index + 1, worker.end});
      worker.end = worker.index + 1;
    }
    if (workers.stream().anyMatch(other -> other.spunIn != epoch)) {
      return false;
    }
    boolean blocksLeft = next.get() < watch.blocks() || !handedBack.isEmpty();
    if (blocksLeft && workers.size() < MAX_RESIDENT) {
      for (int more = Math.min(workers.size(), MAX_RESIDENT - workers.size()); more > 0; more--) {
        HelperThreads.execute(hire());
      }
      return false;
    }
    return true;
  }

  private synchronized void retire(Worker worker) {
    busy.decrementAndGet();
    workers.remove(worker);
    epoch++;
    notifyAll();
  }

  /** Of faults that happen together, the one in the earliest block is told. */
  private synchronized void fail(long block, Throwable cause) {
    stopped = true;
    if (block < failedBlock) {
      failedBlock = block;
      failure = cause;
    }
  }

  private synchronized void finish() {
    boolean interrupted = Thread.interrupted();
    while (!workers.isEmpty()) {
      stopped |= interrupted;
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    progress.close();
    if (interrupted) {
      caller.interrupt();
    }
    switch (failure) {
      // Thrown anew, so that its stack leads to the caller's line.
      case KernelFaultException fault ->
          throw new KernelFaultException(String.valueOf(fault.getMessage()), fault.line());
      case RuntimeException other -> throw other;
      case Error error -> throw error;
      case null, default -> {
        if (interrupted) {
          throw new KernelInterruptedException(
              grid.dispatch.kernelName()
                  + " was interrupted. Its buffers hold what it had written until then.");
        }
      }
    }
  }
}
