package org.wavebook.isa.flow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Trait;

/**
 * Where calls and indirect jumps go. An address is traced back to s_getpc_b64 through one addition,
 * moves, selections and spills to lanes. Any other address may be that of any function.
 */
final class CallTargets {
  private static final int NO_LANE = -1;

  /** Before an instruction, the target is what a register or one lane holds, plus an offset. */
  private record Value(int index, int register, int lane, long offset) {}

  private final ControlFlowGraph flow;
  private final Map<Integer, List<Integer>> jumpsTo = new HashMap<>();

  /** The functions other than the first, and the labels that only an address leads to. */
  private final BitSet anyFunction;

  CallTargets(ControlFlowGraph flow) {
    this.flow = flow;
    for (int i = 0; i < flow.jumps.length; i++) {
      if (flow.jumps[i] >= 0) {
        jumpsTo.computeIfAbsent(flow.jumps[i], _ -> new ArrayList<>()).add(i);
      }
    }
    anyFunction = (BitSet) flow.entries.clone();
    anyFunction.clear(0);
    PcRelative.in(flow.code).stream()
        .mapToInt(sum -> flow.indexAt(sum.address()))
        .filter(label -> label > 0 && !flow.goesOn(label - 1) && !jumpsTo.containsKey(label))
        .forEach(anyFunction::set);
  }

  /** The instructions that a call or an indirect jump may go to. */
  BitSet of(int index) {
    Instruction jump = flow.code.get(index);
    BitSet targets = new BitSet();
    Deque<Value> open = new ArrayDeque<>();
    if (jump.operands().getLast() instanceof Operand.Sgpr pair) {
      open.push(new Value(index, pair.first(), NO_LANE, 0));
    } else if (jump.operands().getLast() instanceof Operand.Bits(long words, _)) {
      add(jump.address() + jump.size() + 4L * (short) words, targets);
    }
    Set<Value> seen = new HashSet<>();
    while (!open.isEmpty()) {
      Value value = open.pop();
      if (!seen.add(value)) {
        continue;
      }
      List<Integer> before = new ArrayList<>(jumpsTo.getOrDefault(value.index(), List.of()));
      if (value.index() > 0 && flow.goesOn(value.index() - 1)) {
        before.add(value.index() - 1);
      }
      if (before.isEmpty()) {
        targets.or(anyFunction);
      }
      for (int earlier : before) {
        Instruction source = flow.code.get(earlier);
        if (!flow.effects.get(earlier).writes().contains(value.register())) {
          open.push(new Value(earlier, value.register(), value.lane(), value.offset()));
        } else if (source.is(Trait.READS_PC)) {
          add(source.address() + source.size() + value.offset(), targets);
        } else {
          sourcesOf(earlier, value).ifPresentOrElse(open::addAll, () -> targets.or(anyFunction));
        }
      }
    }
    return targets;
  }

  private void add(long address, BitSet targets) {
    if (flow.indexAt(address) >= 0) {
      targets.set(flow.indexAt(address));
    }
  }

  /** What an instruction makes a value from, if it is one of the kinds that are traced. */
  private Optional<List<Value>> sourcesOf(int index, Value value) {
    Instruction source = flow.code.get(index);
    List<Operand> operands = source.operands();
    Optional<Integer> number =
        operands.getLast() instanceof Operand.Bits(long bits, _)
            ? Optional.of((int) bits)
            : Optional.empty();
    if (value.lane() != NO_LANE) {
      return number
          .filter(_ -> source.is(Trait.WRITES_LANE))
          .flatMap(
              lane ->
                  lane == value.lane()
                      ? copies(index, operands.subList(1, 2), 0, NO_LANE, value.offset())
                      : copies(index, operands.subList(0, 1), 0, value.lane(), value.offset()));
    } else if (source.is(Trait.READS_LANE)) {
      return number.flatMap(lane -> copies(index, operands.subList(1, 2), 0, lane, value.offset()));
    } else if (source.opcode().isNamed("s_add_co_u32") || source.opcode().isNamed("s_add_nc_u64")) {
      return number
          .filter(_ -> value.offset() == 0)
          .flatMap(addend -> copies(index, operands.subList(1, 2), 0, NO_LANE, addend));
    }
    boolean selects =
        source.opcode().isNamed("s_cselect_b32") || source.opcode().isNamed("s_cselect_b64");
    return (selects || source.is(Trait.MOVES)) && operands.getFirst() instanceof Operand.Sgpr to
        ? copies(
            index,
            operands.subList(1, operands.size()),
            value.register() - to.first(),
            NO_LANE,
            value.offset())
        : Optional.empty();
  }

  /** The value in the same word of each operand, if all are registers. */
  private static Optional<List<Value>> copies(
      int index, List<Operand> operands, int word, int lane, long offset) {
    List<Value> values =
        operands.stream()
            .flatMapToInt(operand -> Effects.registers(operand).skip(word).limit(1))
            .mapToObj(register -> new Value(index, register, lane, offset))
            .toList();
    return Optional.of(values).filter(_ -> values.size() == operands.size());
  }
}
