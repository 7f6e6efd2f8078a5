package org.wavebook.isa.hazard;

import java.util.BitSet;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.MachineOpcode;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;

/** An instruction with its registers as sets, which are never changed. */
final class Issued {
  static final BitSet VCC = range(Sgpr.VCC, Sgpr.VCC + 2);
  static final BitSet EXEC = range(Sgpr.EXEC, Sgpr.EXEC + 2);
  static final BitSet M0 = range(Sgpr.M0, Sgpr.M0 + 1);
  static final BitSet SCALARS = range(0, Effects.SCC);
  static final BitSet VECTORS = range(Effects.VGPR, Effects.REGISTERS);
  static final BitSet VGPRS = range(Effects.VGPR, Effects.AGPR);
  static final BitSet AGPRS = range(Effects.AGPR, Effects.REGISTERS);

  /** Its index in the graph; -1 for a fix. */
  final int index;

  /** Whether hazards in which it takes part are wanted. */
  final boolean suspect;

  final Instruction instruction;
  final MachineOpcode opcode;
  final Unit unit;
  final boolean valu;
  final BitSet reads = new BitSet();
  final BitSet writes = new BitSet();

  /** What it reads, without EXEC unless an operand names that. */
  final BitSet sources;

  Issued(int index, Instruction instruction, Effects effects, boolean suspect) {
    this.index = index;
    this.suspect = suspect;
    this.instruction = instruction;
    opcode = instruction.opcode();
    unit = opcode.unit();
    valu = unit.isVectorArithmetic();
    effects.reads().forEach(reads::set);
    effects.writes().forEach(writes::set);
    sources = (BitSet) reads.clone();
    sources.andNot(EXEC);
    for (int i = instruction.defs(); i < instruction.operands().size(); i++) {
      sources.or(operand(i));
    }
  }

  boolean is(Trait trait) {
    return opcode.is(trait);
  }

  /** Whether a hazard between the two is wanted. */
  boolean countsWith(Issued other) {
    return suspect || other.suspect;
  }

  /** Whether it is a scalar instruction that computes something, as calls and returns do. */
  boolean isSalu() {
    return unit == Unit.SCALAR_ALU || is(Trait.CALL) || is(Trait.INDIRECT_BRANCH);
  }

  /** The registers of one operand; none if it has no such operand. */
  BitSet operand(int position) {
    BitSet registers = new BitSet();
    if (position < instruction.operands().size()) {
      Effects.registers(instruction.operands().get(position)).forEach(registers::set);
    }
    return registers;
  }

  BitSet lastOperand() {
    return operand(Math.max(instruction.operands().size() - 1, 0));
  }

  /** Whether it is an LDS or a vector memory instruction. */
  boolean isVectorAccess() {
    return unit == Unit.LDS || unit == Unit.VECTOR_MEMORY;
  }

  /** The number in an instruction such as {@code s_nop 1}, or -1. */
  int immediate() {
    return !instruction.operands().isEmpty()
            && instruction.operands().getLast() instanceof Operand.Bits(long value, _)
        ? (int) value
        : -1;
  }

  /** Whether it takes a lane mask as a carry or as a condition. */
  boolean readsMask() {
    return valu
        && (is(Trait.READS_VCC)
            || is(Trait.READS_CARRY)
            || opcode.isNamed("v_cndmask_b32")
            || opcode.isNamed("v_cndmask_b16"));
  }

  static BitSet both(BitSet one, BitSet other) {
    BitSet common = (BitSet) one.clone();
    common.and(other);
    return common;
  }

  static BitSet either(BitSet one, BitSet other) {
    BitSet all = (BitSet) one.clone();
    all.or(other);
    return all;
  }

  private static BitSet range(int from, int to) {
    BitSet set = new BitSet();
    set.set(from, to);
    return set;
  }
}
