package org.wavebook.emulator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.isa.instruction.Trait;

/**
 * Shows from the code around it that a no-op of LLVM's guards nothing. It shares nothing with the
 * hazard pass, and lets any call go to any function and any return to any call.
 */
final class IdleNoOps {
  /** The fields of s_wait_alu that cover SGPRs: sa_sdst, va_vcc and va_sdst. */
  private static final Map<String, Integer> FIELDS =
      Map.of("sa_sdst", 0x1, "va_vcc", 0x2, "va_sdst", 0xe00);

  private final ControlFlowGraph flow;
  private final List<Instruction> code;
  private final List<BitSet> successors;
  private final List<BitSet> predecessors;

  /** The predecessors with each call in place of the returns to it. */
  private final List<BitSet> outwards = new ArrayList<>();

  private final BitSet entries;

  /** {@code entries} has the first instruction of each function that is no kernel. */
  IdleNoOps(ControlFlowGraph flow, BitSet entries) {
    this.flow = flow;
    this.entries = entries;
    code = flow.code;
    successors = code.stream().map(_ -> new BitSet()).toList();
    predecessors = code.stream().map(_ -> new BitSet()).toList();
    for (int i = 0; i < code.size(); i++) {
      BitSet next = successors.get(i);
      if (flow.isCall(i)) {
        next.or(entries);
      } else if (flow.jumps[i] < 0 && code.get(i).is(Trait.INDIRECT_BRANCH)) {
        IntStream.range(0, code.size()).filter(flow::isCall).forEach(call -> next.set(call + 1));
        if (!code.get(i).text().endsWith("s[30:31]")) {
          next.or(entries);
        }
      } else {
        IntStream.of(flow.goesOn(i) ? i + 1 : -1, flow.jumps[i])
            .filter(to -> to >= 0)
            .forEach(next::set);
      }
      int from = i;
      next.stream().forEach(to -> predecessors.get(to).set(from));
    }
    for (int i = 0; i < code.size(); i++) {
      BitSet earlier = (BitSet) predecessors.get(i).clone();
      if (i > 0 && flow.isCall(i - 1)) {
        predecessors.get(i).stream().filter(j -> flow.jumps[j] < 0).forEach(earlier::clear);
        earlier.set(i - 1);
      }
      outwards.add(earlier);
    }
  }

  /**
   * Whether the assembler has put it there, to align a loop or to lengthen a branch of 63 words.
   */
  boolean isPadding(int index) {
    if (index > 0 && code.get(index - 1).text().matches("s_c?branch\\w* 64")) {
      return true;
    }
    int next =
        IntStream.range(index, code.size())
            .filter(i -> !code.get(i).text().equals("s_nop 0"))
            .findFirst()
            .orElse(index);
    return next > index
        && code.get(next).address() % 32 == 0
        && IntStream.of(flow.jumps).anyMatch(target -> target == next);
  }

  /** Why it is not needed, if that can be shown. */
  Optional<String> reason(int gone) {
    // Rows of "Manually Inserted Wait States" in the CDNA manuals, which LLVM reads more widely.
    String before = code.get(gone - 1).text();
    String after = code.get(gone + 1).text();
    if (code.get(gone).is(Trait.WAITS_FOR_ALU)) {
      return reasonForWait(gone);
    } else if (after.matches("v_(addc|subb|subbrev)_co_u32.*")) {
      return Optional.of("the manual gives a carry-in no wait states");
    } else if (before.matches("(v_fma_mix_f32|v_pk_\\w+) .*")) {
      return Optional.of("the manual asks for one only where op_sel moves the result");
    } else if (before.startsWith("s_waitcnt") && after.contains("_dpp ")) {
      return Optional.of("the manual asks for them before DPP only after a VALU");
    }
    return Optional.of("between spills, which write no SGPR")
        .filter(
            _ ->
                after.startsWith("v_writelane")
                    && code.subList(Math.max(gone - 2, 0), gone).stream()
                        .anyMatch(i -> i.is(Trait.WRITES_LANE))
                    && code.subList(Math.max(gone - 2, 0), gone).stream()
                        .allMatch(i -> i.is(Trait.WRITES_LANE) || i.mnemonic().startsWith("s_")));
  }

  private Optional<String> reasonForWait(int gone) {
    List<String> fields = FIELDS.keySet().stream().filter(field -> waits(gone, field)).toList();
    if (fields.isEmpty()) {
      // LLVM takes a call to write every register that it may change, EXEC among them.
      return Optional.of("LLVM takes the call before it for a write")
          .filter(_ -> IntStream.range(Math.max(gone - 4, 0), gone).anyMatch(flow::isCall));
    }
    return Optional.of("no ALU instruction reads an endangered SGPR before the next wait")
        .filter(
            _ ->
                fields.stream()
                    .noneMatch(f -> IntStream.range(0, Sgpr.M0).anyMatch(r -> guards(gone, f, r))));
  }

  /** Whether a vector read, a write, the wait and a read of an SGPR can follow each other. */
  private boolean guards(int gone, String field, int sgpr) {
    boolean scalar = field.equals("sa_sdst");
    if (!scalar && field.equals("va_vcc") != (sgpr >= Sgpr.VCC && sgpr < Sgpr.VCC + 2)) {
      return false;
    }
    IntPredicate writes = i -> flow.effects.get(i).writes().contains(sgpr);
    IntPredicate ends = i -> i != gone && (waits(i, field) || writes.test(i));
    return flood(gone, successors, i -> i != gone && waits(i, field)).stream()
            .anyMatch(i -> reads(i, sgpr) && (isValu(i) || (scalar && isSalu(i))))
        && flood(gone, predecessors, ends).stream()
            .filter(i -> writes.test(i) && (scalar ? isSalu(i) : isValu(i)))
            .anyMatch(
                write ->
                    before(write).stream()
                        .anyMatch(i -> isValu(i) && (reads(i, sgpr) || reads(i, sgpr ^ 1))));
  }

  /** An instruction and those that may have run before it. Any function counts as a callee. */
  private BitSet before(int index) {
    BitSet reached = flood(index, outwards, _ -> false);
    if (reached.stream().anyMatch(i -> flow.isCall(i) && reached.get(i + 1))
        || (index > 0 && flow.isCall(index - 1))) {
      reached.set(entries.nextSetBit(0), code.size());
    }
    reached.set(index);
    return reached;
  }

  private boolean reads(int index, int sgpr) {
    return flow.effects.get(index).reads().contains(sgpr);
  }

  private boolean isValu(int index) {
    return code.get(index).mnemonic().startsWith("v_");
  }

  private boolean isSalu(int index) {
    return code.get(index).mnemonic().startsWith("s_")
        && !code.get(index).opcode().unit().isMemory();
  }

  private boolean waits(int index, String field) {
    String text = code.get(index).text();
    return code.get(index).is(Trait.WAITS_FOR_ALU)
        && (text.contains(" 0x")
            ? (Integer.decode(text.substring(text.indexOf("0x"))) & FIELDS.getOrDefault(field, 0))
                == 0
            : text.contains(field + "(0)"));
  }

  /** The instructions on all paths from one, each path up to and with the first that it ends at. */
  private static BitSet flood(int from, List<BitSet> edges, IntPredicate ends) {
    BitSet reached = new BitSet();
    Deque<Integer> open = new ArrayDeque<>(List.of(from));
    while (!open.isEmpty()) {
      for (int next : edges.get(open.pop()).stream().filter(i -> !reached.get(i)).toArray()) {
        reached.set(next);
        if (!ends.test(next)) {
          open.push(next);
        }
      }
    }
    return reached;
  }
}
