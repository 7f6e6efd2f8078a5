package org.wavebook.emulator.check;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.isa.abi.KernelDescriptor;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.runtime.Finding;

/**
 * Finds reads of registers, LDS and local arrays that nothing has written, and of inactive lanes.
 * Compilers make many such reads whose bits they then discard, so one counts only when it decides
 * an address, a stored value, a branch or EXEC. {@link Trials} tell whether it does.
 */
final class UnwrittenCheck {

  private final Reporter reporter;
  private final UndefinedBits[] doubts;
  private final int[] unwrittenAtStart;
  private final Trials trials;
  private final UnwrittenTransfers transfers;
  private final boolean findsInactiveLanes;

  /** The garbage in the current instruction's inputs, if it is to have trials. */
  private @Nullable GarbageOrigin tried;

  /** Whether the current instruction has a doubtful input. */
  private boolean doubtful;

  /** The lanes for which it reads an inactive lane. */
  private long fromInactive;

  UnwrittenCheck(Reporter reporter, CheckedCode code, GarbagePolicy policy) {
    findsInactiveLanes = policy.source() == null;
    this.reporter = reporter;
    LaunchDescription subject = reporter.subject;
    doubts =
        Stream.generate(UndefinedBits::new).limit(subject.waves()).toArray(UndefinedBits[]::new);
    // User SGPRs that only pad the count hold nothing.
    KernelDescriptor descriptor = subject.descriptor();
    int filled =
        descriptor.preloadedWords()
            + Stream.of(KernelDescriptor.UserSgpr.values())
                .filter(descriptor::wants)
                .mapToInt(KernelDescriptor.UserSgpr::registers)
                .sum();
    BitSet unwritten = policy.followsLocals() ? (BitSet) code.registers.clone() : new BitSet();
    subject.firstRegisters().stream()
        .filter(r -> r < filled || r >= descriptor.userSgprCount())
        .forEach(unwritten::clear);
    // Mostly the code shows that none is read unwritten, and a wave then starts with no doubts.
    boolean wholeWaves = subject.dispatch().block().count() % subject.lanes() == 0;
    unwrittenAtStart =
        (wholeWaves && !unwritten.isEmpty() ? code.readUnwritten(unwritten) : unwritten)
            .stream().toArray();
    trials = new Trials(subject);
    transfers = new UnwrittenTransfers(reporter, doubts, policy, trials.twin::around);
  }

  void begin() {
    transfers.begin();
    for (UndefinedBits each : doubts) {
      each.reset(unwrittenAtStart);
    }
  }

  /**
   * If nothing that a sequence reads is in doubt, takes note of what it writes, and returns true.
   */
  boolean takesWhole(int number, long exec, RegisterSet inputs, RegisterSet outputs) {
    if (doubts[number].anyInDoubt(inputs, exec)) {
      return false;
    }
    doubts[number].clear(outputs, exec);
    return true;
  }

  /** Whether no register of a wave is in doubt. */
  boolean isCertain(int number) {
    return doubts[number].isEmpty();
  }

  void barrier() {
    transfers.barrier();
  }

  void before(int number, Wave wave, InstructionFacts facts) {
    UndefinedBits own = doubts[number];
    long read = facts.crossesLanes ? wave.allLanes : wave.exec();
    fromInactive =
        facts.needsActiveSource && findsInactiveLanes && wave.exec() != wave.allLanes
            ? readersOfInactive(wave, facts)
            : 0;
    if (facts.indexed) {
      beforeIndexed(own, wave, facts);
    } else if (own.anyInDoubt(facts.inputSet, read)) {
      for (int register : facts.inputs) {
        if (own.isInDoubt(register, read)) {
          suspect(number, wave, facts, register);
        }
      }
    }
  }

  /** The instruction has trials, with each register that M0 may choose among its effects. */
  private void beforeIndexed(UndefinedBits own, Wave wave, InstructionFacts facts) {
    if (!own.anyInDoubtFrom(facts.inputs, wave.exec())
        && !own.anyInDoubtFrom(facts.writes, wave.exec())) {
      return;
    }
    wave.catchUp();
    int m0 = wave.s[Sgpr.M0];
    int[] reads = indexed(wave, facts.reads, m0);
    int[] writes = indexed(wave, facts.writes, m0);
    for (int[] registers : List.of(reads, writes)) {
      for (int register : registers) {
        if (own.isInDoubt(register, wave.exec())) {
          tried = own.origin(register, facts.step);
          trials.save(wave, reads, writes);
          return;
        }
      }
    }
  }

  /** The registers that some field of M0 may make of these, and last themselves. */
  private static int[] indexed(Wave wave, int[] registers, int m0) {
    int[] indices = {m0 & 0x3ff, m0 & 0xff, m0 >>> 16 & 0x3ff, 0};
    int[] chosen = new int[indices.length * registers.length];
    int count = 0;
    for (int i = 0; i < indices.length; i++) {
      int index = indices[i];
      boolean isRepeated = i + 1 < indices.length && index == indices[i + 1];
      for (int register : isRepeated ? new int[0] : registers) {
        int moved = register + index;
        if (index == 0
            || (register < Effects.VGPR
                ? moved < Sgpr.VCC
                : moved < Effects.AGPR && wave.v[moved - Effects.VGPR].length > 0)) {
          chosen[count++] = moved;
        }
      }
    }
    return Arrays.copyOf(chosen, count);
  }

  /** The twin gathers from lanes that hold all ones, and so gets 0 only from an inactive one. */
  private long readersOfInactive(Wave wave, InstructionFacts facts) {
    wave.catchUp();
    Wave twin = trials.twin;
    List<Operand> operands = facts.step.instruction().operands();
    if (!(operands.getLast() instanceof Operand.Vgpr data)) {
      int lane =
          operands.getLast() instanceof Sgpr(int first, _)
              ? wave.s[first]
              : operands.getLast() instanceof Operand.Bits(long value, _)
                  ? (int) value
                  : wave.firstLane();
      return wave.exec() == 0 ? 0 : ~wave.exec() >>> (lane & wave.lanes - 1) & 1;
    } else if (operands.size() == 3 && operands.get(1).equals(data)) {
      return 0;
    }
    for (int input : facts.reads) {
      if (input >= Effects.VGPR) {
        System.arraycopy(
            wave.v[input - Effects.VGPR], 0, twin.v[input - Effects.VGPR], 0, wave.lanes);
      }
    }
    Arrays.fill(twin.v[data.first() + (data.accumulator() ? Wave.FIRST_AGPR : 0)], -1);
    System.arraycopy(wave.s, 0, twin.s, 0, Wave.FIRST_CONSTANT);
    trials.runTwin(wave.pc);
    long lanes = 0;
    for (int lane = 0; lane < wave.lanes; lane++) {
      lanes |= twin.v[facts.writes[0] - Effects.VGPR][lane] == 0 ? 1L << lane : 0;
    }
    return lanes & wave.exec();
  }

  private void suspect(int number, Wave wave, InstructionFacts facts, int register) {
    UndefinedBits own = doubts[number];
    doubtful = true;
    if (facts.accessesMemory) {
      boolean isAddress =
          IntStream.of(facts.data).noneMatch(r -> r == register)
              && facts.step.effects().reads().contains(register);
      if (isAddress && wave.exec() != 0) {
        own.origin(register, facts.step)
            .report(reporter, number, facts.step, own.lanes[register] & wave.exec(), "an address");
      }
      return;
    } else if (tried == null) {
      wave.catchUp();
      trials.save(wave, facts.reads, facts.writes);
    }
    GarbageOrigin origin = own.origin(register, facts.step);
    tried = tried == null || (origin.isComputed() && !tried.isComputed()) ? origin : tried;
  }

  void after(int number, Wave wave, InstructionFacts facts, long exec) {
    UndefinedBits own = doubts[number];
    GarbageOrigin origin = tried;
    if (origin != null) {
      tried = null;
      compare(number, wave, facts, origin);
    } else if (!facts.accessesMemory || !doubtful) {
      own.clear(facts.writeSet, exec);
    }
    doubtful &= facts.accessesMemory;
    for (long left = fromInactive; left != 0; left &= left - 1) {
      own.set(
          facts.writes[0],
          Long.numberOfTrailingZeros(left),
          UndefinedBits.GARBAGE,
          new GarbageOrigin(
              Finding.Kind.INACTIVE_LANE, facts.step, "This reads a value from an inactive lane"));
    }
  }

  /** The last {@code bytes} of a scalar load lay past the kernel's arguments. */
  void readPastArguments(int number, InstructionFacts facts, int bytes) {
    for (int i = Math.max(facts.writes.length - bytes / 4, 0); i < facts.writes.length; i++) {
      doubts[number].set(
          facts.writes[i],
          0,
          -1,
          new GarbageOrigin(
              Finding.Kind.OUT_OF_BOUNDS,
              facts.step,
              "This loads "
                  + Effects.name(facts.writes[i])
                  + " from past the end of the kernel's arguments"));
    }
  }

  private void compare(int number, Wave wave, InstructionFacts facts, GarbageOrigin origin) {
    UndefinedBits own = doubts[number];
    wave.catchUp();
    trials.run(own, wave, facts, facts.isBitwise ? origin : origin.computed());
    if (facts.isLibraryMaths && (trials.branched || trials.otherLanes != 0)) {
      // The function is one operation, and the garbage reaches its result as data.
      IntStream.of(facts.writes).forEach(own::forget);
    } else if (trials.branched) {
      origin.report(reporter, number, facts.step, wave.exec(), "a branch");
    } else if (trials.otherLanes != 0) {
      origin.report(reporter, number, facts.step, trials.otherLanes, "which lanes are active");
      own.forget(Sgpr.EXEC);
      own.forget(Sgpr.EXEC + 1);
    }
  }

  /** Follows {@link #after} for an instruction that has addresses. */
  void accessed(int number, InstructionFacts facts, long exec, Accesses accesses, Spans spans) {
    transfers.accessed(number, facts, exec, accesses, spans, doubtful);
    doubtful = false;
  }
}
