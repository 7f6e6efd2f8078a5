package org.wavebook.emulator.check;

import java.util.List;
import java.util.Set;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.LaunchDescriptions;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.emulator.rehearsal.LaunchInput;
import org.wavebook.emulator.rehearsal.Rehearsal;
import org.wavebook.runtime.Finding;

/**
 * Looks for races under a second order of a launch's atomics. A launch runs each block as far as it
 * can before the next, so one block may empty a work queue, and none may meet a lock that is taken.
 * Here the first blocks take short turns instead.
 */
final class InterleavedRehearsal {
  private static final int BLOCKS = 4;
  private static final Set<Finding.Kind> RACES =
      Set.of(Finding.Kind.GLOBAL_RACE, Finding.Kind.LDS_RACE, Finding.Kind.MISSING_WAIT);

  private InterleavedRehearsal() {}

  /**
   * The races that it shows. It must come before the launch, and runs only if blocks can be
   * ordered.
   */
  static List<Finding> run(LaunchInput input, Executable.Entry entry, long blocks) {
    CheckedCode code = CheckedCode.of(entry);
    if (blocks < 2 || !code.ordersBlocks || !code.acquiresInGlobal) {
      return List.of();
    }
    Findings findings = new Findings();
    GarbagePolicy policy = new GarbagePolicy(false, null, null);
    Rehearsal.of(
        input,
        entry,
        rehearsal ->
            new Rehearsal.Outcome(
                List.of(),
                rehearsal.run(
                    grid -> {
                      LaunchDescription subject = LaunchDescriptions.of(grid);
                      SharedState shared = new SharedState(subject, code, findings);
                      return Watch.interleaved(
                          Math.min(blocks, BLOCKS),
                          _ -> new BlockChecker(subject, shared, policy, false));
                    })));
    return findings.all().stream().filter(InterleavedRehearsal::isRace).toList();
  }

  static boolean isRace(Finding finding) {
    return RACES.contains(finding.kind());
  }
}
