package org.wavebook.emulator.check;

import java.util.Arrays;
import java.util.List;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.number.NumberFormat;

/**
 * Learns which bits of an instruction's results depend on garbage, by running it again on a twin
 * wave that has other garbage. The first trial flips each doubtful bit. Where that changes nothing,
 * as in {@code x < 0} or {@code x == 7}, further ones try the extremes and the other operand. Two
 * operands that vary alike may cancel, as in {@code x - y}, so the last trials set them apart.
 */
final class Trials {
  /** Large and finite as floats of each size, and as integers large and negative; and zero. */
  private static final int[] EXTREMES = {0x7b5a7b5a, 0xfb5afb5a, 0};

  /**
   * A flip, the extremes, and for a comparison the other operand: in place, in the doubtful bytes,
   * less one and plus one.
   */
  private static final int FIRST_EQUAL = 1 + EXTREMES.length;

  private static final int COMPARING_TRIALS = FIRST_EQUAL + 4;

  /** The trials of the positive extreme and of zero. */
  private static final int HIGH = 1;

  private static final int ZERO = 3;

  /** Two operands of 64 bits. */
  private static final int MAX_APART = 4;

  private final LaunchDescription subject;
  private final Accesses accesses = new Accesses();

  /** The registers as they were before the instruction. */
  private final Wave saved;

  final Wave twin;

  private int[] reads = new int[0];
  private int[] writes = new int[0];

  /** For each register that is written, how each lane has differed in some trial. */
  private int[][] differences = new int[0][];

  /** Whether some trial has gone on at another instruction. */
  boolean branched;

  /** The lanes in which one has left EXEC otherwise. */
  long otherLanes;

  Trials(LaunchDescription subject) {
    this.subject = subject;
    saved = subject.spareWaves().get();
    twin = subject.spareWaves().get();
  }

  /** Comes before a wave runs an instruction that may read and write these registers. */
  void save(Wave wave, int[] read, int[] written) {
    reads = read;
    writes = written;
    saved.pc = wave.pc;
    System.arraycopy(wave.s, 0, saved.s, 0, Wave.FIRST_CONSTANT);
    for (int[] registers : List.of(reads, writes)) {
      for (int register : registers) {
        if (register >= Effects.VGPR) {
          System.arraycopy(row(wave, register), 0, row(saved, register), 0, wave.lanes);
        }
      }
    }
  }

  /** Comes after it, and sets the doubts of what it has written. */
  void run(UndefinedBits own, Wave wave, InstructionFacts facts, GarbageOrigin origin) {
    clear();
    long open = doubtfulLanes(own, facts);
    int trials = facts.step.instruction().is(Trait.COMPARES) ? COMPARING_TRIALS : FIRST_EQUAL;
    // A flip turns 0 into -1, whose products and sums may differ in only a few bits.
    int least = facts.isBitwise ? 1 : 2;
    for (int trial = 0; trial < trials && (trial < least || open != 0) && !branched; trial++) {
      varyAll(own, trial);
      if (trial >= FIRST_EQUAL) {
        int kind = trial - FIRST_EQUAL;
        equate(own, facts, kind == 1, kind < 2 ? 0 : kind == 2 ? -1 : 1);
      }
      open &= ~attempt(wave, facts);
    }
    if (open != 0) {
      setApart(own, wave, facts, open);
    }
    boolean rounds =
        facts.step.instruction().opcode().flops() > 0 && !facts.step.effects().partial();
    for (int i = 0; i < writes.length; i++) {
      // Whole bytes of garbage are taken to be moved, but a sum of 0 and a NaN leaves them too.
      for (int lane = 0; rounds && lane < wave.lanes; lane++) {
        int difference = differences[i][lane];
        differences[i][lane] -=
            UndefinedBits.isWholeBytes(difference) ? Integer.lowestOneBit(difference) : 0;
      }
      own.setAll(writes[i], differences[i], origin);
    }
  }

  /**
   * Gives each doubtful register in turn an extreme, and the others zero. Single bits from one read
   * are left alone, since {@code w ^ ((w ^ v) & bit)} has the same garbage on both sides; those
   * from different reads are flipped in turn.
   */
  private void setApart(UndefinedBits own, Wave wave, InstructionFacts facts, long lanes) {
    int[] doubtful = Arrays.stream(reads).filter(r -> own.isInDoubt(r, lanes)).toArray();
    for (int register :
        doubtful.length < 2 || doubtful.length > MAX_APART ? new int[0] : doubtful) {
      if (branched) {
        return;
      }
      long chosen = 0;
      for (long left = register < Effects.VGPR ? 1 : lanes; left != 0; left &= left - 1) {
        int difference = own.difference(register, Long.numberOfTrailingZeros(left));
        chosen |= UndefinedBits.isWholeBytes(difference) ? Long.lowestOneBit(left) : 0;
      }
      varyAll(own, ZERO);
      vary(own, register, HIGH, chosen);
      attempt(wave, facts);
      GarbageOrigin origin = own.origin(register, facts.step).computed();
      if (!branched
          && Arrays.stream(doubtful)
                  .filter(r -> own.origin(r, facts.step).computed().equals(origin))
                  .count()
              == 1) {
        varyAll(own, FIRST_EQUAL);
        vary(own, register, 0, -1);
        attempt(wave, facts);
      }
    }
  }

  /** Runs the twin, and returns the lanes in which it differs. */
  private long attempt(Wave wave, InstructionFacts facts) {
    runTwin(saved.pc);
    branched = twin.pc != wave.pc;
    otherLanes |= twin.exec() ^ wave.exec();
    return compare(wave, facts.step.unit().isVector());
  }

  private void clear() {
    branched = false;
    otherLanes = 0;
    if (differences.length < writes.length) {
      differences = new int[writes.length][saved.lanes];
    }
    for (int i = 0; i < writes.length; i++) {
      Arrays.fill(differences[i], 0);
    }
  }

  private long doubtfulLanes(UndefinedBits own, InstructionFacts facts) {
    long lanes = 0;
    for (int register : reads) {
      lanes |= own.lanes[register];
    }
    return facts.step.unit().isVector() ? lanes & saved.exec() : lanes;
  }

  private void varyAll(UndefinedBits own, int trial) {
    System.arraycopy(saved.s, 0, twin.s, 0, Wave.FIRST_CONSTANT);
    for (int[] registers : List.of(reads, writes)) {
      for (int register : registers) {
        if (register >= Effects.VGPR) {
          System.arraycopy(row(saved, register), 0, row(twin, register), 0, saved.lanes);
        }
        vary(own, register, trial, trial >= FIRST_EQUAL ? 0 : -1);
      }
    }
  }

  private void vary(UndefinedBits own, int register, int trial, long among) {
    boolean isVector = register >= Effects.VGPR;
    int[] from = isVector ? row(saved, register) : saved.s;
    int[] to = isVector ? row(twin, register) : twin.s;
    long lanes = among & own.lanes[register] & (isVector ? saved.allLanes : 1);
    for (; lanes != 0; lanes &= lanes - 1) {
      int lane = Long.numberOfTrailingZeros(lanes);
      int at = isVector ? lane : register;
      int other = trial == 0 ? ~from[at] : EXTREMES[trial - 1];
      to[at] = from[at] ^ ((from[at] ^ other) & own.difference(register, lane));
    }
  }

  /** Makes the doubtful bits of each side of a comparison those of the other, plus a step. */
  private void equate(UndefinedBits own, InstructionFacts facts, boolean shifts, int step) {
    List<Operand> operands = facts.step.instruction().operands();
    for (int side = 1; side <= 2; side++) {
      Operand other = plain(operands.get(operands.size() - 3 + side));
      int[] registers = Effects.registers(plain(operands.get(operands.size() - side))).toArray();
      for (int word = 0; word < registers.length; word++) {
        int register = registers[word];
        boolean isVector = register >= Effects.VGPR;
        int[] to = isVector ? row(twin, register) : twin.s;
        for (long left = own.lanes[register] & saved.exec(); left != 0; left &= left - 1) {
          int lane = Long.numberOfTrailingZeros(left);
          int free = own.difference(register, lane);
          // A sum of garbage can have any value, although one trial changes only some of its bits.
          free = own.origin(register, facts.step).isComputed() ? UndefinedBits.span(free) : free;
          int wanted =
              (valueOf(other, facts, word, lane) + (word == 0 ? step : 0))
                  << (shifts ? Integer.numberOfTrailingZeros(free) & 24 : 0);
          int at = isVector ? lane : register;
          to[at] ^= (to[at] ^ wanted) & free;
        }
      }
    }
  }

  private static Operand plain(Operand operand) {
    return operand instanceof Operand.Modified modified ? modified.operand() : operand;
  }

  private int valueOf(Operand operand, InstructionFacts facts, int word, int lane) {
    NumberFormat format = facts.step.instruction().opcode().source().orElse(NumberFormat.U32);
    long bits =
        switch (operand) {
          case Operand.Bits(long value, boolean literal) ->
              // A literal is the high word of a double.
              literal && format == NumberFormat.F64 && value >>> Integer.SIZE == 0
                  ? value << Integer.SIZE
                  : value;
          case Operand.Real(double value) ->
              format.isFloat() ? format.encode(value) : Float.floatToRawIntBits((float) value);
          default -> {
            int register = Effects.registers(operand).skip(word).findFirst().orElse(Wave.DISCARDED);
            int value = register >= Effects.VGPR ? row(twin, register)[lane] : twin.s[register];
            yield Wave.join(value, value);
          }
        };
    return (int) (bits >>> (Integer.SIZE * word));
  }

  /** Adds how the twin differs, and returns the lanes in which it does. */
  private long compare(Wave wave, boolean isVector) {
    long lanes = otherLanes;
    for (int i = 0; i < writes.length; i++) {
      int register = writes[i];
      if (register < Effects.VGPR) {
        differences[i][0] |= wave.s[register] ^ twin.s[register];
        // A vector instruction writes a mask, with a bit for each lane.
        int shift = i > 0 && writes[i - 1] == register - 1 ? Integer.SIZE : 0;
        lanes |=
            isVector
                ? Integer.toUnsignedLong(differences[i][0]) << shift
                : differences[i][0] == 0 ? 0 : -1;
        continue;
      }
      int[] real = row(wave, register);
      int[] other = row(twin, register);
      for (int lane = 0; lane < wave.lanes; lane++) {
        differences[i][lane] |= real[lane] ^ other[lane];
        lanes |= differences[i][lane] == 0 ? 0 : 1L << lane;
      }
    }
    return lanes;
  }

  /** Runs one instruction on the twin, as its registers stand. */
  void runTwin(int pc) {
    twin.pc = pc;
    twin.state = Wave.State.RUNNING;
    try {
      subject.stepper().run(0, twin, Observer.NOBODY, accesses, 1);
    } catch (Fault fault) {
      twin.pc = -1; // A jump to garbage, which the comparison of the two finds.
    }
  }

  private static int[] row(Wave wave, int register) {
    return wave.v[register - Effects.VGPR];
  }
}
