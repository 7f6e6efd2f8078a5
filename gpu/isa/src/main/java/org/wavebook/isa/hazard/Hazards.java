package org.wavebook.isa.hazard;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.flow.Dataflow;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.processor.Feature;
import org.wavebook.isa.processor.Processor;

/** Finds the hazards of some code, along all its paths. */
public final class Hazards {
  private Hazards() {}

  /**
   * The hazards under the rules that have one of these bases, in order. Each is found with the
   * fixes of those before it in place, so that all the fixes together are enough.
   */
  public static List<Hazard> of(
      ControlFlowGraph flow, Processor processor, Set<Hazard.Basis> bases) {
    return of(flow, processor, bases, _ -> true);
  }

  /** Only those in which one of the {@code suspects} takes part. */
  public static List<Hazard> of(
      ControlFlowGraph flow, Processor processor, Set<Hazard.Basis> bases, IntPredicate suspects) {
    Lookback lookback = new Lookback(flow, bases.contains(Hazard.Basis.ACROSS_CALLS), suspects);
    List<Hazard> found = new ArrayList<>();
    Consumer<Hazard> sink =
        hazard -> {
          found.add(hazard);
          lookback.insert(hazard);
        };
    if (processor.has(Feature.NO_DATA_DEP_HAZARD)) {
      lookback.ops.forEach(new PipelineRules(lookback, processor, bases, sink)::check);
    } else {
      lookback.ops.forEach(op -> new Gap(lookback, processor, bases, op).check().ifPresent(sink));
    }
    if (processor.has(Feature.VALU_READ_SGPR_HAZARD) && bases.contains(Hazard.Basis.NEWER_LLVM)) {
      Dataflow.solve(
          flow, new SgprForwarding(lookback, bases.contains(Hazard.Basis.PRECAUTION), found::add));
      found.sort(Comparator.comparingInt(Hazard::index));
    }
    return found;
  }

  /**
   * The 64-bit shifts that gfx90a gets wrong, after LLVM's fixShift64HighRegBug: those whose amount
   * is in the last register of the {@code vgprs} that a wave is given. They have no fix to insert.
   */
  public static List<Hazard> shiftsByLastVgpr(
      ControlFlowGraph flow, Processor processor, int vgprs) {
    return IntStream.range(0, processor.has(Feature.SHIFT64_HIGH_REG_BUG) ? flow.code.size() : 0)
        .filter(
            i ->
                Stream.of("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")
                        .anyMatch(flow.code.get(i).opcode()::isNamed)
                    && flow.code
                        .get(i)
                        .operands()
                        .get(1)
                        .equals(new Operand.Vgpr(vgprs - 1, 1, false)))
        .mapToObj(
            i ->
                new Hazard(
                    i,
                    -1,
                    Effects.VGPR + vgprs - 1,
                    "is the wave's last VGPR, from which this processor misreads the amount of a 64-bit shift. Move the amount to another register",
                    List.of()))
        .toList();
  }
}
