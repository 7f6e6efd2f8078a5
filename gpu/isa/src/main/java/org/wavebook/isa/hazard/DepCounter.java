package org.wavebook.isa.hazard;

import java.util.Locale;
import java.util.Set;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;

/** A field in the operand of s_waitcnt_depctr, which gfx12 calls s_wait_alu. */
enum DepCounter {
  /** SGPRs that scalar instructions are writing. */
  SA_SDST(0x0001),
  /** Vector instructions that are writing VCC. */
  VA_VCC(0x0002),
  /** Memory instructions that have not read their sources. */
  VM_VSRC(0x001c),
  /** Vector instructions that are writing SGPRs. */
  VA_SDST(0x0e00),
  /** Vector instructions that are writing VGPRs. */
  VA_VDST(0xf000);

  private final int field;

  DepCounter(int field) {
    this.field = field;
  }

  /** Whether an instruction waits until this counter is 0. */
  boolean isDrainedBy(Issued op) {
    return op.is(Trait.WAITS_FOR_ALU)
        && ((op.immediate() & field) == 0
            || op.instruction.text().contains(name().toLowerCase(Locale.ROOT) + "(0)"));
  }

  /**
   * Whether an instruction must wait for the SGPRs that this counter covers. The scalar unit waits
   * for a vector instruction's result by itself, and memory instructions for any.
   */
  boolean isNeededBy(Issued reader) {
    return reader.valu
        || (this == SA_SDST && (reader.unit == Unit.SCALAR_ALU || reader.unit == Unit.BRANCH));
  }

  /** The operand that waits until these are 0. */
  static String operand(Set<DepCounter> counters) {
    return "0x" + Integer.toHexString(0xffff - counters.stream().mapToInt(c -> c.field).sum());
  }

  /** The instruction that waits until it is 0, before gfx12. */
  String drain() {
    return "s_waitcnt_depctr " + operand(Set.of(this));
  }
}
