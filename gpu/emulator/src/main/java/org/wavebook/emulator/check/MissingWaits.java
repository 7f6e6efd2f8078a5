package org.wavebook.emulator.check;

import java.util.List;
import java.util.Optional;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.AluSequence;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.runtime.Finding;

/** Looks only for registers that are used before their wait, as a plain launch of assembly does. */
public final class MissingWaits {
  private final LaunchDescription subject;
  private final CheckedCode code;
  private final Findings findings = new Findings();

  public MissingWaits(LaunchDescription subject, CheckedCode code) {
    this.subject = subject;
    this.code = code;
  }

  /** An observer for one thread. */
  public Observer observer() {
    Reporter reporter = new Reporter(subject, findings);
    WaitQueues queues = new WaitQueues(subject.waves());
    WaitCheck waits = new WaitCheck(reporter, queues);
    Sequences sequences = new Sequences(code);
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
        InstructionFacts facts = code.facts(step);
        waits.before(number, wave, facts);
        queues.before(number, facts);
      }
    };
  }

  /** What the observers have found. */
  public List<Finding> findings() {
    return findings.verdict(Optional.empty()).findings();
  }
}
