package org.wavebook.emulator.check;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Places;
import org.wavebook.emulator.observe.SourceTerms;
import org.wavebook.emulator.observe.WorkItem;
import org.wavebook.runtime.Finding;

/** Words the findings of one thread, which knows the block that it runs. */
final class Reporter {
  private static final int KINDS = Finding.Kind.values().length;

  final LaunchDescription subject;
  long block;

  private final Findings findings;
  private final BitSet reported = new BitSet();

  /** False for a build that the user does not see. */
  private final boolean showsInstructions;

  Reporter(LaunchDescription subject, Findings findings) {
    this(subject, findings, true);
  }

  Reporter(LaunchDescription subject, Findings findings, boolean showsInstructions) {
    this.showsInstructions = showsInstructions;
    this.subject = subject;
    this.findings = findings;
  }

  /** Whether this thread, whose blocks come in order, has yet to report this of an instruction. */
  @SuppressWarnings("EnumOrdinal") // Kinds index bits.
  boolean isNew(Finding.Kind kind, LoadedInstruction step) {
    return !reported.get(step.index() * KINDS + kind.ordinal());
  }

  /** Such as "line 3: s_barrier", or only "line 3". */
  String place(LoadedInstruction step) {
    return showsInstructions ? Places.of(step.instruction()) : "line " + step.instruction().line();
  }

  /** Such as "data[12]", for an address in this region of global memory. */
  String nameInGlobal(long address, Region region) {
    return Places.pointerAt(subject.dispatch(), address)
        .map(pointer -> Places.element(pointer, address))
        .orElse("byte " + (address - region.base()) + " of a block of device memory");
  }

  /** {@code account} has a sentence, and then any lines about other instructions. */
  @SuppressWarnings("EnumOrdinal")
  void report(
      Finding.Kind kind, LoadedInstruction step, int wave, int lane, Supplier<String> account) {
    if (!isNew(kind, step)) {
      return;
    }
    reported.set(step.index() * KINDS + kind.ordinal());
    findings.add(
        kind,
        step.instruction(),
        block,
        () -> {
          List<String> lines = new ArrayList<>(account.get().lines().toList());
          long item = (long) wave * subject.lanes() + lane;
          var terms =
              new SourceTerms(subject.build(), new WorkItem(subject.dispatch(), item, block));
          lines.add(
              1,
              "in "
                  + Places.workItem(subject.dispatch(), item, block)
                  + terms.at(step.instruction()));
          if (showsInstructions) {
            lines.add(1, Places.of(step.instruction()));
          }
          return String.join("\n  ", lines);
        });
  }
}
