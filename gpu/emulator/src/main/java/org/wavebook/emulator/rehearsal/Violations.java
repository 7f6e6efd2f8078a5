package org.wavebook.emulator.rehearsal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.wavebook.emulator.dispatch.StrayAccesses;
import org.wavebook.emulator.observe.Places;
import org.wavebook.emulator.observe.WorkItem;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.spi.Dispatch;

/** The first access out of bounds at an alias on each line, from all threads. */
final class Violations {
  private record First(long block, Finding finding) {}

  private final Dispatch dispatch;
  private final Map<Integer, First> byLine = new ConcurrentHashMap<>();

  Violations(Dispatch dispatch) {
    this.dispatch = dispatch;
  }

  /** Whether an access that starts at this offset stays within so many bytes. */
  static boolean isWithin(StrayAccesses.Stray stray, long offset, long bytes) {
    // A compiler may widen a scalar load past what it uses.
    boolean isScalar = stray.instruction().opcode().unit() == Unit.SCALAR_MEMORY;
    return offset >= 0 && offset + (isScalar ? 1 : stray.access().bytes()) <= bytes;
  }

  /** {@code place} is such as "at a[4]; a has 4 elements". */
  static Finding finding(int line, boolean writes, String place, WorkItem item, String sequel) {
    return new Finding(
        Finding.Kind.OUT_OF_BOUNDS,
        line,
        "A %s out of bounds, %s.\n  in work-item %s of block %s%s"
            .formatted(
                writes ? "write" : "read",
                place,
                Places.of(item.id()),
                Places.of(item.block()),
                sequel));
  }

  void add(StrayAccesses.Stray stray, Supplier<String> place) {
    add(stray, (line, item) -> finding(line, stray.access().isWrite(), place.get(), item, ""));
  }

  /** {@code finding} takes the line, and who made the access. */
  void add(StrayAccesses.Stray stray, BiFunction<Integer, WorkItem, Finding> finding) {
    byLine.compute(
        stray.instruction().line(),
        (line, first) ->
            first != null && first.block() <= stray.block()
                ? first
                : new First(
                    stray.block(),
                    finding.apply(line, new WorkItem(dispatch, stray.item(), stray.block()))));
  }

  Stream<Finding> all() {
    return byLine.values().stream().map(First::finding);
  }
}
