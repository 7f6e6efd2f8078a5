package org.wavebook.isa.hazard;

import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.wavebook.isa.flow.Dataflow;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;

/**
 * The hazard of gfx12 that LLVM's AMDGPUWaitSGPRHazards describes. Once a vector instruction has
 * read from a pair of SGPRs, an ALU instruction may read them again only after waiting for any
 * write to them.
 *
 * <p>A state has 128 bits for the writes that each counter covers, then as many for those of them
 * that count whoever reads them. Then come the pairs that suspects have read, and those that other
 * instructions have. A function starts with the pairs that may have been read before it, and must
 * wait before a call or a return for the writes that are read on the other side.
 */
final class SgprForwarding implements Dataflow.OnSets {
  private static final List<DepCounter> COUNTERS =
      List.of(DepCounter.SA_SDST, DepCounter.VA_VCC, DepCounter.VA_SDST);
  private static final int BITS = Effects.SCC;
  private static final int COUNTS = COUNTERS.size() * BITS;
  private static final int READ_BY_SUSPECT = 2 * COUNTS;
  private static final int READ_BY_OTHER = READ_BY_SUSPECT + BITS / 2;
  private static final int END = READ_BY_OTHER + BITS / 2;

  private final Lookback lookback;
  private final List<Issued> ops;
  private final boolean cautious;
  private final Consumer<Hazard> sink;
  private final Map<Integer, BitSet> readBeforeCallee = new HashMap<>();
  private final Map<Integer, BitSet> readInCallee = new HashMap<>();

  /**
   * With {@code cautious}, it ignores that memory instructions and scalar reads end some hazards,
   * as LLVM 20 does. Like every LLVM, it then also assumes the worst of callers and callees.
   */
  SgprForwarding(Lookback lookback, boolean cautious, Consumer<Hazard> sink) {
    this.lookback = lookback;
    ops = lookback.ops;
    this.cautious = cautious;
    this.sink = sink;
  }

  @Override
  public void transfer(BitSet state, int index, boolean solved) {
    Issued op = ops.get(index);
    if (lookback.paths.isCalled(index)) {
      state.or(readBeforeCallee.computeIfAbsent(index, this::readBefore));
    }
    COUNTERS.stream()
        .filter(counter -> counter.isDrainedBy(op))
        .forEach(counter -> drain(state, counter));
    if (!cautious && (op.unit == Unit.SCALAR_MEMORY || op.is(Trait.BUFFER) || op.is(Trait.IMAGE))) {
      state.clear(0, READ_BY_SUSPECT);
    } else if (endsRunOfDsNops(index)) {
      state.clear(READ_BY_SUSPECT, END);
    }
    if (!op.valu && op.unit != Unit.SCALAR_ALU && op.unit != Unit.BRANCH) {
      return;
    }
    Set<DepCounter> needed = EnumSet.noneOf(DepCounter.class);
    int culprit = -1;
    boolean leaves = op.is(Trait.CALL) || op.is(Trait.INDIRECT_BRANCH);
    for (int register : sgprs(leaves ? Issued.SCALARS : op.reads)) {
      if (!op.valu && !leaves && !cautious && wasRead(state, register)) {
        drain(state, counterOf(true, register));
      }
      for (DepCounter counter : COUNTERS) {
        int bit = bit(counter, register);
        if (state.get(bit)
            && readers(op, leaves, counter, register).stream()
                .anyMatch(reader -> reader.suspect || state.get(COUNTS + bit))) {
          needed.add(counter);
          culprit = register;
        }
      }
    }
    noteReads(op, state);
    if (solved && culprit >= 0) {
      sink.accept(
          new Hazard(
              index,
              writerAbove(index, culprit),
              culprit,
              leaves ? "was just written, and is read after the jump" : "was just written",
              List.of("s_wait_alu " + DepCounter.operand(needed))));
    }
    needed.forEach(counter -> drain(state, counter));
    if (op.is(Trait.CALL)) {
      afterCall(index, state);
    } else {
      noteWrites(op, state);
    }
  }

  /** Those that need the wait for a register: the instruction, or those that it jumps to. */
  private List<Issued> readers(Issued op, boolean leaves, DepCounter counter, int register) {
    if (!leaves) {
      return op.valu || counter == DepCounter.SA_SDST ? List.of(op) : List.of();
    } else if (cautious || (op.reads.get(register) && counter == DepCounter.SA_SDST)) {
      return List.of(op);
    }
    BitSet pending = new BitSet();
    pending.set(register);
    return lookback.readersBeforeWait(op, pending, counter, false);
  }

  private void afterCall(int call, BitSet state) {
    BitSet callees = lookback.paths.callees(call);
    if (cautious || callees.isEmpty()) {
      state.set(READ_BY_OTHER, END);
    }
    if (!callees.isEmpty()) {
      // Each write that is still read has been waited for.
      state.clear(0, READ_BY_SUSPECT);
    }
    callees.stream().forEach(f -> state.or(readInCallee.computeIfAbsent(f, this::readIn)));
  }

  private BitSet readIn(int callee) {
    BitSet read = new BitSet();
    lookback.paths.reach(callee, true).stream().forEach(i -> noteReads(ops.get(i), read));
    return read;
  }

  private BitSet readBefore(int callee) {
    BitSet read = new BitSet();
    read.set(READ_BY_OTHER, END, cautious);
    lookback.paths.backward(
        callee,
        true,
        (index, on) -> {
          noteReads(ops.get(index), read);
          return endsRunOfDsNops(index) ? null : on;
        });
    return read;
  }

  /** Four of them in a wave of 32, or eight, make the processor forget which pairs were read. */
  private boolean endsRunOfDsNops(int index) {
    int length = lookback.flow.waveSize / 8;
    return index + 1 >= length
        && ops.subList(index + 1 - length, index + 1).stream()
            .allMatch(op -> op.opcode.isNamed("ds_nop"));
  }

  private static void noteReads(Issued op, BitSet state) {
    if (op.valu) {
      for (int register : sgprs(op.reads)) {
        state.set((op.suspect ? READ_BY_SUSPECT : READ_BY_OTHER) + register / 2);
      }
    }
  }

  private void noteWrites(Issued op, BitSet state) {
    for (int register : sgprs(op.writes)) {
      if (wasRead(state, register)) {
        if (!cautious && Issued.VCC.get(register)) {
          int other = bit(counterOf(!op.valu, register), register);
          state.clear(other);
          state.clear(COUNTS + other);
        }
        int bit = bit(counterOf(op.valu, register), register);
        state.set(bit);
        if (op.suspect || state.get(READ_BY_SUSPECT + register / 2)) {
          state.set(COUNTS + bit);
        }
      }
    }
  }

  private static int[] sgprs(BitSet registers) {
    return registers.get(0, Sgpr.M0).stream().toArray();
  }

  private static boolean wasRead(BitSet state, int register) {
    return state.get(READ_BY_SUSPECT + register / 2) || state.get(READ_BY_OTHER + register / 2);
  }

  private int writerAbove(int index, int register) {
    int above = index - 1;
    while (above >= 0 && !ops.get(above).writes.get(register)) {
      above--;
    }
    return above;
  }

  private static DepCounter counterOf(boolean byValu, int register) {
    return !byValu
        ? DepCounter.SA_SDST
        : Issued.VCC.get(register) ? DepCounter.VA_VCC : DepCounter.VA_SDST;
  }

  private static int bit(DepCounter counter, int register) {
    return COUNTERS.indexOf(counter) * BITS + register;
  }

  private static void drain(BitSet state, DepCounter counter) {
    state.clear(bit(counter, 0), bit(counter, BITS));
    state.clear(COUNTS + bit(counter, 0), COUNTS + bit(counter, BITS));
  }
}
