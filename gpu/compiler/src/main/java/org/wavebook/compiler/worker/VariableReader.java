package org.wavebook.compiler.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.Protocol;
import org.wavebook.compiler.api.Signature;
import org.wavebook.compiler.debug.DebugText;
import org.wavebook.compiler.debug.DebugValues;
import org.wavebook.compiler.debug.FrameSlots;
import org.wavebook.compiler.debug.MarkedModule;
import org.wavebook.compiler.debug.ReachingValues;
import org.wavebook.compiler.debug.VariableTable.Slot;
import org.wavebook.isa.flow.PcRelative;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.isa.source.FunctionVariables;
import org.wavebook.isa.source.FunctionVariables.Homes;

/**
 * Compiles a source again for its variables. Scopes and formulas come from a copy of the front
 * end's module that is only inlined and put into SSA form. Homes come from the real pipeline with
 * debug information, for each function whose code is then what the session ran.
 */
record VariableReader(Toolbox tools, Protocol.Variables request) {
  /** The variables of each function of the code object, by its symbol. */
  HashMap<String, FunctionVariables> read(Job job, FrontEnds.Output front, Stages stages)
      throws IOException {
    job.files()
        .digests()
        .forEach(
            (path, digest) -> {
              if (!digest.equals(request.files().get(path))) {
                throw new CompileException(path + " has changed since the kernel was compiled");
              }
            });
    job.backEnd().rewrite(module -> new DebugText(module, front.mainFile()::is).forOptimiser());
    Map<String, ReachingValues> functions = new HashMap<>();
    Map<String, SourcePoints> points = new HashMap<>();
    LLVMModuleRef copy = LLVM.LLVMCloneModule(job.backEnd().module());
    try {
      promote(job.backEnd(), copy);
      var text = new DebugText(Ir.take(LLVM.LLVMPrintModuleToString(copy)), front.mainFile()::is);
      for (LLVMValueRef function : Ir.functions(copy).stream().filter(this::wasRun).toList()) {
        var values = new ReachingValues(text, Ir.name(function));
        var formulas = new IrFormulas(function, job.machine(), isLaunched(function, front));
        functions.put(Ir.name(function), values);
        points.put(Ir.name(function), new SourcePoints(function, values, formulas, job.source()));
      }
    } finally {
      LLVM.LLVMDisposeModule(copy);
    }
    Map<String, Homes> homes =
        request.withHomes() && stages instanceof LibraryStages library
            ? homes(job, front, library, functions, points)
            : Map.of();
    HashMap<String, FunctionVariables> all = new HashMap<>();
    points.forEach(
        (symbol, own) ->
            all.put(symbol, new FunctionVariables(own.variables, own.points, homes.get(symbol))));
    return all;
  }

  private boolean wasRun(LLVMValueRef function) {
    String symbol = Ir.name(function);
    return Ir.isDefined(function)
        && request.ran().functions().stream().anyMatch(f -> f.symbol().equals(symbol));
  }

  /** An empty struct is a parameter of the source and not of the IR. */
  private static boolean isLaunched(LLVMValueRef function, FrontEnds.Output front) {
    for (Signature kernel : front.declarations().kernels()) {
      if (kernel.symbol().equals(Ir.name(function))) {
        return kernel.parameters().size() == LLVM.LLVMCountParams(function);
      }
    }
    return false;
  }

  /** Inlines whatever can be, so that any inlining of the optimiser's has its match, then SROA. */
  private void promote(BackEnd backEnd, LLVMModuleRef module) {
    int whole = LLVM.LLVMAttributeFunctionIndex;
    for (LLVMValueRef function : Ir.functions(module).stream().filter(Ir::isDefined).toList()) {
      for (String name : List.of("optnone", "noinline")) {
        LLVM.LLVMRemoveEnumAttributeAtIndex(function, whole, kind(name));
      }
      if (!Ir.isKernel(function)) {
        Ir.addAttribute(function, "alwaysinline");
      }
      LLVM.LLVMSetComdat(function, null);
      LLVM.LLVMSetVisibility(function, LLVM.LLVMDefaultVisibility);
      LLVM.LLVMSetLinkage(
          function, wasRun(function) ? LLVM.LLVMExternalLinkage : LLVM.LLVMInternalLinkage);
    }
    backEnd.run(module, "always-inline,function(sroa,instnamer)");
  }

  private static int kind(String attribute) {
    return LLVM.LLVMGetEnumAttributeKindForName(attribute, attribute.length());
  }

  private Map<String, Homes> homes(
      Job job,
      FrontEnds.Output front,
      LibraryStages stages,
      Map<String, ReachingValues> functions,
      Map<String, SourcePoints> points)
      throws IOException {
    stages.keepVariables();
    stages.optimise();
    // As in the build: this moves locations, on which the merging of instructions depends.
    new IrReader(front.mainFile()).read(job.backEnd().module());
    EffectsReader.exportStatics(job.backEnd().module());
    var text = new DebugText(stages.finalIr(), front.mainFile()::is);
    // Records of values can change the code, so those that a formula makes needless are left out.
    BiPredicate<String, Slot> lacksFormula =
        (symbol, slot) ->
            !Objects.requireNonNull(points.get(symbol)).variables.get(slot.index()).isConstant();
    Map<String, Homes> homes =
        homes(job, new MarkedModule(text, functions, lacksFormula), functions);
    if (homes.size() < functions.size()
        && functions.values().stream()
            .flatMap(values -> values.table().slots().stream())
            .anyMatch(Slot::isVolatile)) {
      homes(job, new MarkedModule(text, functions, (_, _) -> false), functions)
          .forEach(homes::putIfAbsent);
    }
    return homes;
  }

  private Map<String, Homes> homes(
      Job job, MarkedModule module, Map<String, ReachingValues> functions) throws IOException {
    Path input = Files.writeString(tools.scratch().resolve("marked.ll"), module.text());
    var comments =
        new DebugValues(
            module, new ClangStages(job, tools, input).commentedAssembly(DebugValues.LLVM_OPTIONS));
    Map<String, Homes> homes = new HashMap<>();
    for (String file : comments.labelled(Assembler::namesHalves)) {
      homes.putAll(
          homes(job, comments, new MachineCode(tools).draft(file, job.machine()), functions));
    }
    return homes;
  }

  /** Those of the functions that are the same in {@code again} as they ran. */
  private Map<String, Homes> homes(
      Job job, DebugValues comments, CodeObject again, Map<String, ReachingValues> functions)
      throws IOException {
    comments.locate(again.elf());
    FrameSlots frames = new FrameSlots(dump(again));
    Map<String, CodeObject.Function> twins =
        again.functions().stream()
            .collect(Collectors.toMap(CodeObject.Function::symbol, f -> f, (first, _) -> first));
    Map<String, Homes> homes = new HashMap<>();
    for (CodeObject.Function ran : request.ran().functions()) {
      CodeObject.Function twin = twins.get(ran.symbol());
      ReachingValues values = functions.get(ran.symbol());
      if (twin != null
          && values != null
          && !ran.instructions().isEmpty()
          && PcRelative.withoutDistances(twin.instructions())
              .equals(PcRelative.withoutDistances(ran.instructions()))) {
        homes.put(
            ran.symbol(),
            comments.homes(
                ran,
                twin.instructions().getFirst().address() - ran.instructions().getFirst().address(),
                job.machine().waveSize(),
                values,
                frames,
                !Flags.level(job.source().flags()).equals("O0")));
      }
    }
    return homes;
  }

  private String dump(CodeObject object) throws IOException {
    Path file = Files.write(tools.scratch().resolve("marked.hsaco"), object.bytes());
    Path dump = tools.scratch().resolve("marked.txt");
    Tool tool = tools.dwarfdump(List.of("--debug-info", "-o", dump.toString(), file.toString()));
    return tool.status() == 0 ? Files.readString(dump, ISO_8859_1) : "";
  }
}
