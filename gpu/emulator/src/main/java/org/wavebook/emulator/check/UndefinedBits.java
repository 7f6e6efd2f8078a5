package org.wavebook.emulator.check;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.runtime.Finding;

/**
 * The bits of a wave's registers that depend on garbage. For each it keeps how the register would
 * differ if the garbage had been other.
 */
final class UndefinedBits {
  /** The difference of a word, and of a byte, that nothing has written. */
  static final int GARBAGE = -1;

  static final int GARBAGE_BYTE = 0xff;

  /** That of a byte which the source shows to be padding. */
  static final int PADDING_BYTE = 0x80;

  /** For each register its doubtful lanes; for a scalar one, all or none. */
  final long[] lanes = new long[Effects.REGISTERS];

  /** A bit for each register whose {@link #lanes} may be other than 0. */
  private final long[] suspects = new long[Effects.REGISTERS / Long.SIZE];

  private final int[] @Nullable [] differences = new int[Effects.REGISTERS][];

  /** Null for a register that holds its own garbage still. */
  private final @Nullable GarbageOrigin[] origins = new GarbageOrigin[Effects.REGISTERS];

  /** How many bits of {@link #suspects} are set. */
  private int count;

  boolean isEmpty() {
    return count == 0;
  }

  /** Puts these registers in doubt and no others, as when a wave starts. */
  void reset(int[] unwritten) {
    for (int word = 0; count > 0 && word < suspects.length; word++) {
      for (long left = suspects[word]; left != 0; left &= left - 1) {
        lanes[word * Long.SIZE + Long.numberOfTrailingZeros(left)] = 0;
      }
      suspects[word] = 0;
    }
    count = unwritten.length;
    for (int register : unwritten) {
      lanes[register] = -1;
      suspects[register / Long.SIZE] |= 1L << register;
      origins[register] = null;
    }
  }

  /** Whether any of these registers is in doubt: a vector one in any of these lanes. */
  boolean anyInDoubt(RegisterSet registers, long read) {
    if (count == 0) {
      return false;
    }
    long[] words = registers.words;
    for (int i = 0; i < words.length; i += 2) {
      int word = (int) words[i];
      for (long left = suspects[word] & words[i + 1]; left != 0; left &= left - 1) {
        if (isInDoubt(word * Long.SIZE + Long.numberOfTrailingZeros(left), read)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether any of these registers is in doubt, or any that an index could reach from one. */
  boolean anyInDoubtFrom(int[] registers, long read) {
    for (int first : registers) {
      int past = first >= Effects.VGPR ? Effects.AGPR : first < Sgpr.VCC ? Sgpr.VCC : first + 1;
      for (int word = first / Long.SIZE; count > 0 && word * Long.SIZE < past; word++) {
        for (long left = suspects[word]; left != 0; left &= left - 1) {
          int register = word * Long.SIZE + Long.numberOfTrailingZeros(left);
          if (register >= first && register < past && isInDoubt(register, read)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  boolean isInDoubt(int register, long read) {
    return (register < Effects.VGPR ? lanes[register] : lanes[register] & read) != 0;
  }

  /** These registers have been written: the vector ones in these lanes. */
  void clear(RegisterSet registers, long exec) {
    if (count == 0) {
      return;
    }
    long[] words = registers.words;
    for (int i = 0; i < words.length; i += 2) {
      int word = (int) words[i];
      for (long left = suspects[word] & words[i + 1]; left != 0; left &= left - 1) {
        int register = word * Long.SIZE + Long.numberOfTrailingZeros(left);
        lanes[register] &= register < Effects.VGPR ? 0 : ~exec;
        update(register);
      }
    }
  }

  /** A finding has been made of a register. */
  void forget(int register) {
    lanes[register] = 0;
    update(register);
  }

  /** Whether a difference is one that moves of whole bytes could have left. */
  static boolean isWholeBytes(int difference) {
    return difference == (bytesEqualTo(GARBAGE_BYTE, difference) & difference);
  }

  static int withoutPadding(int difference) {
    return difference & ~bytesEqualTo(PADDING_BYTE, difference);
  }

  /** Whether a word has a bit that is neither garbage nor padding. */
  static boolean hasWrittenBit(int difference) {
    return (difference | bytesEqualTo(PADDING_BYTE, difference)) != GARBAGE;
  }

  /** The bytes from the lowest to the highest that differ, as a mask. */
  static int span(int difference) {
    return difference == 0
        ? 0
        : -1 >>> (Integer.numberOfLeadingZeros(difference) & 24)
            & -1 << (Integer.numberOfTrailingZeros(difference) & 24);
  }

  private static int bytesEqualTo(int value, int word) {
    int mask = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      mask |= (word >>> shift & 0xff) == value ? 0xff << shift : 0;
    }
    return mask;
  }

  int difference(int register, int lane) {
    int[] known = differences[register];
    if ((lanes[register] >>> lane & 1) == 0) {
      return 0;
    }
    return origins[register] != null && known != null
        ? known[register < Effects.VGPR ? 0 : lane]
        : GARBAGE;
  }

  GarbageOrigin origin(int register, LoadedInstruction reader) {
    GarbageOrigin known = origins[register];
    return known != null
        ? known
        : new GarbageOrigin(
            Finding.Kind.UNWRITTEN_REGISTER,
            reader,
            "Nothing has written " + Effects.name(register));
  }

  /** Sets how a lane would differ; a scalar register has one value for all. */
  void set(int register, int lane, int difference, GarbageOrigin origin) {
    int[] known = differences[register];
    if (known == null) {
      known = new int[Long.SIZE];
      differences[register] = known;
    }
    if (origins[register] == null) {
      Arrays.fill(known, GARBAGE);
    }
    origins[register] = origin;
    known[register < Effects.VGPR ? 0 : lane] = difference;
    long bits = register < Effects.VGPR ? -1 : 1L << lane;
    lanes[register] = difference == 0 ? lanes[register] & ~bits : lanes[register] | bits;
    update(register);
  }

  private void update(int register) {
    long had = suspects[register / Long.SIZE] >>> register & 1;
    long has = lanes[register] == 0 ? 0 : 1;
    suspects[register / Long.SIZE] ^= (had ^ has) << register;
    count += (int) (has - had);
  }

  /** Sets how each lane would differ; a scalar register takes the first. */
  void setAll(int register, int[] byLane, GarbageOrigin origin) {
    lanes[register] = 0;
    for (int lane = 0; lane < (register < Effects.VGPR ? 1 : byLane.length); lane++) {
      if (byLane[lane] != 0) {
        set(register, lane, byLane[lane], origin);
      }
    }
    update(register);
  }
}
