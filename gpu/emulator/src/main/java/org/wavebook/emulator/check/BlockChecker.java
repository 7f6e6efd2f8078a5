package org.wavebook.emulator.check;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.AluSequence;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.isa.instruction.CachePolicy;
import org.wavebook.isa.instruction.Unit;

/** Shows each instruction of one thread's blocks to the checks that need it. */
final class BlockChecker implements Observer {
  private final Findings findings;
  private final CheckedCode code;
  private final Reporter reporter;
  private final WaitQueues queues;
  private final @Nullable WaitCheck waits;
  private final @Nullable NotFiniteCheck notFinite;
  private final BarrierCheck barriers;
  private final ExecCheck masks;
  private final UnwrittenCheck unwritten;
  private final HappensBefore order;
  private final RaceCheck races;
  private final Memories memories;
  private final @Nullable SymbolBounds symbols;
  private final Sequences sequences;
  private final Spans spans;

  /**
   * Whether some register lies beyond the descriptor's, and which instructions have been tested.
   */
  private final boolean countsRegisters;

  private final boolean[] counted;

  /** Whether the registers of each instruction matter even while none is in doubt. */
  private final boolean alwaysFollowsValues;

  /** A bit for each wave whose registers do not matter, as things stand. */
  private long certain;

  private final Patience patience;

  /** Whether the current instruction is shown to the checks of registers. */
  private boolean followsValues;

  BlockChecker(LaunchDescription subject, SharedState shared, GarbagePolicy garbage, boolean nan) {
    findings = shared.findings;
    code = shared.code;
    reporter = new Reporter(subject, shared.findings);
    queues = new WaitQueues(subject.waves());
    waits = code.mayLackWaits ? new WaitCheck(reporter, queues) : null;
    notFinite = nan ? new NotFiniteCheck(reporter) : null;
    barriers = new BarrierCheck(reporter);
    masks = new ExecCheck(reporter);
    unwritten = new UnwrittenCheck(reporter, code, garbage);
    patience = new Patience(findings);
    order = new HappensBefore(shared, reporter, queues);
    memories = new Memories(shared, reporter);
    races = new RaceCheck(shared, reporter, queues, order, memories);
    symbols = SymbolBounds.of(reporter, code);
    sequences = new Sequences(code);
    spans = new Spans(code.size());
    countsRegisters = !RegisterCountCheck.allows(subject, code.registers);
    counted = new boolean[countsRegisters ? code.size() : 0];
    alwaysFollowsValues = countsRegisters || waits != null || nan;
  }

  @Override
  public Registers registers() {
    return notFinite == null ? Registers.ON_DEMAND : Registers.ALWAYS;
  }

  /**
   * What a store to global memory replaced must be what the store before it left, and the clock of
   * an atomic that orders blocks must go with its value.
   */
  @Override
  public boolean isOrdered(LoadedInstruction step) {
    InstructionFacts facts = code.facts(step);
    return facts.accessesMemory
        && step.unit() != Unit.LDS
        && (facts.isStore()
            || (code.ordersBlocks && facts.globalScope == CachePolicy.Scope.DEVICE));
  }

  @Override
  public void begin(long block, List<Wave> waves) {
    reporter.block = block;
    patience.beginBlock();
    queues.begin();
    barriers.begin(waves);
    masks.begin();
    unwritten.begin();
    certain = !alwaysFollowsValues && unwritten.isCertain(0) ? -1 : 0;
    order.begin();
    races.begin();
    memories.begin(waves.getFirst());
    if (notFinite != null) {
      notFinite.begin();
    }
  }

  private boolean isCertain(int number) {
    return (certain >>> number & 1) != 0;
  }

  private void noteCertainty(int number) {
    certain &= ~(1L << number);
    certain |= !alwaysFollowsValues && unwritten.isCertain(number) ? 1L << number : 0;
  }

  @Override
  public boolean skipsArithmetic(int number) {
    return isCertain(number) && !code.hasNotableArithmetic;
  }

  @Override
  public boolean tryHandleSequence(int number, Wave wave, AluSequence sequence) {
    Sequences.Known known = sequences.of(sequence);
    boolean whole =
        !known.needsSteps
            && notFinite == null
            && (!countsRegisters || counted[sequence.steps().getLast().index()])
            && (waits == null || waits.areReady(number, known.registers))
            && unwritten.takesWhole(number, wave.exec(), known.inputs, known.outputs);
    noteCertainty(number);
    return whole;
  }

  @Override
  public void before(int number, Wave wave, LoadedInstruction step) {
    InstructionFacts facts = code.facts(step);
    followsValues = !isCertain(number) || facts.needsActiveSource;
    if (followsValues) {
      beforeValues(number, wave, facts);
    }
    queues.before(number, facts);
    if (facts.accessesMemory) {
      beforeAccess(number, wave, facts);
    } else if (step.unit() == Unit.BARRIER) {
      barriers.arrive(number, wave, facts, facts.isAssembly || masks.isChangedByAssembly(number));
      order.atBarrier(number, facts);
      races.newEpoch(number);
    } else if (facts.endsProgram) {
      order.atEnd(number);
      masks.ended(number);
    }
  }

  private void beforeValues(int number, Wave wave, InstructionFacts facts) {
    if (countsRegisters && !counted[facts.step.index()]) {
      counted[facts.step.index()] = true;
      RegisterCountCheck.check(reporter, number, wave, facts);
    }
    if (waits != null) {
      waits.before(number, wave, facts);
    }
    unwritten.before(number, wave, facts);
    if (notFinite != null) {
      notFinite.before(number, wave, facts);
    }
  }

  private void beforeAccess(int number, Wave wave, InstructionFacts facts) {
    // Contention asks whether an atomic changed anything.
    if (facts.isStore() || (facts.atomic && code.mayUpdateVolatile())) {
      Objects.requireNonNull(wave.accesses).remember(wave);
    } else if (facts.invalidates != 0 || facts.writesBack) {
      order.atCacheOperation(number, facts);
      races.newEpoch(number);
    }
  }

  @Override
  public void after(int number, Wave wave, LoadedInstruction step, long exec, Accesses accesses) {
    InstructionFacts facts = code.facts(step);
    if (followsValues) {
      unwritten.after(number, wave, facts, exec);
      noteCertainty(number);
    }
    if (facts.accessesMemory) {
      if (followsValues || !memories.areArguments(facts, accesses)) {
        afterAccess(number, wave, facts, exec, accesses);
        noteCertainty(number);
      }
    } else if (facts.writesExec && facts.isAssembly) {
      masks.written(number, facts, exec, wave.exec());
    }
    if (notFinite != null) {
      notFinite.after(number, wave, facts, exec, accesses);
    }
  }

  private void afterAccess(
      int number, Wave wave, InstructionFacts facts, long exec, Accesses accesses) {
    patience.step();
    spans.set(facts.step.index(), accesses);
    unwritten.accessed(number, facts, exec, accesses, spans);
    if (facts.step.unit() != Unit.LDS) {
      int past = memories.checkBounds(number, wave, facts, accesses, spans);
      if (past > 0) {
        unwritten.readPastArguments(number, facts, past);
      }
    }
    if (spans.size > 1 || (spans.size == 1 && !memories.isArgument(spans.starts[0]))) {
      races.after(number, wave, facts, accesses, spans);
      order.synchronise(number, facts, spans, accesses);
    }
    if (symbols != null) {
      symbols.check(number, facts, accesses);
    }
  }

  @Override
  public boolean cutsShort(int number) {
    return findings.isCutShort();
  }

  @Override
  public void barrier() {
    barriers.open();
    unwritten.barrier();
    order.openBarrier();
    races.barrier();
  }
}
