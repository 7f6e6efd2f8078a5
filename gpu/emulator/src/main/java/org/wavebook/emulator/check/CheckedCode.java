package org.wavebook.emulator.check;

import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.AssemblyHazards;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.IrModule.Mark;
import org.wavebook.compiler.api.ReachableCode;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.SteppedCode;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.flow.Awaited;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.flow.UnwrittenReads;
import org.wavebook.isa.instruction.CachePolicy;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.instruction.Unit;
import org.wavebook.isa.processor.Processor;
import org.wavebook.runtime.Finding;

/**
 * What the checks know of a kernel's code before it runs. It is worked out once for each kernel.
 */
public final class CheckedCode {
  private static final Map<SteppedCode, Map<String, CheckedCode>> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  final ReachableCode reachable;
  final KernelMetadata metadata;
  final Processor processor;

  /** The facts of each loaded instruction that has run, by its index. */
  private final @Nullable InstructionFacts[] facts;

  private final Map<Long, Integer> byAddress = new HashMap<>();
  private final AssemblyHazards hazardPass;
  private final Idioms idioms;
  private final StoreSources sources;

  /** Whether it has a coherent load of global memory, and whether a volatile store there. */
  private boolean loadsCoherently;

  private boolean storesVolatile;

  /** Whether any of it came as assembly. */
  boolean hasAssembly;

  /** Whether some path may use a register before its load has been waited for. */
  final boolean mayLackWaits;

  /** Whether a wave can learn through LDS, or through global memory, what another has done. */
  boolean acquiresInLds;

  boolean acquiresInGlobal;

  /** Whether it has more than relaxed atomics, which order nothing between blocks. */
  boolean ordersBlocks;

  /** Whether a plain store may be the release of a flag. */
  boolean hasPlainFlags;

  boolean loadsIntoLds;

  /** Whether some arithmetic must be seen even while no register is in doubt. */
  boolean hasNotableArithmetic;

  /** The registers that its instructions name. */
  final BitSet registers = new BitSet();

  private @Nullable List<AssemblyHazards.Complaint> hazards;
  private final Map<BitSet, BitSet> readUnwritten = new ConcurrentHashMap<>();
  private @Nullable Map<Instruction, String> missingWaits;
  private int precautions = -1;

  /** The code of a kernel of a loaded build. */
  public static CheckedCode of(Executable.Entry entry) {
    SteppedCode code = entry.engine().stepper();
    return KNOWN
        .computeIfAbsent(code, _ -> new ConcurrentHashMap<>())
        .computeIfAbsent(
            entry.metadata().symbol(),
            symbol -> new CheckedCode(code.steps().size(), entry.build(), symbol));
  }

  private CheckedCode(int steps, Build.Amd build, String symbol) {
    reachable = new ReachableCode(build, symbol);
    hazardPass = new AssemblyHazards(build, symbol, reachable);
    metadata = build.code().metadata(symbol);
    processor = build.code().target().subtarget();
    facts = new InstructionFacts[steps];
    ControlFlowGraph flow = reachable.flow();
    idioms = new Idioms(flow);
    sources = new StoreSources(reachable);
    boolean loadsInAssembly = false;
    boolean hidden = false;
    for (int i = 0; i < flow.code.size(); i++) {
      Instruction instruction = flow.code.get(i);
      byAddress.put(instruction.address(), i);
      hasAssembly |= reachable.isAssembly(i);
      flow.effects.get(i).reads().forEach(registers::set);
      flow.effects.get(i).writes().forEach(registers::set);
      hidden |=
          flow.isCall(i) || instruction.is(Trait.INDIRECT_BRANCH) || instruction.is(Trait.INDEXED);
      hasNotableArithmetic |=
          (instruction.is(Trait.SELECTS_LANE) && reachable.marks(i).contains(Mark.READ_LANE))
              || (reachable.isAssembly(i) && flow.writesExec(i));
      if (instruction.opcode().unit().isMemory()) {
        loadsInAssembly |= reachable.isAssembly(i) && instruction.defs() > 0;
        noteSynchronisation(factsAt(i));
      }
    }
    mayLackWaits = loadsInAssembly && (hidden || Awaited.lacksWaitForRegister(flow, processor));
  }

  private void noteSynchronisation(InstructionFacts access) {
    Instruction instruction = access.step.instruction();
    boolean lds = access.step.unit() == Unit.LDS;
    acquiresInLds |= access.acquiresIn(true) && (lds || instruction.is(Trait.FLAT));
    acquiresInGlobal |= access.acquiresIn(false) && !lds;
    ordersBlocks |=
        !lds
            && ((access.invalidates & CachePolicy.FAR) != 0
                || access.writesBack
                || (!access.atomic && access.globalScope == CachePolicy.Scope.DEVICE));
    hasPlainFlags |=
        access.polls
            || (access.isAssembly && (access.acquiresIn(lds) && (access.swaps || !access.atomic)));
    loadsIntoLds |= instruction.loadsIntoLds();
    loadsCoherently |= !lds && access.isCoherentLoad();
    storesVolatile |= !lds && access.isVolatileStore;
  }

  /** Whether a wave may load an address and then store there, as a volatile update does. */
  boolean mayUpdateVolatile() {
    return loadsCoherently && storesVolatile;
  }

  /** The addresses of the loads from which a store of the compiler's is computed. */
  Set<Long> sourcesOf(InstructionFacts store) {
    Integer index = byAddress.get(store.step.instruction().address());
    return index == null || store.isAssembly ? Set.of() : sources.of(index);
  }

  /** Whether a plain launch must be watched for missing waits. */
  public boolean mayLackWaits() {
    return mayLackWaits;
  }

  int size() {
    return facts.length;
  }

  /** Threads may each make the facts of an instruction; they are equal and immutable. */
  InstructionFacts facts(LoadedInstruction step) {
    InstructionFacts known = facts[step.index()];
    if (known == null) {
      known = factsOf(step);
      facts[step.index()] = known;
    }
    return known;
  }

  /** The facts of an instruction that has run. */
  InstructionFacts facts(int index) {
    return Objects.requireNonNull(facts[index]);
  }

  private InstructionFacts factsOf(LoadedInstruction step) {
    int index = byAddress.getOrDefault(step.instruction().address(), -1);
    return new InstructionFacts(
        step,
        processor,
        index < 0 ? Set.<Mark>of() : reachable.marks(index),
        reachable.isAssembly(index),
        idioms.of(index));
  }

  /** Which of these registers may be read unwritten, in a wave that has all its lanes. */
  BitSet readUnwritten(BitSet atStart) {
    return readUnwritten.computeIfAbsent(
        atStart, _ -> UnwrittenReads.of(reachable.flow(), atStart));
  }

  /** Adds what is wrong in the code whichever paths a launch takes, unless it has been found. */
  synchronized void addStaticFindings(Findings findings) {
    hazards().forEach(h -> findings.add(Finding.Kind.HAZARD, h.instruction(), 0, h::message));
    if (missingWaits == null) {
      missingWaits =
          mayLackWaits
              ? WaitCheck.inStraightCode(reachable.flow(), processor, this::factsAt)
              : Map.of();
    }
    missingWaits.forEach(
        (use, message) ->
            findings.add(Finding.Kind.MISSING_WAIT, use, Long.MAX_VALUE, () -> message));
  }

  /** The facts of an instruction of the graph, which need not have run. */
  private InstructionFacts factsAt(int index) {
    Instruction instruction = reachable.flow().code.get(index);
    return factsOf(
        new LoadedInstruction(
            0, instruction, instruction.opcode().unit(), reachable.flow().effects.get(index)));
  }

  private List<AssemblyHazards.Complaint> hazards() {
    if (hazards == null) {
      hazards = hazardPass.findings();
    }
    return hazards;
  }

  /** How many more hazards there are under the rules that give no finding. */
  synchronized int precautions() {
    if (precautions < 0) {
      precautions = Math.max(hazardPass.places() - hazards().size(), 0);
    }
    return precautions;
  }
}
