package org.wavebook.runtime.internal.memory;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.wavebook.runtime.spi.Backend;

/** Copies of what launches can write, from which it can be put back as it was. */
public final class Snapshot implements AutoCloseable {
  private record Saved(Allocation copy, Provenance provenance) {}

  private final Map<Allocation, Saved> saved = new LinkedHashMap<>();
  private final List<Allocation> spares = new ArrayList<>();

  /**
   * Saves all that a launch can write, unless it is saved already.
   *
   * @return its {@link LaunchMemory#possibleOutputs()}
   */
  public synchronized List<Allocation> save(LaunchMemory launch) {
    List<Allocation> possible = launch.possibleOutputs();
    launch.outputs().forEach(this::save);
    launch.module().writableData().forEach(this::save);
    possible.forEach(this::save);
    return possible;
  }

  synchronized void save(Allocation original) {
    if (!saved.containsKey(original)) {
      Allocation copy = spare(original.backend(), original.bytes());
      copy.memory().copyFrom(original.memory());
      saved.put(original, new Saved(copy, original.provenance.copy()));
    }
  }

  /** Zero-filled memory that lasts until this is closed. */
  public synchronized Allocation spare(Backend backend, long bytes) {
    spares.add(Allocation.temporary(backend, bytes));
    return spares.getLast();
  }

  /** What an allocation held when it was saved, if it was. */
  public synchronized Optional<Allocation> copyOf(Allocation original) {
    return Optional.ofNullable(saved.get(original)).map(Saved::copy);
  }

  /** Whether it was saved with the output of an earlier launch in it. */
  public synchronized boolean heldOutput(Allocation original) {
    Saved copy = saved.get(original);
    return copy != null && !copy.provenance().outputWithin(0, original.bytes()).isEmpty();
  }

  /** Whether a saved allocation differs from its copy now. */
  public boolean hasChanged(Allocation original) {
    return !original.hasSameContents(copyOf(original).orElseThrow());
  }

  /** Whether some spans were saved with more than zeros, and only zeros in them have changed. */
  boolean isKept(Allocation original, List<ByteRanges.Span> spans, int elementBytes) {
    BiPredicate<MemorySegment, MemorySegment> kept =
        (old, now) -> differsOnlyAtZeros(old, now, elementBytes);
    return copyOf(original)
        .filter(_ -> original.defect().isEmpty())
        .filter(
            before -> spans.stream().allMatch(span -> before.allChunksMatch(original, span, kept)))
        .filter(before -> !spans.stream().allMatch(before::isZeroIn))
        .isPresent();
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

  /** The copies that put back the chosen allocations, unless they are closed or lost. */
  public synchronized List<Backend.Copy> restoring(Predicate<Allocation> chosen) {
    List<Backend.Copy> copies = new ArrayList<>();
    saved.forEach(
        (original, one) -> {
          if (original.defect().isEmpty()
              && one.copy().defect().isEmpty()
              && chosen.test(original)) {
            copies.add(new Backend.Copy(one.copy().memory(), original.memory()));
          }
        });
    return copies;
  }

  /** Also after an interrupt, which must not leave the user's data half changed. */
  public synchronized void restore() {
    boolean interrupted = Thread.interrupted();
    try {
      restoring(_ -> true).forEach(back -> back.target().copyFrom(back.source()));
      saved.forEach((original, one) -> original.provenance.set(one.provenance()));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public synchronized void close() {
    spares.forEach(Allocation::close);
    spares.clear();
  }
}
