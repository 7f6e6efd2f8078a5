package org.wavebook.emulator.check;

import java.util.List;
import org.wavebook.compiler.api.UnsetVariable;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.LaunchDescriptions;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.AluSequence;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.emulator.rehearsal.LaunchInput;
import org.wavebook.emulator.rehearsal.Rehearsal;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;

/**
 * Follows unwritten values through one thread's blocks of a build with {@link
 * Flags#MARK_UNWRITTEN}. That shows what optimised code hides: the variables that are unset, and
 * which stores are copies.
 */
final class UnwrittenRehearsal implements Observer {
  private final CheckedCode code;
  private final Findings findings;
  private final Reporter reporter;
  private final UnwrittenCheck unwritten;
  private final Patience patience;
  private final Sequences sequences;
  private final Spans spans;

  private UnwrittenRehearsal(
      LaunchDescription subject, CheckedCode code, Findings findings, SourceGarbage garbage) {
    this.code = code;
    this.findings = findings;
    reporter = new Reporter(subject, findings, false);
    unwritten = new UnwrittenCheck(reporter, code, new GarbagePolicy(false, null, garbage));
    patience = new Patience(findings);
    sequences = new Sequences(code);
    spans = new Spans(code.size());
  }

  /** Whether the optimiser has left such a build a variable that it may read unset. */
  static boolean hasUnsetVariables(Executable.Entry marking) {
    return !Rehearsal.symbols(marking, UnsetVariable::of).isEmpty();
  }

  static Rehearsal.Outcome run(LaunchInput input, Executable.Entry marking) {
    return Rehearsal.of(
        input,
        marking,
        rehearsal -> {
          Findings findings = new Findings();
          SourceGarbage garbage = new SourceGarbage(marking, rehearsal.image());
          CheckedCode code = CheckedCode.of(marking);
          String incomplete =
              rehearsal.run(
                  grid -> {
                    LaunchDescription subject = LaunchDescriptions.of(grid);
                    return Watch.all(
                        subject.dispatch(),
                        _ -> new UnwrittenRehearsal(subject, code, findings, garbage));
                  });
          return new Rehearsal.Outcome(findings.all(), incomplete);
        });
  }

  @Override
  public Registers registers() {
    return Registers.ON_DEMAND;
  }

  /** The garbage in global memory must be that of the last store. */
  @Override
  public boolean isOrdered(LoadedInstruction step) {
    return step.unit() == Unit.VECTOR_MEMORY
        && code.facts(step).data.length > 0
        && !step.instruction().is(Trait.SCRATCH);
  }

  @Override
  public void begin(long block, List<Wave> waves) {
    reporter.block = block;
    patience.beginBlock();
    unwritten.begin();
  }

  @Override
  public boolean skipsArithmetic(int number) {
    return unwritten.isCertain(number);
  }

  @Override
  public boolean tryHandleSequence(int number, Wave wave, AluSequence sequence) {
    patience.step();
    Sequences.Known known = sequences.of(sequence);
    return !known.needsSteps
        && unwritten.takesWhole(number, wave.exec(), known.inputs, known.outputs);
  }

  @Override
  public void before(int number, Wave wave, LoadedInstruction step) {
    patience.step();
    unwritten.before(number, wave, code.facts(step));
  }

  @Override
  public void after(int number, Wave wave, LoadedInstruction step, long exec, Accesses accesses) {
    InstructionFacts facts = code.facts(step);
    unwritten.after(number, wave, facts, exec);
    if (facts.accessesMemory) {
      spans.set(step.index(), accesses);
      unwritten.accessed(number, facts, exec, accesses, spans);
    }
  }

  @Override
  public void barrier() {
    unwritten.barrier();
  }

  @Override
  public boolean cutsShort(int number) {
    return findings.isCutShort();
  }
}
