package org.wavebook.isa.hazard;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.flow.Paths;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.InstructionParser;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;

/** The code that can come before each instruction, with the fixes that have been put in so far. */
final class Lookback {
  /** Sees one earlier instruction, and returns the state for the one before it, or null to stop. */
  interface Visitor<S> {
    @Nullable S visit(Issued earlier, S state);
  }

  final ControlFlowGraph flow;
  final Paths paths;
  final List<Issued> ops = new ArrayList<>();
  private final Map<Integer, List<Issued>> fixes = new HashMap<>();

  Lookback(ControlFlowGraph flow, boolean acrossCalls, IntPredicate suspects) {
    this.flow = flow;
    paths = new Paths(flow, acrossCalls);
    for (int i = 0; i < flow.code.size(); i++) {
      ops.add(new Issued(i, flow.code.get(i), flow.effects.get(i), suspects.test(i)));
    }
  }

  void insert(Hazard hazard) {
    for (String text : hazard.fix()) {
      Instruction fix = InstructionParser.parse(0, 0, text, 0);
      fixes
          .computeIfAbsent(hazard.index(), _ -> new ArrayList<>())
          .addFirst(new Issued(-1, fix, Effects.of(fix, flow.waveSize), false));
    }
  }

  /** Goes backwards from an instruction along every path, once for each distinct state. */
  <S> void walk(Issued from, S start, Visitor<S> visitor) {
    S first = throughFixes(from.index, start, visitor);
    if (first != null) {
      paths.backward(
          from.index,
          first,
          (index, state) -> throughFixes(index, visitor.visit(ops.get(index), state), visitor));
    }
  }

  private <S> @Nullable S throughFixes(int index, @Nullable S start, Visitor<S> visitor) {
    S state = start;
    for (Issued fix : fixes.getOrDefault(index, List.of())) {
      state = state == null ? null : visitor.visit(fix, state);
    }
    return state;
  }

  /** An earlier instruction that is a {@code cause}, with none that {@code expires} it since. */
  Optional<Issued> find(Issued from, Predicate<Issued> cause, Predicate<Issued> expires) {
    List<Issued> found = new ArrayList<>();
    walk(
        from,
        true,
        (earlier, on) -> {
          if (from.countsWith(earlier) && cause.test(earlier)) {
            found.add(earlier);
          }
          return (found.isEmpty() && !expires.test(earlier)) ? on : null;
        });
    return found.stream().findFirst();
  }

  /**
   * The instructions that may read these SGPRs after {@code from}, before a wait for the counter
   * and before a load replaces them. Where a path leaves the graph, its last instruction counts as
   * one.
   *
   * @param cautious whether a branch does too, beyond which LLVM does not look
   */
  List<Issued> readersBeforeWait(Issued from, BitSet sgprs, DepCounter counter, boolean cautious) {
    List<Issued> readers = new ArrayList<>();
    if (!paths.isFollowed(from.index)) {
      return List.of(from);
    }
    paths.forward(
        from.index,
        sgprs,
        (index, pending) -> {
          Issued next = ops.get(index);
          if (counter.isDrainedBy(next)) {
            return null;
          } else if ((next.reads.intersects(pending) && (cautious || counter.isNeededBy(next)))
              || !paths.isFollowed(index)
              || (cautious && next.unit == Unit.BRANCH && !next.is(Trait.ENDS_PROGRAM))) {
            readers.add(next);
            return null;
          }
          if (!next.unit.isMemory()) {
            return pending;
          }
          BitSet left = (BitSet) pending.clone();
          left.andNot(next.writes);
          return left.isEmpty() ? null : left;
        });
    return readers;
  }
}
