package org.wavebook.isa.hazard;

import java.util.BitSet;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.wavebook.isa.hazard.Hazard.Basis;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.isa.number.NumberFormat;
import org.wavebook.isa.processor.Feature;

/** The "Manually Inserted Wait States" of GCN and CDNA, other than those of the matrix unit. */
final class WaitStateRules {
  private static final String FROM_VALU = "comes from a vector instruction";
  private static final Pattern HWREG = Pattern.compile("hwreg\\((\\w+)");

  private WaitStateRules() {}

  static void check(Gap gap) {
    Issued first = gap.first;
    Issued second = gap.second;
    if (first.valu) {
      afterValu(gap, second);
      if (second.valu && gap.processor.has(Feature.VDEC_CO_EXEC_HAZARD)) {
        forwarding(gap, first, second);
      }
    } else if (first.is(Trait.SET_HWREG)) {
      if ((second.is(Trait.GET_HWREG) || second.is(Trait.SET_HWREG))
          && hwreg(first).equals(hwreg(second))) {
        gap.need(2, "the hardware register was just written");
      }
    } else if (first.unit == Unit.SCALAR_ALU) {
      if (second.is(Trait.SENDS_MESSAGE)
          || second.opcode.isNamed("s_ttracedata")
          || second.instruction.has("gds")
          || (gap.processor.has(Feature.GFX9_INSTS) && readsM0Early(second))) {
        gap.afterWrite(Issued.M0, 1, "was just written");
      }
    } else if (first.unit == Unit.VECTOR_MEMORY && gap.states < 2) {
      afterStore(gap, first, second);
    }
    if (second.instruction.isDpp()) {
      // The destination counts, for the lanes that keep their value. The manuals name only VALUs.
      BitSet vgprs = Issued.both(Issued.either(second.reads, second.writes), Issued.VGPRS);
      gap.need(
          first.valu ? Basis.REQUIRED : Basis.PRECAUTION,
          first.writes,
          vgprs,
          2,
          "was just written");
    }
  }

  private static boolean readsM0Early(Issued op) {
    return op.is(Trait.ADDS_TID)
        || op.instruction.loadsIntoLds()
        || (op.unit == Unit.SCALAR_ALU && op.is(Trait.INDEXED) && !op.is(Trait.WRITES_MODE));
  }

  private static void afterValu(Gap gap, Issued second) {
    if (!gap.first.writes.intersects(Issued.SCALARS)) {
      return;
    }
    if (second.unit == Unit.VECTOR_MEMORY) {
      gap.afterWrite(Issued.both(second.sources, Issued.SCALARS), 5, FROM_VALU);
      gap.need(Basis.PRECAUTION, gap.first.writes, Issued.EXEC, 5, FROM_VALU);
    } else if (second.valu) {
      if (second.is(Trait.READS_VCC)) {
        gap.afterWrite(Issued.VCC, 4, FROM_VALU);
      } else if (second.is(Trait.SELECTS_LANE)) {
        gap.afterWrite(second.lastOperand(), 4, FROM_VALU);
      }
      if (second.instruction.isDpp() || second.instruction.text().contains("execz")) {
        gap.afterWrite(Issued.EXEC, 5, FROM_VALU);
      }
      if (second.instruction.text().contains("vccz")) {
        gap.afterWrite(Issued.VCC, 5, FROM_VALU);
      }
    }
  }

  /**
   * A store of more than 64 bits reads its data late. An SGPR offset delays what follows by one
   * wait state, which LLVM 23 has found too few from CDNA 3 on.
   */
  private static void afterStore(Gap gap, Issued store, Issued second) {
    for (Operand operand : store.instruction.storedData()) {
      if (operand instanceof Operand.Vgpr vgprs && vgprs.count() > 2) {
        BitSet data = new BitSet();
        Effects.registers(operand).forEach(data::set);
        boolean delayed = store.is(Trait.BUFFER) && !store.lastOperand().isEmpty();
        boolean cdna3 = gap.processor.has(Feature.VDEC_CO_EXEC_HAZARD);
        // LLVM guards only against VALUs, and the manuals exempt a delayed store.
        Basis ifDelayed = cdna3 ? Basis.NEWER_LLVM : Basis.PRECAUTION;
        gap.need(
            !second.valu ? Basis.PRECAUTION : delayed ? ifDelayed : Basis.REQUIRED,
            data,
            second.writes,
            second.valu && !delayed && cdna3 ? 2 : 1,
            "is still being stored");
      }
    }
  }

  /** The rules between two VALUs that came with CDNA 3. */
  private static void forwarding(Gap gap, Issued first, Issued second) {
    if (first.writes.intersects(Issued.SCALARS)) {
      // The manual gives a carry-in no wait states, and LLVM gives it two.
      BitSet scalars = Issued.both(second.sources, Issued.SCALARS);
      gap.need(Basis.PRECAUTION, first.writes, scalars, 2, FROM_VALU);
      if (second.is(Trait.READS_CARRY)) {
        scalars.andNot(second.lastOperand());
      }
      gap.afterWrite(scalars, 2, FROM_VALU);
    }
    if (first.unit == Unit.TRANSCENDENTAL && second.unit != Unit.TRANSCENDENTAL) {
      gap.afterWrite(second.sources, 1, "comes from a transcendental");
    }
    if (gap.states == 0) {
      partialWrite(first)
          .ifPresent(
              basis ->
                  gap.need(
                      basis,
                      first.operand(0),
                      Issued.either(second.reads, second.writes),
                      1,
                      "was written in part"));
    }
    if (second.is(Trait.READS_LANE) || second.is(Trait.PERMLANE)) {
      gap.afterWrite(
          Issued.both(second.sources, Issued.VECTORS),
          second.is(Trait.PERMLANE) ? 2 : 1,
          FROM_VALU);
    }
    if (second.is(Trait.READS_LANE) || second.is(Trait.WRITES_LANE) || second.is(Trait.PERMLANE)) {
      gap.afterWrite(Issued.EXEC, 4, FROM_VALU);
    }
  }

  /**
   * Whether a result is shifted into part of its register, as one of FP4 always is. LLVM up to 23
   * also takes a packed instruction's op_sel_hi for that, since the two share a bit of its
   * encoding.
   */
  private static Optional<Basis> partialWrite(Issued op) {
    Instruction instruction = op.instruction;
    if (op.is(Trait.MIXED_PRECISION)) {
      boolean high = instruction.element("op_sel_hi", 0, 0) == 1;
      return Optional.of(high && op.is(Trait.PARTIAL) ? Basis.REQUIRED : Basis.PRECAUTION)
          .filter(_ -> high || op.is(Trait.PARTIAL));
    } else if (op.is(Trait.PACKED) && !op.is(Trait.CONVERTS)) {
      return Optional.of(Basis.PRECAUTION).filter(_ -> instruction.element("op_sel_hi", 0, 1) == 1);
    }
    boolean shifted =
        !instruction.modifiers().getOrDefault("dst_sel", "DWORD").equals("DWORD")
            || (!op.is(Trait.DOT)
                && instruction.modifiers().getOrDefault("op_sel", "").endsWith("1]"))
            || (op.is(Trait.CONVERTS)
                && op.is(Trait.PARTIAL)
                && instruction.element("op_sel", 2, 0) == 1)
            || (op.is(Trait.CONVERTS) && op.opcode.result().equals(Optional.of(NumberFormat.FP4)));
    return shifted
        ? Optional.of(Basis.REQUIRED)
        : Optional.of(Basis.PRECAUTION).filter(_ -> op.is(Trait.CONVERTS) && op.is(Trait.MERGES));
  }

  private static String hwreg(Issued op) {
    Matcher name = HWREG.matcher(op.instruction.text());
    return name.find() ? name.group(1) : "";
  }
}
