package org.wavebook.runtime.internal.memory;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.wavebook.compiler.api.MemoryEffects.Access;
import org.wavebook.runtime.spi.Backend;

/**
 * The memory that a launch can reach.
 *
 * @param indirect whether the kernel may follow a pointer that is stored in memory
 */
public record LaunchMemory(
    String kernel, Backend backend, List<Use> uses, ModuleData module, boolean indirect) {
  /** Below these, saving every buffer that has escaped costs less than looking for pointers. */
  private static final long FEW_BYTES = 16 << 20;

  private static final int FEW_BUFFERS = 32;

  /**
   * A buffer in an argument.
   *
   * @param argument the index of that argument
   * @param offset where the buffer starts in its allocation
   */
  public record Use(
      int argument,
      Allocation allocation,
      long offset,
      long bytes,
      int elementBytes,
      boolean declaredConst,
      Access access) {
    public long address() {
      return allocation.address() + offset;
    }

    public boolean overlaps(Use other) {
      return allocation.equals(other.allocation)
          && offset < other.offset + other.bytes
          && other.offset < offset + bytes;
    }
  }

  public LaunchMemory {
    for (Use use : uses) {
      if (use.access().captures()) {
        use.allocation().escape();
      }
    }
  }

  /** Comes before each run of the launch whose output is kept. */
  public void beforeLaunch() {
    awaitConflicts();
    for (Use use : uses) {
      if (use.access().writes()) {
        use.allocation().provenance.launched(kernel, use, isWriteOnly(use));
      }
    }
    module.launched.add(kernel);
    if (indirect) {
      Escapes.on(backend).launchedIndirect(kernel);
    }
  }

  /** Completes the deferred launches that must run before this one. */
  public void awaitConflicts() {
    DeferredLaunch.complete(this::conflictsWith);
  }

  /**
   * Completes only those that write a buffer which this one reads and does not write. That serves a
   * sample: to finish the last GEMM before sampling the next on the same C could take minutes.
   */
  public void awaitInputs() {
    DeferredLaunch.complete(this::readsOutputOf);
  }

  /** Whether a deferred launch must run before this one. */
  public boolean hasConflicts() {
    return DeferredLaunch.isAnyPending(this::conflictsWith);
  }

  /** The buffers that the kernel is declared to write, and may. */
  public List<Allocation> outputs() {
    return allocations(use -> use.access().writes() && !use.declaredConst());
  }

  /** The other buffers that it may write: through a stored pointer, or by casting const away. */
  public List<Allocation> possibleOutputs() {
    Set<Allocation> all = new LinkedHashSet<>(allocations(use -> use.access().writes()));
    all.addAll(behindPointers());
    outputs().forEach(all::remove);
    return List.copyOf(all);
  }

  /** Whether the kernel is proved to write this buffer and never to read it. */
  public boolean isWriteOnly(Use use) {
    return use.access().writes()
        && !(indirect && use.allocation().hasEscaped())
        && uses.stream().noneMatch(other -> other.access().reads() && other.overlaps(use));
  }

  List<Allocation> allocations(Predicate<Use> chosen) {
    return uses.stream().filter(chosen).map(Use::allocation).distinct().toList();
  }

  /** The buffers that a stored pointer may lead the kernel to. */
  Collection<Allocation> behindPointers() {
    List<Allocation> escaped = indirect ? Escapes.on(backend).allocations() : List.of();
    List<Allocation> arguments = allocations(_ -> true);
    List<Allocation> others = escaped.stream().filter(one -> !arguments.contains(one)).toList();
    if (others.size() <= FEW_BUFFERS && bytes(others) <= Math.max(FEW_BYTES, bytes(arguments))) {
      return escaped;
    }
    return reachable();
  }

  /** The escaped allocations to which a chain of pointers leads. */
  Set<Allocation> reachable() {
    List<Allocation> roots = new ArrayList<>(allocations(_ -> true));
    roots.addAll(module.variables().values());
    return new Pointees(Escapes.on(backend).allocations()).reachableFrom(roots);
  }

  private static long bytes(List<Allocation> allocations) {
    return allocations.stream().mapToLong(Allocation::bytes).sum();
  }

  boolean writes(Allocation allocation) {
    return reaches(allocation, Access::writes);
  }

  boolean reads(Allocation allocation) {
    return reaches(allocation, Access::reads);
  }

  boolean touches(Allocation allocation) {
    return reaches(allocation, _ -> true);
  }

  private boolean reaches(Allocation allocation, Predicate<Access> how) {
    return (indirect && allocation.hasEscaped() && allocation.backend().equals(backend))
        || uses.stream()
            .anyMatch(use -> use.allocation().equals(allocation) && how.test(use.access()));
  }

  boolean conflictsWith(LaunchMemory other) {
    return sharesState(other) || touchesOutputOf(other) || other.touchesOutputOf(this);
  }

  private boolean readsOutputOf(LaunchMemory other) {
    return allocations(use -> use.access().reads()).stream()
        .anyMatch(input -> other.writes(input) && !writes(input));
  }

  private boolean touchesOutputOf(LaunchMemory writer) {
    return Stream.concat(uses.stream(), writer.uses.stream())
        .map(Use::allocation)
        .anyMatch(allocation -> writer.writes(allocation) && touches(allocation));
  }

  private boolean sharesState(LaunchMemory other) {
    return (module.equals(other.module) && module.isWritable())
        || (indirect && other.indirect && backend.equals(other.backend));
  }
}
