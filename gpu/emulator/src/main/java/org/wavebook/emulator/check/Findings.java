package org.wavebook.emulator.check;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.spi.Instrument;

/** The findings of one launch, from all its threads. Each instruction gives one of a kind. */
final class Findings {
  private static final int LIMIT = 50;

  private record Key(Finding.Kind kind, long place) {}

  private record Seen(long block, Finding finding) {}

  private final Map<Key, Seen> found = new ConcurrentHashMap<>();
  private final Set<String> notes = ConcurrentHashMap.newKeySet();

  /** Set once the launch is to end early. What its waves then do is no finding. */
  private volatile boolean cutShort;

  /** Set once something has happened that a rehearsal may show to be a bug. */
  private volatile boolean suspect;

  void suspect() {
    suspect = true;
  }

  /** Whether there is a finding, or may be. */
  boolean isSuspect() {
    return suspect || !found.isEmpty();
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  /** Has the launch end where it is, since what was found may keep it from ever ending. */
  void cutShort() {
    cutShort = true;
    note("the rest of the launch, which was stopped since it seemed to hang after a finding");
  }

  boolean isCutShort() {
    return cutShort;
  }

  /**
   * Instructions of one source line count as one, since unrolling repeats a bug. The earliest block
   * speaks for the rest.
   */
  void add(Finding.Kind kind, Instruction instruction, long block, Supplier<String> message) {
    int line = instruction.line();
    if (cutShort && kind != Finding.Kind.HAZARD) {
      return;
    }
    found.compute(
        new Key(kind, line > 0 ? -line : instruction.address()),
        (_, seen) ->
            seen != null && seen.block() <= block
                ? seen
                : new Seen(block, new Finding(kind, line, message.get())));
  }

  /** Adds what a rehearsal has found, where nothing of its kind stands on its line yet. */
  void addAll(List<Finding> rehearsed) {
    rehearsed.forEach(
        finding ->
            found.putIfAbsent(new Key(finding.kind(), -finding.line()), new Seen(0, finding)));
  }

  /** In no order, and with no limit. */
  List<Finding> all() {
    return found.values().stream().map(Seen::finding).toList();
  }

  /** Notes something that was not looked for. */
  void note(String what) {
    notes.add(what);
  }

  /** Those up to the limit, in the order of their lines, and then the fault if there was one. */
  Instrument.Verdict<Finding> verdict(Optional<Finding> fault) {
    Stream<Finding> first =
        found.entrySet().stream()
            .sorted(
                Map.Entry.comparingByKey(
                    Comparator.<Key>comparingLong(key -> Math.abs(key.place()))
                        .thenComparing(Key::kind)))
            .limit(LIMIT)
            .map(entry -> entry.getValue().finding());
    return new Instrument.Verdict<>(
        Stream.concat(first, fault.stream()).toList(),
        Math.max(found.size() - LIMIT, 0),
        notes.stream().sorted().toList());
  }
}
