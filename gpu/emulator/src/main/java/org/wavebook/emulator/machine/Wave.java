package org.wavebook.emulator.machine;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.wavebook.isa.instruction.Operand.Sgpr;

/** The registers of a wave, and the memories that it reaches. */
public final class Wave {
  // Scalar registers past the architectural ones. The program's constants follow them.
  public static final int SCC = 128;
  public static final int DISCARDED = 130;
  public static final int SCALAR_TEMPORARY = 132;
  public static final int MODE = 136;
  public static final int FLAT_SCRATCH = 138;
  public static final int VCCZ = 140;
  public static final int EXECZ = 142;
  public static final int FIRST_CONSTANT = 144;

  /** The flat address of the code object, which is the first of the constants. */
  public static final int IMAGE_BASE = FIRST_CONSTANT;

  // Rows past the VGPRs.
  public static final int FIRST_AGPR = 256;
  public static final int ZERO_ROW = 512;
  public static final int TEMPORARY_ROW = 513;

  /** The first of four more temporary rows. */
  public static final int STAGING_ROW = 514;

  public static final int ROWS = 518;

  private static final int[][] NO_ROWS = new int[ROWS][0];

  /** Why a wave is or is not running. */
  public enum State {
    RUNNING,
    AT_BARRIER,
    /** It has given up its turn, and runs again in its next. */
    ASLEEP,
    ENDED
  }

  /** Work-items in the wave. */
  public final int lanes;

  /** A mask of all lanes. */
  public final long allLanes;

  /** The vector registers: a row of lanes for each. Those that the program lacks are empty. */
  public final int[][] v = NO_ROWS.clone();

  /** The scalar registers, and the program's constants. */
  public final int[] s;

  /** The work-group's LDS. */
  public final Lds lds;

  /** The index of the next op. */
  public int pc;

  /** Set by barriers and by the program's end. */
  public State state = State.ENDED;

  /** How often it has arrived at the barrier, with s_barrier or s_barrier_signal. */
  public int arrivals;

  /** How many barriers it has left behind. */
  public int passed;

  /** The interpreter's uniform values within one formula. */
  public long[] temporaries = new long[0];

  /** Its varying values. */
  public int[][] temporaryRows = new int[0][];

  /** The scratch memory of all lanes. */
  public final Region scratch;

  /** Where {@link #resolve} notes accesses, while the wave is watched. */
  public @Nullable Accesses accesses;

  /** Whether its block takes turns with others, and so makes use of a sleep. */
  public boolean maySleep;

  /** If set, it may give memory for an access that lies outside all, which is then no fault. */
  public @Nullable Function<Fault.BadAccess, @Nullable Region> strays;

  /** Brings the registers up to date, while an observer is shown what host code has logged. */
  public @Nullable Runnable lag;

  private final AddressSpace global;

  /** What a program needs of each of its waves. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Needs(int lanes, int vgprs, int agprs, int[] constants) {}

  /** A wave that is yet to be started. */
  public Wave(Needs needs, AddressSpace global, Lds lds, int scratchBytes) {
    this(needs, global, lds, scratchBytes, Arena.ofAuto());
  }

  /** The same, with its scratch memory in an arena. */
  public Wave(Needs needs, AddressSpace global, Lds lds, int scratchBytes, Arena arena) {
    lanes = needs.lanes();
    allLanes = -1L >>> (Long.SIZE - lanes);
    allocate(0, needs.vgprs());
    allocate(FIRST_AGPR, needs.agprs());
    allocate(ZERO_ROW, ROWS - ZERO_ROW);
    s = new int[FIRST_CONSTANT + needs.constants().length];
    System.arraycopy(needs.constants(), 0, s, FIRST_CONSTANT, needs.constants().length);
    this.global = global;
    this.lds = lds;
    int words = Math.ceilDiv(scratchBytes, 4);
    scratch =
        new Region(
            AddressSpace.SCRATCH,
            scratchBytes,
            words == 0 ? MemorySegment.NULL : arena.allocate(4L * words * lanes, 64),
            4 * words);
  }

  private void allocate(int first, int count) {
    for (int row = first; row < first + count; row++) {
      v[row] = new int[lanes];
    }
  }

  /** Makes room for so many temporaries of each kind. */
  public void reserveTemporaries(int count) {
    if (count > temporaries.length) {
      int had = temporaries.length;
      temporaries = new long[count];
      temporaryRows = Arrays.copyOf(temporaryRows, count);
      for (int row = had; row < count; row++) {
        temporaryRows[row] = new int[lanes];
      }
    }
  }

  /**
   * Makes the registers valid for an observer that reads them on demand, until its call returns.
   * Where host code has run the wave, this repeats its latest instructions in the interpreter.
   */
  public void catchUp() {
    if (lag != null) {
      lag.run();
    }
  }

  /** The 64 bits in the scalar registers {@code index} and {@code index + 1}. */
  public long pair(int index) {
    return join(s[index], s[index + 1]);
  }

  /** Sets the scalar registers {@code index} and {@code index + 1}. */
  public void setPair(int index, long value) {
    s[index] = (int) value;
    s[index + 1] = (int) (value >>> 32);
  }

  /** The lane mask that starts at a scalar register: one register in wave32, two in wave64. */
  public long mask(int index) {
    return pair(index) & allLanes;
  }

  /** The active lanes. */
  public long exec() {
    return mask(Sgpr.EXEC);
  }

  /** The first active lane, or lane 0 if there is none. */
  public int firstLane() {
    return Long.numberOfTrailingZeros(exec()) & 63;
  }

  /** The memory in the window of a flat address, which may lie outside it. */
  public Region around(long address) {
    if (AddressSpace.near(address, AddressSpace.LDS)) {
      return lds.region();
    }
    return AddressSpace.near(address, AddressSpace.SCRATCH) ? scratch : global.around(address);
  }

  /** The memory that holds these bytes, or a fault. Every access of every lane asks here. */
  public Region resolve(long address, int bytes, boolean write, int lane) {
    Region region = around(address);
    if (!region.holds(address, bytes)) {
      Fault.BadAccess fault = new Fault.BadAccess(address, bytes, write, lane);
      region = strays == null ? null : strays.apply(fault);
      if (region == null) {
        throw fault;
      }
    }
    if (accesses != null) {
      accesses.add(address, bytes, write, lane);
    }
    return region;
  }

  /** Ends its turn if it {@link #maySleep}. */
  public void sleep() {
    if (maySleep) {
      state = State.ASLEEP;
    }
  }

  /** The 64-bit value with these halves. */
  public static long join(int low, int high) {
    return Integer.toUnsignedLong(low) | (long) high << 32;
  }

  /** Copies the active lanes of one row to another. */
  public void copyActive(int[] from, int[] to) {
    for (long left = exec(); left != 0; left &= left - 1) {
      int lane = Long.numberOfTrailingZeros(left);
      to[lane] = from[lane];
    }
  }
}
