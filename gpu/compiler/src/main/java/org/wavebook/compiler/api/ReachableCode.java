package org.wavebook.compiler.api;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.wavebook.compiler.api.IrModule.Mark;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.object.CodeObject;

/**
 * A kernel's instructions and those that it may call, with what is known of where they came from.
 */
public final class ReachableCode {
  private static final Pattern RAW_WORDS = Pattern.compile("\\.(long|byte|word|quad|fill)\\b");

  private final Build.Amd build;
  private final ControlFlowGraph flow;
  private final List<Set<Mark>> marks = new ArrayList<>();

  /** The code of the kernel with this symbol. */
  public ReachableCode(Build.Amd build, String symbol) {
    this.build = build;
    Set<String> kernels =
        build.code().kernels().stream().map(KernelMetadata::symbol).collect(Collectors.toSet());
    List<CodeObject.Function> functions = new ArrayList<>();
    build.code().functions().stream()
        .filter(f -> f.symbol().equals(symbol))
        .forEach(functions::add);
    if (isMachineCode()
        || functions.stream()
            .flatMap(f -> f.instructions().stream())
            .anyMatch(i -> i.is(Trait.CALL))) {
      build.code().functions().stream()
          .filter(f -> !kernels.contains(f.symbol()))
          .forEach(functions::add);
    }
    flow = new ControlFlowGraph(functions, build.code().metadata(symbol).waveSize());
    functions.forEach(this::mark);
  }

  private void mark(CodeObject.Function function) {
    Map<List<Integer>, Set<IrModule.Marked>> byPlace = new HashMap<>();
    for (IrModule.Marked marked : build.ir().marks()) {
      if (marked.function().isEmpty() || marked.function().equals(function.symbol())) {
        byPlace
            .computeIfAbsent(List.of(marked.line(), marked.column()), _ -> new HashSet<>())
            .add(marked);
        if (marked.mark() == Mark.ATOMIC_LOAD || marked.mark() == Mark.ATOMIC_STORE) {
          // Merging two accesses drops their locations.
          byPlace.computeIfAbsent(List.of(0, 0), _ -> new HashSet<>()).add(marked);
        }
      }
    }
    for (Instruction instruction : function.instructions()) {
      marks.add(
          byPlace
              .getOrDefault(
                  List.of(instruction.location().line(), instruction.location().column()), Set.of())
              .stream()
              .filter(
                  marked ->
                      marked.mark() != Mark.INLINE_ASSEMBLY
                          || mayComeFrom(marked.assembly(), instruction))
              .map(IrModule.Marked::mark)
              .collect(Collectors.toSet()));
    }
  }

  /** All the code of a macro, or of a device header's function, has one location. */
  private static boolean mayComeFrom(String assembly, Instruction instruction) {
    return RAW_WORDS.matcher(assembly).find() || instruction.isNamedIn(assembly);
  }

  /** Whether any code of a build came as assembly. */
  public static boolean hasAssembly(Build.Amd build) {
    return build.origin() != Build.Origin.COMPILED
        || build.ir().marks().stream().anyMatch(m -> m.mark() == Mark.INLINE_ASSEMBLY);
  }

  /** Its graph, which starts with the kernel. */
  public ControlFlowGraph flow() {
    return flow;
  }

  /** Whether it has no IR. */
  public boolean isMachineCode() {
    return build.origin() != Build.Origin.COMPILED;
  }

  /** What the IR says of an instruction of the graph. */
  public Set<Mark> marks(int index) {
    return marks.get(index);
  }

  /** Whether an instruction came as assembly, inline or not. */
  public boolean isAssembly(int index) {
    return isMachineCode() || (index >= 0 && marks(index).contains(Mark.INLINE_ASSEMBLY));
  }
}
