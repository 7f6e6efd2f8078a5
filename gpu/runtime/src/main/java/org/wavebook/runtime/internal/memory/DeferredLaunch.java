package org.wavebook.runtime.internal.memory;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * A launch that runs only once something depends on it: a read of what it writes, or a write to
 * what it reads. It is dropped with the last buffer that it writes.
 */
public final class DeferredLaunch {
  /** In the order of their launches. What a launch writes keeps it alive. */
  private static final Queue<WeakReference<DeferredLaunch>> PENDING = new ConcurrentLinkedQueue<>();

  private static final ScopedValue<Boolean> COMPLETING = ScopedValue.newInstance();

  private final LaunchMemory memory;
  private final Runnable action;
  private final WeakReference<DeferredLaunch> entry = new WeakReference<>(this);
  private final List<Allocation> written = new ArrayList<>();

  private DeferredLaunch(LaunchMemory memory, Runnable action) {
    this.memory = memory;
    this.action = action;
  }

  /** Defers {@code action}, which launches a kernel that has this memory. */
  public static DeferredLaunch of(LaunchMemory memory, Runnable action) {
    DeferredLaunch launch = new DeferredLaunch(memory, action);
    launch.written.addAll(memory.allocations(use -> use.access().writes()));
    if (memory.indirect()) {
      launch.written.addAll(Escapes.on(memory.backend()).allocations());
    }
    launch.written.forEach(allocation -> allocation.writers.add(launch));
    if (memory.module().isWritable()) {
      memory.module().writers.add(launch);
    }
    PENDING.add(launch.entry);
    return launch;
  }

  /** Makes sure that it never runs. Returns false if it has run, or was cancelled before. */
  public boolean cancel() {
    written.forEach(allocation -> allocation.writers.remove(this));
    memory.module().writers.remove(this);
    return PENDING.remove(entry);
  }

  static boolean isAnyPending(Predicate<LaunchMemory> chosen) {
    return pending().stream().anyMatch(launch -> chosen.test(launch.memory));
  }

  /** Runs the launches that are needed, each after those that it depends on. */
  static void complete(Predicate<LaunchMemory> needed) {
    if (PENDING.isEmpty() || COMPLETING.isBound()) {
      return;
    }
    Deque<DeferredLaunch> due = new ArrayDeque<>();
    for (DeferredLaunch launch : pending().reversed()) {
      if (needed.test(launch.memory)
          || due.stream().anyMatch(later -> later.memory.conflictsWith(launch.memory))) {
        due.addFirst(launch);
      }
    }
    ScopedValue.where(COMPLETING, true).run(() -> due.forEach(DeferredLaunch::run));
  }

  /** Drops the launches that write nothing else, and completes the others that need it. */
  static void beforeClosing(Allocation closed) {
    for (DeferredLaunch launch : pending()) {
      if (launch.written.contains(closed)
          && launch.written.stream().allMatch(one -> one.equals(closed) || one.isClosed())
          && !launch.memory.module().isWritable()) {
        launch.cancel();
      }
    }
    complete(memory -> memory.touches(closed));
  }

  private synchronized void run() {
    if (cancel()) {
      action.run();
    }
  }

  private static List<DeferredLaunch> pending() {
    PENDING.removeIf(entry -> entry.refersTo(null));
    return PENDING.stream().map(WeakReference::get).filter(Objects::nonNull).toList();
  }
}
