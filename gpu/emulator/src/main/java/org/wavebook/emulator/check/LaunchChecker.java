package org.wavebook.emulator.check;

import java.util.List;
import java.util.Optional;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.AluSequence;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.spi.Instrument;

/** The checks of one launch: it gives each thread an observer, and then the verdict. */
public final class LaunchChecker {
  private final LaunchDescription subject;
  private final SharedState shared;

  /** Prepares the checks of one launch. */
  public LaunchChecker(LaunchDescription subject, CheckedCode code) {
    this.subject = subject;
    shared = new SharedState(subject, code);
  }

  /** An observer for one thread that only looks for registers that are used before their wait. */
  public Observer waits() {
    Reporter reporter = new Reporter(subject, shared.findings);
    WaitQueues queues = new WaitQueues(subject.waves());
    WaitCheck waits = new WaitCheck(reporter, queues);
    Sequences sequences = new Sequences(shared.code);
    return new Observer() {
      @Override
      public Registers registers() {
        return Registers.ON_DEMAND;
      }

      @Override
      public void begin(long block, List<Wave> waves) {
        reporter.block = block;
        queues.begin();
      }

      @Override
      public boolean tryHandleSequence(int number, Wave wave, AluSequence sequence) {
        return waits.areReady(number, sequences.of(sequence).registers);
      }

      @Override
      public void before(int number, Wave wave, LoadedInstruction step) {
        InstructionFacts facts = shared.code.facts(step);
        waits.before(number, wave, facts);
        queues.before(number, facts);
      }
    };
  }

  /**
   * An observer for one thread with every check, and if {@code nan} that for NaNs and infinities.
   */
  public Observer all(boolean nan) {
    return new BlockChecker(subject, shared, nan);
  }

  /** What the observers have found. */
  public List<Finding> findings() {
    return shared.findings.verdict(Optional.empty()).findings();
  }

  /** Adds the hazards of the code and the violations of bounds to what the observers have found. */
  public Instrument.Verdict<Finding> verdict(
      Instrument.CheckRequest request, BoundsRehearsal.Outcome bounds, Optional<Finding> fault) {
    Findings findings = shared.findings;
    shared.code.addStaticFindings(findings);
    if (bounds.violations().stream().anyMatch(f -> f.kind() == Finding.Kind.UNWRITTEN_LOCAL)) {
      findings.drop(Finding.Kind.UNWRITTEN_LOCAL); // The rehearsal names the array.
    }
    bounds
        .violations()
        .forEach(found -> findings.add(found.kind(), found.line(), 0, -1, found::message));
    if (fault.isPresent()) {
      findings.note("anything after the fault");
    } else if (!bounds.skipped().isEmpty()) {
      findings.note(
          (subject.isMachineCode()
                  ? "overruns between arrays that have no symbols"
                  : "overruns from one array into the next")
              + ", since "
              + bounds.skipped());
    }
    if (!bounds.unfollowed().isEmpty()) {
      findings.note(
          "overruns of %s through a pointer that is stored, has many origins, or crosses a recursive, indirect or very long call"
              .formatted(String.join(", ", bounds.unfollowed())));
    }
    int precautions = shared.code.precautions();
    if (precautions > 0) {
      findings.note(
          "hazards that need XNACK, that only one source names, or that a compiler left (%s place%s)"
              .formatted(precautions, precautions == 1 ? "" : "s"));
    }
    if (!request.nan()) {
      findings.note("NaNs and infinities (--nan)");
    }
    return findings.verdict(fault);
  }
}
