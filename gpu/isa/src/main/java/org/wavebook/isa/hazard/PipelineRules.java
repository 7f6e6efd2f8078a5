package org.wavebook.isa.hazard;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Operand.Sgpr;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.isa.instruction.Waits;
import org.wavebook.isa.instruction.Waits.Counter;
import org.wavebook.isa.number.NumberFormat;
import org.wavebook.isa.processor.Feature;
import org.wavebook.isa.processor.Processor;

/**
 * The hazards of RDNA, which checks most dependencies itself. Each method has the rule of LLVM's
 * GCNHazardRecognizer that has the same name. They end with certain instructions, not with time.
 */
final class PipelineRules {
  private record Since(int valus, int transcendentals) {}

  /** VALUs passed, and how many had been passed at the later write and at the write of EXEC. */
  private record Forwarding(int valus, int later, int exec, BitSet unwritten, boolean counts) {}

  /** Whether a branch has been passed, and whether a hazard would be wanted so far. */
  private record Branched(boolean passed, boolean counts) {}

  private final Lookback lookback;
  private final Processor processor;
  private final boolean newerLlvm;
  private final boolean cautious;
  private final Consumer<Hazard> sink;

  PipelineRules(
      Lookback lookback, Processor processor, Set<Hazard.Basis> bases, Consumer<Hazard> sink) {
    newerLlvm = bases.contains(Hazard.Basis.NEWER_LLVM);
    cautious = bases.contains(Hazard.Basis.PRECAUTION);
    this.lookback = lookback;
    this.processor = processor;
    this.sink = sink;
  }

  void check(Issued op) {
    boolean gfx11 = processor.has(Feature.GFX11_INSTS);
    when(processor.has(Feature.VMEM_TO_SCALAR_WRITE_HAZARD), op, this::vmemToScalarWrite);
    when(
        processor.has(Feature.VCMPX_PERMLANE_HAZARD) && op.is(Trait.PERMLANE),
        op,
        this::vcmpxPermlane);
    when(
        processor.has(Feature.SMEM_TO_VECTOR_WRITE_HAZARD) && op.valu, op, this::smemToVectorWrite);
    when(processor.has(Feature.VCMPX_EXEC_WAR_HAZARD) && op.valu, op, this::vcmpxExecWar);
    when(processor.has(Feature.LDS_BRANCH_VMEM_WAR_HAZARD), op, this::ldsBranchVmemWar);
    when(!gfx11 && op.opcode.isNamed("s_denorm_mode"), op, this::fpAtomicToDenormMode);
    boolean wave64 = gfx11 && !processor.has(Feature.GFX12_INSTS) && lookback.flow.waveSize == 64;
    when(wave64 && op.valu, op, this::valuPartialForwarding);
    when(processor.has(Feature.VALU_TRANS_USE_HAZARD) && op.valu, op, this::valuTransUse);
    when(op.unit == Unit.MATRIX, op, this::wmma);
    when(processor.has(Feature.OFFSET_3F_BUG) && op.is(Trait.BRANCH), op, this::offset3f);
    when(op.is(Trait.SENDS_MESSAGE) && gfx11, op, this::deallocVgprs);
    when(wave64 && (op.unit == Unit.SCALAR_ALU || (op.valu && newerLlvm)), op, this::valuMaskWrite);
  }

  private static void when(boolean applies, Issued op, Consumer<Issued> rule) {
    if (applies) {
      rule.accept(op);
    }
  }

  private void report(
      int index, Optional<Issued> cause, BitSet registers, String reason, String fix) {
    cause.ifPresent(
        op ->
            sink.accept(
                new Hazard(
                    index,
                    op.index,
                    Issued.both(Issued.either(op.reads, op.writes), registers).nextSetBit(0),
                    reason,
                    List.of(fix))));
  }

  private void vmemToScalarWrite(Issued op) {
    BitSet written = op.instruction.defs() > 0 ? op.operand(0) : new BitSet();
    if ((op.isSalu() || op.unit == Unit.SCALAR_MEMORY) && !written.isEmpty()) {
      report(
          op.index,
          lookback.find(
              op,
              e -> e.isVectorAccess() && e.reads.intersects(written),
              e ->
                  e.valu
                      || DepCounter.VM_VSRC.isDrainedBy(e)
                      || e.instruction.text().equals("s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)")),
          written,
          "is still being read by a memory instruction",
          DepCounter.VM_VSRC.drain());
    }
  }

  private void vcmpxPermlane(Issued op) {
    String source = Effects.name(op.operand(1).nextSetBit(0));
    report(
        op.index,
        lookback.find(
            op,
            e -> e.valu && e.writes.intersects(Issued.EXEC),
            e -> e.valu && !e.opcode.isNamed("v_nop")),
        Issued.EXEC,
        "comes from a vector comparison",
        "v_mov_b32 " + source + ", " + source);
  }

  private void smemToVectorWrite(Issued op) {
    BitSet written = Issued.both(op.writes, Issued.SCALARS);
    if (!written.isEmpty()) {
      report(
          op.index,
          lookback.find(
              op,
              e -> e.unit == Unit.SCALAR_MEMORY && e.reads.intersects(written),
              e -> e.isSalu() || drains(e, Counter.LGKM)),
          written,
          "is still being read by a scalar load",
          "s_mov_b32 null, 0");
    }
  }

  private void vcmpxExecWar(Issued op) {
    if (op.writes.intersects(Issued.EXEC)) {
      report(
          op.index,
          lookback.find(
              op,
              e -> !e.valu && e.reads.intersects(Issued.EXEC),
              e ->
                  (e.valu && !e.is(Trait.READS_LANE) && e.writes.intersects(Issued.SCALARS))
                      || DepCounter.SA_SDST.isDrainedBy(e)),
          Issued.EXEC,
          "is still being read",
          DepCounter.SA_SDST.drain());
    }
  }

  private void ldsBranchVmemWar(Issued op) {
    Optional<Unit> kind = accessKind(op);
    if (kind.isPresent()) {
      List<Issued> found = new ArrayList<>();
      lookback.walk(
          op,
          new Branched(false, op.suspect),
          (e, branch) -> {
            if (accessKind(e).isPresent()) {
              if (branch.passed()
                  && (branch.counts() || e.suspect)
                  && !accessKind(e).equals(kind)) {
                found.add(e);
              }
              return null;
            } else if (e.is(Trait.BRANCH)) {
              return new Branched(true, branch.counts() || e.suspect);
            }
            return drains(e, Counter.VS) ? null : branch;
          });
      report(
          op.index,
          found.stream().findFirst(),
          new BitSet(),
          "a branch lies between LDS and vector memory",
          "s_waitcnt_vscnt null, 0");
    }
  }

  /** LLVM 23 counts a flat access as one to vector memory, and a load into LDS as one to LDS. */
  private Optional<Unit> accessKind(Issued op) {
    if (!op.isVectorAccess() || (op.is(Trait.FLAT) && !newerLlvm)) {
      return Optional.empty();
    }
    return Optional.of(newerLlvm && op.instruction.loadsIntoLds() ? Unit.LDS : op.unit);
  }

  private void fpAtomicToDenormMode(Issued op) {
    lookback.walk(
        op,
        0,
        (e, states) -> {
          if (e.unit == Unit.VECTOR_MEMORY
              && op.countsWith(e)
              && e.is(Trait.ATOMIC)
              && (e.opcode.involves(NumberFormat.F32) || e.opcode.involves(NumberFormat.F64))) {
            report(
                op.index,
                Optional.of(e),
                new BitSet(),
                "a floating-point atomic still reads the mode",
                "s_nop " + (2 - states));
            return null;
          }
          int next = states + 1 + (e.is(Trait.NOP) ? e.immediate() : 0);
          return next >= 3 || e.valu || e.is(Trait.WAITS_FOR_COUNTER) ? null : next;
        });
  }

  /** Two sources were written on either side of a scalar write of EXEC, a few VALUs ago. */
  private void valuPartialForwarding(Issued op) {
    List<Issued> found = new ArrayList<>();
    BitSet vgprs = Issued.both(op.sources, Issued.VGPRS);
    lookback.walk(
        op,
        new Forwarding(0, -1, -1, vgprs, op.suspect),
        (e, at) -> {
          if (at.unwritten().isEmpty()
              || drainsVgprWrites(e)
              || at.valus() > (at.later() < 0 ? 4 : 8)) {
            return null;
          } else if (!e.valu) {
            boolean masks =
                e.unit == Unit.SCALAR_ALU
                    && e.writes.intersects(Issued.EXEC)
                    && at.later() >= 0
                    && at.exec() < 0;
            return masks
                ? new Forwarding(
                    at.valus(), at.later(), at.valus(), at.unwritten(), at.counts() || e.suspect)
                : at;
          }
          boolean writes = e.writes.intersects(at.unwritten());
          if (writes && at.exec() >= 0) {
            if (at.valus() - at.later() - 1 <= 2 && (at.counts() || e.suspect)) {
              found.add(e);
            }
            return null;
          }
          BitSet unwritten = (BitSet) at.unwritten().clone();
          for (int i = op.instruction.operands().size() - 1; i >= 0; i--) {
            if (op.operand(i).intersects(e.writes)) {
              unwritten.andNot(op.operand(i));
            }
          }
          return new Forwarding(
              at.valus() + 1,
              writes && at.later() < 0 ? at.valus() : at.later(),
              at.exec(),
              unwritten,
              at.counts() || (writes && e.suspect));
        });
    report(
        op.index,
        found.stream().findFirst(),
        vgprs,
        "was written under another EXEC than the other source",
        DepCounter.VA_VDST.drain());
  }

  private void valuTransUse(Issued op) {
    List<Issued> found = new ArrayList<>();
    BitSet vgprs =
        Issued.both(
            op.instruction.isDpp() ? Issued.either(op.sources, op.writes) : op.sources,
            Issued.VGPRS);
    lookback.walk(
        op,
        new Since(0, 0),
        (e, since) -> {
          boolean transcendental = e.unit == Unit.TRANSCENDENTAL;
          if (transcendental && op.countsWith(e) && e.writes.intersects(vgprs)) {
            found.add(e);
          }
          Since next =
              new Since(
                  since.valus() + (e.valu ? 1 : 0),
                  since.transcendentals() + (transcendental ? 1 : 0));
          return drainsVgprWrites(e) || next.valus() > 5 || next.transcendentals() > 1
              ? null
              : next;
        });
    report(
        op.index,
        found.stream().findFirst(),
        vgprs,
        "comes from a transcendental",
        DepCounter.VA_VDST.drain());
  }

  /** The assembler pads such a branch if it goes to a label, but not if it has a number. */
  private void offset3f(Issued op) {
    if (op.suspect && op.immediate() == 0x3f) {
      String reason = "this processor gets a branch by 63 words wrong. Branch to a label instead";
      sink.accept(new Hazard(op.index, -1, -1, reason, List.of()));
    }
  }

  /** This one is LLVM's requiresNopBeforeDeallocVGPRs. */
  private void deallocVgprs(Issued op) {
    if (op.instruction.text().contains("MSG_DEALLOC_VGPRS")) {
      report(
          op.index,
          lookback.find(op, e -> !e.is(Trait.NOP), _ -> true),
          new BitSet(),
          "the message that frees the VGPRs must follow a no-op",
          "s_nop 0");
    }
  }

  private void wmma(Issued op) {
    BitSet factors = Issued.either(op.operand(1), op.operand(2));
    factors.or(op.is(Trait.SPARSE) ? op.operand(3) : factors);
    Optional<Issued> cause =
        lookback.find(op, e -> e.unit == Unit.MATRIX && e.writes.intersects(factors), e -> e.valu);
    report(
        op.index,
        cause,
        cause.map(e -> Issued.both(e.writes, factors)).orElse(factors),
        "comes from a matrix instruction",
        "v_nop");
  }

  /**
   * The wait belongs after the write of a mask that a VALU has read, if it is read again. LLVM 20
   * knows only scalar writes, and takes a VALU's use of any other SGPR or of a literal to end the
   * hazard.
   */
  private void valuMaskWrite(Issued op) {
    BitSet written = op.writes.get(0, Sgpr.M0);
    DepCounter counter =
        !op.valu
            ? DepCounter.SA_SDST
            : written.intersects(Issued.VCC) ? DepCounter.VA_VCC : DepCounter.VA_SDST;
    if (!written.isEmpty() && lookback.flow.goesOn(op.index)) {
      List<Issued> found = new ArrayList<>();
      lookback.walk(
          op,
          written,
          (e, left) -> {
            if (e.readsMask()
                && (e.is(Trait.READS_VCC) ? Issued.VCC : e.lastOperand()).intersects(written)) {
              found.add(e);
              return null;
            }
            BitSet unwritten = (BitSet) left.clone();
            unwritten.andNot(e.writes);
            boolean ends =
                !newerLlvm
                    && (counter.isDrainedBy(e)
                        || !unwritten.equals(left)
                        || (e.valu && (e.sources.intersects(Issued.SCALARS) || hasLiteral(e))));
            return ends || unwritten.isEmpty() ? null : unwritten;
          });
      List<Issued> readers =
          found.isEmpty() ? List.of() : lookback.readersBeforeWait(op, written, counter, cautious);
      boolean counts = readers.stream().anyMatch(op::countsWith);
      report(
          op.index + 1,
          found.stream().filter(mask -> !readers.isEmpty() && (counts || mask.suspect)).findFirst(),
          written,
          "was a lane mask, and has just been overwritten",
          counter.drain());
    }
  }

  private static boolean hasLiteral(Issued op) {
    return op.instruction.operands().stream()
        .anyMatch(o -> o instanceof Operand.Bits bits && bits.literal());
  }

  private static boolean drainsVgprWrites(Issued op) {
    return op.isVectorAccess() || DepCounter.VA_VDST.isDrainedBy(op);
  }

  private boolean drains(Issued op, Counter counter) {
    return op.is(Trait.WAITS_FOR_COUNTER)
        && Waits.of(op.instruction, processor).limits().getOrDefault(counter, 1) == 0;
  }
}
