package org.wavebook.isa.hazard;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.wavebook.isa.hazard.Hazard.Basis;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.isa.processor.Feature;
import org.wavebook.isa.processor.Processor;

/**
 * Measures the wait states between an instruction and each earlier one, and keeps the greatest
 * shortfall that the rules find. An instruction is one wait state, and {@code s_nop n} is {@code n
 * + 1}.
 */
final class Gap {
  private static final int LONGEST = 5;
  private static final int LONGEST_AFTER_MATRIX = 20;

  /** What one s_nop can give on every processor. */
  private static final int STATES_IN_NOP = 8;

  private record Distance(int states, Issued previous) {}

  /** The registers that a run of memory instructions reads and writes. */
  private record Clause(BitSet reads, BitSet writes, boolean hasLoad) {}

  final Processor processor;
  final Issued second;

  /** The earlier instruction, the wait states since, and the instruction just before the second. */
  Issued first;

  int states;
  Issued previous;

  private final Lookback lookback;
  private final Set<Basis> bases;
  private int missing;
  private @Nullable Hazard worst;

  Gap(Lookback lookback, Processor processor, Set<Basis> bases, Issued second) {
    this.lookback = lookback;
    this.processor = processor;
    this.bases = bases;
    this.second = second;
    first = second;
    previous = second;
  }

  Optional<Hazard> check() {
    boolean matrices = processor.has(Feature.MAI_INSTS) && second.unit.isVector();
    lookback.walk(
        second,
        new Distance(0, second),
        (earlier, distance) -> {
          first = earlier;
          states = distance.states();
          previous = states == 0 ? earlier : distance.previous();
          boolean counts = second.countsWith(earlier);
          if (counts && states < LONGEST) {
            WaitStateRules.check(this);
          }
          if (counts && matrices && (states < LONGEST || earlier.unit == Unit.MATRIX)) {
            MatrixRules.check(this);
          }
          int next = states + 1 + (earlier.is(Trait.NOP) ? earlier.immediate() & 15 : 0);
          return next < (matrices ? LONGEST_AFTER_MATRIX : LONGEST)
              ? new Distance(next, previous)
              : null;
        });
    if (processor.has(Feature.XNACK_SUPPORT)
        && bases.contains(Basis.XNACK)
        && (second.unit == Unit.SCALAR_MEMORY || second.unit == Unit.VECTOR_MEMORY)) {
      checkSoftClause();
    }
    return Optional.ofNullable(worst);
  }

  /** A run of memory instructions that is replayed must find its registers and memory unchanged. */
  private void checkSoftClause() {
    states = 0;
    lookback.walk(
        second,
        new Clause(second.reads, second.writes, false),
        (earlier, later) -> {
          if (earlier.unit != second.unit || missing > 0) {
            return null;
          }
          Clause clause =
              new Clause(
                  Issued.either(later.reads(), earlier.reads),
                  Issued.either(later.writes(), earlier.writes),
                  later.hasLoad() || !earlier.writes.isEmpty());
          if (clause.hasLoad()
              && second.countsWith(earlier)
              && (second.is(Trait.MAY_STORE) || clause.reads().intersects(clause.writes()))) {
            first = earlier;
            need(1, "a page fault may replay the loads above");
          }
          return clause;
        });
  }

  /** The second instruction needs this many wait states if the first writes one of {@code used}. */
  void afterWrite(BitSet used, int wanted, String reason) {
    need(Basis.REQUIRED, first.writes, used, wanted, reason);
  }

  /** It needs them if the two sets have a register in common. */
  void need(Basis basis, BitSet one, BitSet other, int wanted, String reason) {
    if (wanted - states > missing && one.intersects(other) && bases.contains(basis)) {
      keep(Issued.both(one, other).nextSetBit(0), wanted, reason);
    }
  }

  /** It needs them whatever its registers are. */
  void need(int wanted, String reason) {
    if (wanted - states > missing) {
      keep(-1, wanted, reason);
    }
  }

  private void keep(int register, int wanted, String reason) {
    missing = wanted - states;
    List<String> fix = new ArrayList<>();
    for (int left = missing; left > 0; left -= STATES_IN_NOP) {
      fix.add("s_nop " + (Math.min(left, STATES_IN_NOP) - 1));
    }
    worst = new Hazard(second.index, first.index, register, reason, List.copyOf(fix));
  }
}
