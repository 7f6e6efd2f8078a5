package org.wavebook.runtime.internal.memory;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.wavebook.runtime.internal.memory.Provenance.Writer;

/**
 * Keeps the launches of one variant from passing on what earlier launches left. That is cleared at
 * once where the kernel never reads it. Elsewhere it may be an input, so it is cleared only for a
 * second run, and only if the first changed none of it but zeros, and it is either checked or is
 * what the same kernels made of zeros.
 */
public final class StaleOutputs {
  /** Some bytes of an allocation, and what to put there: zeros, if null. */
  public record Range(
      Allocation allocation, long offset, long bytes, @Nullable MemorySegment initial) {
    public Range(Allocation allocation, long offset, long bytes) {
      this(allocation, offset, bytes, null);
    }
  }

  /** A buffer in which earlier launches had left output, and which was not cleared. */
  private record Leftover(
      Range buffer, int elementBytes, List<ByteRanges.Span> spans, Set<Writer> writers) {}

  private final Snapshot snapshot;
  private final StaleVariables variables;
  private final Set<String> rivals;
  private final List<Range> toClear;
  private final Map<Allocation, Set<LaunchMemory.Use>> used = new HashMap<>();
  private final List<LaunchMemory> launches = new ArrayList<>();
  private final List<Leftover> leftovers = new ArrayList<>();
  private final Map<Allocation, Long> readsAtLastLaunch = new HashMap<>();
  private final Set<Allocation> cleared = new HashSet<>();
  private final Set<Allocation> writeOnly = new HashSet<>();

  /**
   * Readies a run.
   *
   * @param rivals the names of the kernels that stand for each other in the sweep
   * @param toClear are cleared before the first launch that can write them, whatever it reads
   */
  public StaleOutputs(Snapshot snapshot, Set<String> rivals, List<Range> toClear) {
    this.snapshot = snapshot;
    variables = new StaleVariables(snapshot);
    this.rivals = rivals;
    this.toClear = new ArrayList<>(toClear);
  }

  /**
   * Saves what a launch can write, and clears what is stale.
   *
   * @param isOutput whether the kernel, as it was given to the sweep, only writes an argument
   */
  public void prepare(LaunchMemory launch, IntPredicate isOutput, Supplier<ModuleData> pristine) {
    launch.awaitConflicts();
    List<Allocation> possible = snapshot.save(launch);
    variables.prepare(launch.module(), pristine);
    for (Range range : List.copyOf(toClear)) {
      Allocation allocation = range.allocation();
      if (launch.writes(allocation)
          || launch.module().writableData().contains(allocation)
          || allocation.provenance.writers().stream()
              .anyMatch(w -> repeats(launch, w, allocation))) {
        toClear.remove(range);
        clear(range);
      }
    }
    launch.uses().forEach(use -> prepare(launch, use, isOutput));
    preparePointees(launch, possible);
    launches.add(launch);
    launch.uses().forEach(use -> usesOf(use.allocation()).add(use));
    used.keySet().stream()
        .filter(launch::touches)
        .forEach(allocation -> readsAtLastLaunch.put(allocation, allocation.reads.get()));
  }

  private Set<LaunchMemory.Use> usesOf(Allocation allocation) {
    return used.computeIfAbsent(allocation, _ -> new HashSet<>());
  }

  private void prepare(LaunchMemory launch, LaunchMemory.Use use, IntPredicate isOutput) {
    Allocation allocation = use.allocation();
    if (usesOf(allocation).stream().anyMatch(use::overlaps)) {
      return;
    }
    Leftover left = leftIn(new Range(allocation, use.offset(), use.bytes()), use.elementBytes());
    if (launch.isWriteOnly(use) || (!launch.reads(allocation) && isOutput.test(use.argument()))) {
      writeOnly.add(allocation);
      left.spans().forEach(span -> clear(range(allocation, span)));
    } else if (!left.spans().isEmpty()) {
      leftovers.add(left);
      // A variant whose stores were optimised away is not known to write its output.
      if (left.writers().stream().anyMatch(writer -> repeats(launch, writer, allocation))) {
        snapshot.save(allocation);
      }
    }
  }

  private void preparePointees(LaunchMemory launch, List<Allocation> possible) {
    List<Leftover> found =
        (launch.indirect() ? possible : filledThroughPointers(launch))
            .stream()
                .filter(
                    one -> launch.uses().stream().noneMatch(use -> use.allocation().equals(one)))
                .filter(allocation -> !used.containsKey(allocation))
                .map(
                    allocation ->
                        leftIn(new Range(allocation, 0, allocation.bytes()), Integer.BYTES))
                .filter(left -> !left.spans().isEmpty())
                .toList();
    Set<Allocation> reached = found.isEmpty() ? Set.of() : launch.reachable();
    found.stream()
        .filter(left -> reached.contains(left.buffer().allocation()))
        .forEach(
            left -> {
              snapshot.save(left.buffer().allocation());
              leftovers.add(left);
            });
    reached.forEach(this::usesOf);
  }

  /** A variant whose stores were optimised away follows no pointer, where its kernel did before. */
  private List<Allocation> filledThroughPointers(LaunchMemory launch) {
    Escapes escapes = Escapes.on(launch.backend());
    if (escapes.kernels().stream().noneMatch(kernel -> standsFor(launch, kernel))) {
      return List.of();
    }
    return escapes.allocations().stream()
        .filter(one -> one.provenance.writers().stream().anyMatch(w -> repeats(launch, w, one)))
        .toList();
  }

  private static Leftover leftIn(Range buffer, int elementBytes) {
    Provenance provenance = buffer.allocation().provenance;
    return new Leftover(buffer, elementBytes, outputIn(buffer), provenance.writers());
  }

  private static List<ByteRanges.Span> outputIn(Range range) {
    return range
        .allocation()
        .provenance
        .outputWithin(range.offset(), range.offset() + range.bytes());
  }

  private static Range range(Allocation allocation, ByteRanges.Span span) {
    return new Range(allocation, span.start(), span.end() - span.start());
  }

  /**
   * Whether a launch is of an earlier writer's kernel, and reaches an allocation in the same way.
   */
  private boolean repeats(LaunchMemory launch, Writer writer, Allocation allocation) {
    return standsFor(launch, writer.kernel())
        && (writer.argument() == Provenance.STORED_POINTER
            || launch.uses().stream()
                .anyMatch(
                    use ->
                        use.argument() == writer.argument()
                            && use.allocation().equals(allocation)));
  }

  private boolean standsFor(LaunchMemory launch, String kernel) {
    return launch.kernel().equals(kernel)
        || (rivals.contains(kernel) && rivals.contains(launch.kernel()));
  }

  /** The buffers that the host has read since their last launch, to check them in its own way. */
  public List<Range> readBack() {
    return leftovers.stream()
        .map(Leftover::buffer)
        .filter(range -> wasRead(range.allocation()))
        .toList();
  }

  private boolean wasRead(Allocation allocation) {
    return allocation.defect().isEmpty()
        && allocation.reads.get() > readsAtLastLaunch.getOrDefault(allocation, 0L);
  }

  /** Whether a range holds an earlier launch's output, and no launch here reads or writes it. */
  public boolean isLeftAlone(Range checked) {
    Allocation allocation = checked.allocation();
    return !launches.isEmpty()
        && launches.stream().noneMatch(one -> one.reads(allocation) || one.writes(allocation))
        && outputIn(checked).stream().anyMatch(span -> !allocation.isZeroIn(span));
  }

  /**
   * The earlier output in a range, where the launches may write it and have changed none of it but
   * zeros. That they can compute it is then still to be shown.
   */
  public List<Range> unprovedIn(Range checked) {
    return leftovers.stream()
        .filter(left -> left.buffer().allocation().equals(checked.allocation()))
        .flatMap(left -> unproved(left, checked).stream())
        .toList();
  }

  private List<Range> unproved(Leftover leftover, Range within) {
    Allocation allocation = within.allocation();
    ByteRanges left = new ByteRanges();
    left.set(leftover.spans());
    List<ByteRanges.Span> spans = left.within(within.offset(), within.offset() + within.bytes());
    return snapshot.isKept(allocation, spans, leftover.elementBytes())
        ? spans.stream().map(span -> range(allocation, span)).toList()
        : List.of();
  }

  /**
   * The same for what is not checked itself, and may have led to the result: the buffers and
   * variables that only earlier launches of these kernels have filled, and the variables that the
   * host has read.
   */
  public List<Range> unprovedElsewhere() {
    List<Range> unproved = new ArrayList<>();
    for (Leftover left : leftovers) {
      Allocation allocation = left.buffer().allocation();
      if (left.spans().stream().noneMatch(allocation.provenance::wasGiven)
          && left.writers().stream()
              .allMatch(
                  writer -> launches.stream().anyMatch(one -> repeats(one, writer, allocation)))) {
        unproved.addAll(unproved(left, left.buffer()));
      }
    }
    unproved.addAll(
        variables.unproved(kernel -> launches.stream().anyMatch(one -> standsFor(one, kernel))));
    return unproved;
  }

  private void clear(Range range) {
    snapshot.save(range.allocation());
    if (range.initial() == null) {
      range.allocation().clear(range.offset(), range.bytes());
    } else {
      range.allocation().memory().write(range.offset(), range.initial());
    }
    cleared.add(range.allocation());
  }

  public boolean hasCleared() {
    return !cleared.isEmpty();
  }

  /**
   * What an output held before the launches, unless that was cleared, or was an input that the host
   * gave.
   */
  public Optional<Allocation> heldBefore(Allocation output) {
    boolean doubtful =
        snapshot.heldOutput(output) || output.hasEscaped() || writeOnly.contains(output);
    return snapshot.copyOf(output).filter(_ -> doubtful && !cleared.contains(output));
  }
}
