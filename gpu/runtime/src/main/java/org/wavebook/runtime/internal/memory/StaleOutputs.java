package org.wavebook.runtime.internal.memory;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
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

  /** A module whose kernels ran earlier, and its variables as they would be if none had. */
  private record UsedModule(Set<String> kernels, Supplier<ModuleData> pristine) {}

  private final Snapshot snapshot;
  private final Set<String> rivals;
  private final List<Range> toClear;
  private final Map<Allocation, Set<LaunchMemory.Use>> used = new HashMap<>();
  private final List<LaunchMemory> launches = new ArrayList<>();
  private final List<Leftover> leftovers = new ArrayList<>();
  private final Map<ModuleData, UsedModule> modules = new LinkedHashMap<>();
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
    this.rivals = rivals;
    this.toClear = new ArrayList<>(toClear);
  }

  /** Saves what a launch can write, and clears what is stale. */
  public void prepare(LaunchMemory launch, Supplier<ModuleData> pristine) {
    launch.awaitConflicts();
    Set<Allocation> possible = new HashSet<>(snapshot.save(launch));
    Collection<Allocation> variables = variablesOf(launch.module());
    variables.forEach(snapshot::save);
    modules.putIfAbsent(
        launch.module(), new UsedModule(Set.copyOf(launch.module().launched), pristine));
    for (Range range : List.copyOf(toClear)) {
      Allocation allocation = range.allocation();
      if (launch.writes(allocation)
          || variables.contains(allocation)
          || allocation.provenance.writers().stream()
              .anyMatch(w -> repeats(launch, w, allocation))) {
        toClear.remove(range);
        clear(range);
      }
    }
    launch.uses().forEach(use -> prepare(launch, use));
    preparePointees(launch, possible);
    launches.add(launch);
    launch.uses().forEach(use -> usesOf(use.allocation()).add(use));
    variables.forEach(this::usesOf);
    used.keySet().stream()
        .filter(allocation -> launch.touches(allocation) || variables.contains(allocation))
        .forEach(allocation -> readsAtLastLaunch.put(allocation, allocation.reads.get()));
  }

  private static Collection<Allocation> variablesOf(ModuleData module) {
    return module.isWritable() ? module.variables().values() : List.of();
  }

  private Set<LaunchMemory.Use> usesOf(Allocation allocation) {
    return used.computeIfAbsent(allocation, _ -> new HashSet<>());
  }

  private void prepare(LaunchMemory launch, LaunchMemory.Use use) {
    Allocation allocation = use.allocation();
    if (usesOf(allocation).stream().anyMatch(use::overlaps)) {
      return;
    }
    Leftover left = leftIn(new Range(allocation, use.offset(), use.bytes()), use.elementBytes());
    if (launch.isWriteOnly(use)) {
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

  private void preparePointees(LaunchMemory launch, Set<Allocation> possible) {
    List<Allocation> escaped = Escapes.on(launch.backend()).allocations();
    List<Leftover> found =
        escaped.stream()
            .filter(one -> launch.uses().stream().noneMatch(use -> use.allocation().equals(one)))
            .filter(one -> possible.contains(one) || wasFilledThroughPointers(launch, one))
            .filter(allocation -> !used.containsKey(allocation))
            .map(allocation -> leftIn(new Range(allocation, 0, allocation.bytes()), Integer.BYTES))
            .filter(left -> !left.spans().isEmpty())
            .toList();
    Set<Allocation> reached = found.isEmpty() ? Set.of() : launch.reachable(escaped);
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
  private boolean wasFilledThroughPointers(LaunchMemory launch, Allocation allocation) {
    Set<Writer> writers = allocation.provenance.writers();
    return writers.stream()
        .anyMatch(w -> w.argument() == Provenance.STORED_POINTER && standsFor(launch, w.kernel()));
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
        && outputIn(checked).stream().anyMatch(span -> !isZero(allocation, span));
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
    return isKept(allocation, spans, leftover.elementBytes())
        ? spans.stream().map(span -> range(allocation, span)).toList()
        : List.of();
  }

  /** Whether some spans held more than zeros, and only zeros in them have changed. */
  private boolean isKept(Allocation allocation, List<ByteRanges.Span> spans, int elementBytes) {
    BiPredicate<MemorySegment, MemorySegment> kept =
        (old, now) -> differsOnlyAtZeros(old, now, elementBytes);
    return snapshot
        .copyOf(allocation)
        .filter(_ -> allocation.defect().isEmpty())
        .filter(
            before ->
                spans.stream().allMatch(span -> before.allChunksMatch(allocation, span, kept)))
        .filter(before -> !spans.stream().allMatch(span -> isZero(before, span)))
        .isPresent();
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
    modules.forEach((module, earlier) -> unproved.addAll(unprovedVariables(module, earlier)));
    return unproved;
  }

  private List<Range> unprovedVariables(ModuleData module, UsedModule earlier) {
    if (earlier.kernels().isEmpty() || !module.isWritable()) {
      return List.of();
    }
    boolean own =
        earlier.kernels().stream()
            .allMatch(kernel -> launches.stream().anyMatch(one -> standsFor(one, kernel)));
    List<Range> unproved = new ArrayList<>();
    module
        .variables()
        .forEach(
            (name, variable) -> {
              List<ByteRanges.Span> whole = List.of(new ByteRanges.Span(0, variable.bytes()));
              boolean read = wasRead(variable);
              if ((own || read) && isKept(variable, whole, Integer.BYTES)) {
                Allocation first =
                    Objects.requireNonNull(earlier.pristine().get().variables().get(name));
                if (isZero(first, whole.getFirst())) {
                  unproved.add(range(variable, whole.getFirst()));
                } else if (read
                    && !first.hasSameContents(snapshot.copyOf(variable).orElseThrow())) {
                  MemorySegment initial =
                      MemorySegment.ofArray(new byte[Math.toIntExact(first.bytes())]);
                  first.memory().read(0, initial);
                  unproved.add(new Range(variable, 0, variable.bytes(), initial));
                }
              }
            });
    return unproved;
  }

  private static boolean differsOnlyAtZeros(MemorySegment old, MemorySegment now, int element) {
    long size = old.byteSize();
    for (long at = 0; at < size; at += element) {
      long same = MemorySegment.mismatch(old, at, size, now, at, size);
      if (same < 0) {
        break;
      }
      at += same - same % element;
      if (!Allocation.isZero(old.asSlice(at, Math.min(element, size - at)))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isZero(Allocation allocation, ByteRanges.Span span) {
    return allocation.allChunksMatch(allocation, span, (own, _) -> Allocation.isZero(own));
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
