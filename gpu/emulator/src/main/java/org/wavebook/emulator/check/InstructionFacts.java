package org.wavebook.emulator.check;

import java.util.Set;
import java.util.stream.IntStream;
import org.wavebook.compiler.api.IrModule.Mark;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.isa.instruction.CachePolicy;
import org.wavebook.isa.instruction.CachePolicy.Scope;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.isa.instruction.Waits;
import org.wavebook.isa.instruction.Waits.Counter;
import org.wavebook.isa.processor.Feature;
import org.wavebook.isa.processor.Processor;
import org.wavebook.isa.source.SourceLocation;

/** What the checks need of an instruction at each of its runs, in a form that is quick to read. */
final class InstructionFacts {
  final LoadedInstruction step;
  final int[] reads;
  final int[] writes;
  final Waits waits;

  /** Whether it raises a wait counter, and whether it waits for one. */
  final boolean isCounted;

  final boolean isWait;

  /** What its results depend on: those that it reads, and those that it writes only in part. */
  final int[] inputs;

  final RegisterSet inputSet;
  final RegisterSet writeSet;

  /** The registers whose values it puts into memory. */
  final int[] data;

  /** Whether a lane reads the registers of others, even of inactive ones. */
  final boolean crossesLanes;

  /** Whether it gives garbage for a source lane that is inactive. */
  final boolean needsActiveSource;

  /** Whether it has an address, unlike the permutes of the LDS unit. */
  final boolean accessesMemory;

  /** Whether it is a read-modify-write. */
  final boolean atomic;

  /** Whether it is an exchange or a compare-and-swap, of which locks and other atomics are made. */
  final boolean swaps;

  /** Whether it is atomic where it goes to LDS. */
  final boolean atomicInLds;

  /** The waves for which it is atomic, or volatile, where it goes to global memory. */
  final Scope globalScope;

  /** The caches that it invalidates, as bits of {@link CachePolicy}. */
  final int invalidates;

  /** Whether it writes dirty lines back for the whole device. */
  final boolean writesBack;

  final boolean isAssembly;
  final boolean polls;
  final boolean guesses;
  final boolean isVolatileStore;

  /** If it is part of a division or of a maths function, a number for that operation; else 0. */
  final int mathsPlace;

  /** Whether it is part of a library's maths function, whose branches are not the kernel's. */
  final boolean isLibraryMaths;

  /** Whether it only moves, masks or selects bits. */
  final boolean isBitwise;

  final boolean writesExec;
  final boolean writesHalfOfExec;
  final boolean endsProgram;
  final boolean signalsBarrier;
  final boolean waitsAtBarrier;

  /** Whether M0 chooses one of its registers. */
  final boolean indexed;

  final boolean loadsIntoLds;

  /** The slot of a {@link Clock} that tells when its access to global memory has been released. */
  final int globalSlot;

  InstructionFacts(
      LoadedInstruction step,
      Processor processor,
      Set<Mark> marks,
      boolean isAssembly,
      Idioms.Idiom idiom) {
    this.step = step;
    this.isAssembly = isAssembly;
    Instruction instruction = step.instruction();
    Effects effects = step.effects();
    reads = effects.reads().stream().mapToInt(r -> r).toArray();
    writes = effects.writes().stream().mapToInt(r -> r).toArray();
    inputs =
        effects.partial()
            ? IntStream.concat(IntStream.of(reads), IntStream.of(writes)).toArray()
            : reads;
    data = instruction.storedData().stream().flatMapToInt(Effects::registers).toArray();
    inputSet = new RegisterSet(inputs);
    writeSet = new RegisterSet(writes);
    waits = Waits.of(instruction, processor);
    isCounted = !waits.raised().isEmpty();
    isWait = !waits.limits().isEmpty();
    crossesLanes = step.crossesLanes();
    needsActiveSource =
        instruction.is(Trait.GATHERS_LANES)
            || (marks.contains(Mark.READ_LANE)
                && idiom != Idioms.Idiom.RELOAD
                && instruction.is(Trait.READS_LANE)
                && instruction.is(Trait.SELECTS_LANE));
    accessesMemory = step.unit().isMemory() && !crossesLanes;
    atomic = instruction.is(Trait.ATOMIC);
    swaps = instruction.is(Trait.EXCHANGES) || instruction.is(Trait.COMPARES_AND_SWAPS);
    polls = idiom == Idioms.Idiom.POLL;
    guesses = idiom == Idioms.Idiom.GUESS;
    writesHalfOfExec = idiom == Idioms.Idiom.HALF_EXEC;
    writesExec = effects.writes().contains(Sgpr.EXEC) || effects.writes().contains(Sgpr.EXEC + 1);
    isBitwise = instruction.is(Trait.BITWISE);
    endsProgram = instruction.is(Trait.ENDS_PROGRAM);
    signalsBarrier = instruction.is(Trait.BARRIER_SIGNAL);
    waitsAtBarrier = instruction.is(Trait.BARRIER_WAIT);
    indexed =
        idiom == Idioms.Idiom.INDEXED || (effects.indexed() && !instruction.is(Trait.WRITES_MODE));
    SourceLocation location = instruction.location();
    mathsPlace = marks.contains(Mark.MATHS) ? location.line() << 12 | location.column() : 0;
    isLibraryMaths = marks.contains(Mark.LIBRARY_MATHS);
    loadsIntoLds = instruction.loadsIntoLds();
    boolean stores = instruction.is(Trait.MAY_STORE);
    isVolatileStore = stores && !atomic && marks.contains(Mark.VOLATILE_STORE);
    atomicInLds = atomic || polls || marks.contains(stores ? Mark.ATOMIC_STORE : Mark.ATOMIC_LOAD);
    Scope named = CachePolicy.scope(instruction, processor);
    if (stores
        && !atomic
        && !CachePolicy.marksStores(processor)
        && (atomicInLds || marks.contains(Mark.VOLATILE_STORE))) {
      globalScope = Scope.DEVICE;
    } else {
      globalScope =
          !stores && !instruction.is(Trait.MAY_LOAD)
              ? Scope.WAVE
              : named == Scope.WAVE && atomicInLds ? Scope.WORK_GROUP : named;
    }
    invalidates = CachePolicy.invalidated(instruction, processor);
    writesBack =
        instruction.is(Trait.WRITES_BACK)
            && step.unit() == Unit.VECTOR_MEMORY
            && named == Scope.DEVICE;
    globalSlot =
        step.unit() == Unit.SCALAR_MEMORY
            ? Clock.ISSUED
            : waits.raised().contains(Counter.VS)
                    || (stores && !processor.has(Feature.VSCNT) && globalScope != Scope.DEVICE)
                ? Clock.STORES
                : Clock.LOADS;
  }

  /** The slot of a {@link Clock} that tells when its access to this memory has been released. */
  int slot(boolean lds) {
    return !lds ? globalSlot : loadsIntoLds ? Clock.LOADS_INTO_LDS : Clock.LDS;
  }

  /** Whether it is a volatile or an atomic load, where it goes to global memory. */
  boolean isCoherentLoad() {
    return globalScope == Scope.DEVICE && !atomic && writes.length > 0;
  }

  /** Whether it is a store, and no read-modify-write. */
  boolean isStore() {
    return data.length > 0 && !atomic;
  }

  boolean isAtomicIn(boolean lds) {
    return lds ? atomicInLds : globalScope != Scope.WAVE;
  }

  /** Whether the value that it returns can tell the wave that another has released. */
  boolean acquiresIn(boolean lds) {
    return writes.length > 0 && accessesMemory && isAtomicIn(lds);
  }

  /** The bits in its target register of a value of up to a word that it loads. */
  int inRegister(int value, int bytes) {
    Instruction instruction = step.instruction();
    int unused = Integer.SIZE - Byte.SIZE * Math.min(bytes, Integer.BYTES);
    boolean signed =
        instruction.opcode().result().filter(f -> f.isSigned() && !f.isFloat()).isPresent();
    int extended = signed ? value << unused >> unused : value << unused >>> unused;
    return instruction.is(Trait.HIGH_HALF)
        ? extended << Short.SIZE
        : instruction.is(Trait.PARTIAL) && unused > 0 ? extended & 0xffff : extended;
  }

  /**
   * The bits of each data register that an access of this size stores, or of the target that it
   * loads.
   */
  int bitsMoved(int bytes) {
    return bytes >= 4
        ? -1
        : ((1 << (8 * bytes)) - 1) << (step.instruction().is(Trait.HIGH_HALF) ? 16 : 0);
  }
}
