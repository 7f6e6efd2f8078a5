package org.wavebook.isa.instruction;

/** Something that holds for every instruction with one opcode. */
public enum Trait {
  /** Its last operand is the distance to where it may jump. */
  BRANCH,
  /** Jumps to an address in registers, as a return does. */
  INDIRECT_BRANCH,
  /** Jumps, and keeps the address of the next instruction. */
  CALL,
  /** The instruction after it does not run next. */
  NO_FALL_THROUGH,
  /** Ends the wave. */
  ENDS_PROGRAM,
  /** Enters the trap handler. */
  TRAPS,
  /** Gives the address of the next instruction. */
  READS_PC,
  /** Counts the wave as having arrived at a barrier. */
  BARRIER_SIGNAL,
  /** Holds the wave until a barrier opens. */
  BARRIER_WAIT,
  /** Waits until counters of memory instructions have fallen. */
  WAITS_FOR_COUNTER,
  /** Waits for the dependency counters of ALU instructions. */
  WAITS_FOR_ALU,
  /** Takes one wait state more than its operand. */
  NOP,
  /** Assemblers fill gaps in the code with it. */
  PADDING,
  /** Changes only when other instructions issue, and waits for no memory. */
  PACES_ONLY,
  /** Gives up the SIMD for a while. */
  SLEEPS,
  /** Sets the wave's priority on its SIMD. */
  SETS_PRIORITY,
  /** Sends a message out of the compute unit. */
  SENDS_MESSAGE,
  /** Reads a hardware register. */
  GET_HWREG,
  /** Writes a hardware register. */
  SET_HWREG,
  /** May change the MODE register. */
  WRITES_MODE,
  /** Gives a time. */
  READS_CLOCK,
  /** Reads the operands that it writes. */
  ACCUMULATES,
  /** Before gfx9 it has a fourth operand: the second, which gets the carry. */
  OPTIONAL_CARRY,
  /** Its last operand is a carry-in. */
  READS_CARRY,
  /** A register that it writes may keep some of its bits in an active lane. */
  PARTIAL,
  /** Programs rely on the bits that it keeps, unlike those above a plain 16-bit result. */
  MERGES,
  /** Moves the high 16 bits of a register. */
  HIGH_HALF,
  /** The registers that it uses although no operand names them. */
  READS_SCC,
  WRITES_SCC,
  READS_VCC,
  READS_EXEC,
  WRITES_EXEC,
  READS_M0,
  WRITES_M0,
  /** A vector instruction that runs whatever EXEC is. */
  IGNORES_EXEC,
  /** M0 chooses a register, so its operands tell only part of what it uses. */
  INDEXED,
  /** A scalar OR, with which lanes are switched on again. */
  JOINS_MASKS,
  /** A scalar XOR, with which the other side of an if is switched on. */
  TOGGLES_MASK,
  /** The compiler uses it between the two sides of an if. */
  STARTS_ELSE,
  /** Reads memory. */
  MAY_LOAD,
  /** Writes memory. */
  MAY_STORE,
  /** Reads and writes memory in one step. */
  ATOMIC,
  /** An atomic that stores its data whatever the old value is. */
  EXCHANGES,
  /** An atomic that stores its data if the old value is a given one. */
  COMPARES_AND_SWAPS,
  /** How it addresses memory. */
  FLAT,
  GLOBAL,
  SCRATCH,
  BUFFER,
  IMAGE,
  /** Its data goes to LDS, not to registers. */
  LOADS_INTO_LDS,
  /** Adds the lane's id to its address. */
  ADDS_TID,
  /** Drops the lines of a cache, as an acquire does. */
  INVALIDATES,
  /** Writes the dirty lines of a cache back, as a release does. */
  WRITES_BACK,
  /** A cache operation that reaches other compute units with no modifier. */
  DEVICE_SCOPE,
  /** A lane uses the registers of others, even of inactive ones. */
  CROSSES_LANES,
  /** Each lane takes the last operand of another, or 0 if that one is inactive. */
  GATHERS_LANES,
  /** Copies one lane to an SGPR. */
  READS_LANE,
  /** Copies an SGPR to one lane. */
  WRITES_LANE,
  /** Its last operand is the number of a lane. */
  SELECTS_LANE,
  /** The families of vector instructions that LLVM's hazards and costs name. */
  PERMLANE,
  DOT,
  SPARSE,
  PACKED,
  MIXED_PRECISION,
  WIDE_MULTIPLY,
  CONVERTS,
  COMPARES,
  MOVES,
  /** It only moves, shifts, masks or selects bits: none carries into another. */
  BITWISE,
  /** It can only be the second half of a dual-issue pair. */
  DUAL_SECOND_ONLY,
  /** The table has no row for it, so only its unit and its first operand are known. */
  UNLISTED
}
