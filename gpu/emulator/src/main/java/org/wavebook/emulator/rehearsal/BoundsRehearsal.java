package org.wavebook.emulator.rehearsal;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.wavebook.compiler.api.BoundsSite;
import org.wavebook.compiler.api.DeviceHeap;
import org.wavebook.compiler.api.EscapingArray;
import org.wavebook.compiler.api.Flags;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.StrayAccesses;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.emulator.observe.WorkItem;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.spi.Dim;

/**
 * Tests the bounds of each array, which machine code does not show, with the kernel's build that
 * records violations.
 */
public final class BoundsRehearsal {
  private final LaunchInput input;
  private final Executable.Entry recording;

  /** Each with the offset of its variable in the image. */
  private final Map<BoundsSite, Long> sites;

  private final Map<EscapingArray, Long> escaping;
  private final boolean hasHeap;

  /** Takes a build with {@link Flags#RECORD_BOUNDS}. */
  public BoundsRehearsal(LaunchInput input, Executable.Entry recording) {
    this.input = input;
    this.recording = recording;
    sites = Rehearsal.symbols(recording, BoundsSite::of);
    escaping = Rehearsal.symbols(recording, EscapingArray::of);
    hasHeap =
        recording.build().ir().reachedFrom(recording.metadata().symbol()).stream()
            .anyMatch(DeviceHeap::isVariable);
  }

  /** Whether the optimiser has left a test that can fail. */
  public boolean canFindAny() {
    return hasHeap || arrays().findAny().isPresent();
  }

  /** Whether one can fail although the launch itself has no fault. */
  public boolean canFindWithoutFault() {
    return hasHeap || !arrays().allMatch(LaunchedArray::isAllOfLds);
  }

  private Stream<LaunchedArray> arrays() {
    return Stream.concat(
            sites.keySet().stream().map(BoundsSite::array),
            escaping.keySet().stream().map(EscapingArray::array))
        .map(array -> new LaunchedArray(input, array))
        .filter(array -> array.bytes() >= 0);
  }

  /** Of the findings on one line, the first is the most exact. */
  public Rehearsal.Outcome run() {
    return Rehearsal.of(input, recording, this::run);
  }

  private Rehearsal.Outcome run(Rehearsal rehearsal) {
    MemorySegment image = rehearsal.image();
    sites.forEach(
        (site, at) ->
            image.set(
                ValueLayout.JAVA_LONG_UNALIGNED,
                at + BoundsSite.SIZE,
                new LaunchedArray(input, site.array()).bytes()));
    Violations atAliases = new Violations(input.dispatch);
    AliasSpace aliases = new AliasSpace(input, rehearsal, escaping, atAliases);
    StrayAccesses blocks =
        rehearsal
            .prepareHeap(DeviceHeap.ALIASED)
            .<StrayAccesses>map(units -> new HeapAliases(units, atAliases))
            .orElse(_ -> null);
    String incomplete = rehearsal.run(_ -> Watch.nothing(input.dispatch), List.of(aliases, blocks));
    Stream<Finding> noted =
        sites.entrySet().stream()
            .sorted(Comparator.comparingInt(site -> site.getKey().number()))
            .flatMap(site -> violation(site.getKey(), image.asSlice(site.getValue())).stream());
    return new Rehearsal.Outcome(
        Stream.concat(noted, atAliases.all()).toList(),
        incomplete.isEmpty() ? aliases.incomplete() : incomplete);
  }

  private Optional<Finding> violation(BoundsSite site, MemorySegment variable) {
    return variable.get(ValueLayout.JAVA_INT_UNALIGNED, BoundsSite.VIOLATED) == 0
        ? Optional.empty()
        : Optional.of(
            new LaunchedArray(input, site.array())
                .violation(
                    variable.get(ValueLayout.JAVA_LONG_UNALIGNED, BoundsSite.OFFSET),
                    site.writes(),
                    site.line(),
                    new WorkItem(
                        input.dispatch,
                        ids(variable, BoundsSite.WORK_ITEM),
                        ids(variable, BoundsSite.BLOCK))));
  }

  private static Dim ids(MemorySegment variable, long at) {
    int[] ids = variable.asSlice(at, 3L * Integer.BYTES).toArray(ValueLayout.JAVA_INT_UNALIGNED);
    return new Dim(ids[0], ids[1], ids[2]);
  }
}
