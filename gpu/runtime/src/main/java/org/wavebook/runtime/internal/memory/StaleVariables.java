package org.wavebook.runtime.internal.memory;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.wavebook.runtime.internal.memory.StaleOutputs.Range;

/** Finds the variables in which earlier launches may have left a variant's result. */
final class StaleVariables {
  /** A module whose kernels ran earlier, and its variables as they would be if none had. */
  private record UsedModule(Set<String> kernels, Supplier<ModuleData> pristine) {}

  private final Snapshot snapshot;
  private final Map<ModuleData, UsedModule> modules = new LinkedHashMap<>();
  private final Map<Allocation, Long> readsAtLastLaunch = new HashMap<>();

  StaleVariables(Snapshot snapshot) {
    this.snapshot = snapshot;
  }

  /** Comes before each launch, once the snapshot has the module's writable data. */
  void prepare(ModuleData module, Supplier<ModuleData> pristine) {
    if (module.isWritable()) {
      modules.computeIfAbsent(module, _ -> new UsedModule(Set.copyOf(module.launched), pristine));
      module.variables().values().forEach(one -> readsAtLastLaunch.put(one, one.reads.get()));
    }
  }

  /**
   * The variables to set back for a second run. The launches have changed nothing in them but
   * zeros, and either the host has read them, or only the variant's own kernels have filled them.
   *
   * @param isRepeated whether the variant has launched a kernel that stands for this one
   */
  List<Range> unproved(Predicate<String> isRepeated) {
    List<Range> unproved = new ArrayList<>();
    modules.forEach(
        (module, earlier) -> {
          if (earlier.kernels().isEmpty()) {
            return;
          }
          boolean own = earlier.kernels().stream().allMatch(isRepeated);
          Collection<Allocation> saved = module.writableData();
          module
              .variables()
              .forEach(
                  (name, variable) -> {
                    boolean read =
                        variable.reads.get() > readsAtLastLaunch.getOrDefault(variable, 0L);
                    if (own || read) {
                      within(saved, variable)
                          .filter(this::isKept)
                          .flatMap(place -> reset(place, initial(earlier, name), read))
                          .ifPresent(unproved::add);
                    }
                  });
        });
    return unproved;
  }

  /** Where a variable lies in its module's writable data, unless it is constant. */
  private static Optional<Range> within(Collection<Allocation> data, Allocation variable) {
    return data.stream()
        .map(part -> new Range(part, variable.address() - part.address(), variable.bytes()))
        .filter(at -> at.offset() >= 0 && at.offset() + at.bytes() <= at.allocation().bytes())
        .findFirst();
  }

  private boolean isKept(Range place) {
    ByteRanges.Span span = new ByteRanges.Span(place.offset(), place.offset() + place.bytes());
    return snapshot.isKept(place.allocation(), List.of(span), Integer.BYTES);
  }

  private static Allocation initial(UsedModule module, String name) {
    return Objects.requireNonNull(module.pristine().get().variables().get(name));
  }

  /** One that starts as more than zeros may be an input, so it is set back only if it was read. */
  private Optional<Range> reset(Range place, Allocation initial, boolean read) {
    if (initial.isZeroIn(new ByteRanges.Span(0, initial.bytes()))) {
      return Optional.of(place);
    } else if (!read) {
      return Optional.empty();
    }
    MemorySegment first = contents(initial, 0, place.bytes());
    Allocation before = snapshot.copyOf(place.allocation()).orElseThrow();
    return first.mismatch(contents(before, place.offset(), place.bytes())) < 0
        ? Optional.empty()
        : Optional.of(new Range(place.allocation(), place.offset(), place.bytes(), first));
  }

  private static MemorySegment contents(Allocation allocation, long offset, long bytes) {
    MemorySegment contents = MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
    allocation.memory().read(offset, contents);
    return contents;
  }
}
