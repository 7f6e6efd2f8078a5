package org.wavebook.compiler.worker;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMDiagnosticHandler;
import org.bytedeco.llvm.LLVM.LLVMDiagnosticInfoRef;
import org.bytedeco.llvm.LLVM.LLVMErrorRef;
import org.bytedeco.llvm.LLVM.LLVMMemoryBufferRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMPassBuilderOptionsRef;
import org.bytedeco.llvm.LLVM.LLVMTargetMachineRef;
import org.bytedeco.llvm.LLVM.LLVMTargetRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.api.Flags;

/** One module on its way through LLVM's optimiser and code generator, in this process. */
final class BackEnd implements AutoCloseable {
  private static final Map<String, String> VECTORISERS =
      Map.of("-fno-vectorize", "-vectorize-loops", "-fno-slp-vectorize", "-vectorize-slp");

  private static final Map<String, List<String>> SIZE_ATTRIBUTES =
      Map.of("Os", List.of("optsize"), "Oz", List.of("optsize", "minsize"));

  private final LLVMContextRef context = LLVM.LLVMContextCreate();
  private final LLVMModuleRef module = new LLVMModuleRef();
  private final LLVMTargetMachineRef targetMachine;
  private final List<String> flags;
  private final String cpu;

  /**
   * LLVM's NVPTX code caches a module's launch bounds under its address until it emits that module.
   * Freeing the module before then would hand them to the next one at that address.
   */
  private boolean pinned;

  /** JavaCPP has few callback slots, so one handler serves every context. */
  private static final class Diagnostics extends LLVMDiagnosticHandler {
    static final Diagnostics HANDLER = new Diagnostics();

    private final List<String> messages = new ArrayList<>();
    private boolean failed;
    private @Nullable Consumer<String> remarks;

    @Override
    public void call(LLVMDiagnosticInfoRef info, Pointer unused) {
      int severity = LLVM.LLVMGetDiagInfoSeverity(info);
      if (severity == LLVM.LLVMDSError || severity == LLVM.LLVMDSWarning) {
        failed |= severity == LLVM.LLVMDSError;
        String kind = severity == LLVM.LLVMDSError ? "error: " : "warning: ";
        messages.add(kind + Ir.take(LLVM.LLVMGetDiagInfoDescription(info)).strip());
      } else if (severity == LLVM.LLVMDSRemark && remarks != null) {
        remarks.accept(Ir.take(LLVM.LLVMGetDiagInfoDescription(info)));
      }
    }
  }

  /** Hands LLVM's remarks to {@code listener} until this back end is closed. */
  void onRemark(Consumer<String> listener) {
    Diagnostics.HANDLER.remarks = listener;
  }

  BackEnd(Machine machine, List<String> flags) {
    this.flags = flags;
    cpu = machine.cpu();
    pinned = !machine.isAmd();
    Diagnostics.HANDLER.messages.clear();
    Diagnostics.HANDLER.failed = false;
    LLVM.LLVMContextSetDiagnosticHandler(context, Diagnostics.HANDLER, null);
    LLVMTargetRef target = new LLVMTargetRef();
    try (BytePointer triple = new BytePointer(machine.triple())) {
      if (LLVM.LLVMGetTargetFromTriple(triple, target, new BytePointer()) != 0) {
        throw new CompileException(
            "This toolchain was built without the target " + machine.triple() + ".");
      }
    }
    int level =
        switch (Flags.level(flags)) {
          case "O0" -> LLVM.LLVMCodeGenLevelNone;
          case "O1" -> LLVM.LLVMCodeGenLevelLess;
          case "O3" -> LLVM.LLVMCodeGenLevelAggressive;
          default -> LLVM.LLVMCodeGenLevelDefault;
        };
    targetMachine =
        LLVM.LLVMCreateTargetMachine(
            target,
            machine.triple(),
            machine.cpu(),
            machine.featureString(),
            level,
            LLVM.LLVMRelocPIC,
            LLVM.LLVMCodeModelDefault);
  }

  /** Makes the module of IR text or bitcode, which diagnostics call {@code name}. */
  void parse(byte[] ir, String name) {
    BytePointer error = new BytePointer();
    if (LLVM.LLVMParseIRInContext(context, buffer(ir, name), module, error) != 0) {
      throw DiagnosticParser.failure(Ir.take(error).stripTrailing());
    }
    check();
  }

  /** Edits the module as text. It is read back from bitcode, which orders uses as before. */
  void rewrite(UnaryOperator<String> edit) {
    String text = edit.apply(Ir.take(LLVM.LLVMPrintModuleToString(module)));
    LLVM.LLVMDisposeModule(module);
    parse(text.getBytes(StandardCharsets.UTF_8), "module");
    rereadAsBitcode();
  }

  /** Only LLVM's bitcode reader upgrades the function attributes of earlier versions. */
  void rereadAsBitcode() {
    byte[] bitcode = take(LLVM.LLVMWriteBitcodeToMemoryBuffer(module));
    LLVM.LLVMDisposeModule(module);
    parse(bitcode, "module");
  }

  /** Links in those functions and variables of the libraries that the module needs. */
  void link(List<Path> libraries) throws IOException {
    if (!libraries.isEmpty()) {
      LibraryLinker.link(module, libraries, cpu);
      check();
    }
  }

  /** Links in all of a module that is given as text or bitcode. */
  void linkText(byte[] ir) {
    LLVMModuleRef other = new LLVMModuleRef();
    BytePointer error = new BytePointer();
    if (LLVM.LLVMParseIRInContext(context, buffer(ir, "helper"), other, error) != 0) {
      throw new IllegalStateException(Ir.take(error));
    }
    LLVM.LLVMSetTarget(other, LLVM.LLVMGetTarget(module));
    LLVM.LLVMSetDataLayout(other, LLVM.LLVMGetDataLayoutStr(module));
    LLVM.LLVMLinkModules2(module, other);
    check();
  }

  static LLVMMemoryBufferRef buffer(byte[] bytes, String name) {
    try (BytePointer data = new BytePointer(bytes);
        BytePointer label = new BytePointer(name, StandardCharsets.UTF_8)) {
      return LLVM.LLVMCreateMemoryBufferWithMemoryRangeCopy(data, bytes.length, label);
    }
  }

  String dataLayout() {
    var layout = LLVM.LLVMCreateTargetDataLayout(targetMachine);
    String text = Ir.take(LLVM.LLVMCopyStringRepOfTargetData(layout));
    LLVM.LLVMDisposeTargetData(layout);
    return text;
  }

  LLVMModuleRef module() {
    return module;
  }

  /** Runs the pipeline that clang would. */
  void optimise() {
    if (flags.contains(Flags.NO_PASSES)) {
      return;
    }
    // A default pipeline overrides the pass builder's settings for the vectorisers, but not these.
    List<String> off = flags.stream().map(VECTORISERS::get).filter(Objects::nonNull).toList();
    off.forEach(option -> Llvm.setOptions(List.of(option + "=false")));
    try {
      run("default<" + pipelineLevel() + ">");
    } finally {
      off.forEach(option -> Llvm.setOptions(List.of(option + "=true")));
    }
  }

  /** From version 23, -Os and -Oz are the pipeline of -O2 on functions with an attribute. */
  private String pipelineLevel() {
    String level = Flags.level(flags);
    List<String> attributes = SIZE_ATTRIBUTES.get(level);
    if (attributes == null || Llvm.major() < 23) {
      return level;
    }
    Ir.functions(module).stream()
        .filter(function -> Ir.isDefined(function) && !Ir.hasAttribute(function, "optnone"))
        .forEach(function -> attributes.forEach(name -> Ir.addAttribute(function, name)));
    return "O2";
  }

  void run(String passes) {
    run(module, passes);
  }

  /**
   * Brings a variable and the code that uses it into one function, at any level: a function that
   * may be given a pointer is inlined, even a long or {@code noinline} one, and variables become
   * values.
   */
  void inlineAndPromote() {
    for (LLVMValueRef function : Ir.functions(module)) {
      LLVM.LLVMRemoveEnumAttributeAtIndex(
          function, LLVM.LLVMAttributeFunctionIndex, Ir.attributeKind("optnone"));
      if (Ir.isDefined(function)
          && !Ir.isKernel(function)
          && Ir.parameters(function).stream()
              .anyMatch(
                  p -> LLVM.LLVMGetTypeKind(LLVM.LLVMTypeOf(p)) == LLVM.LLVMPointerTypeKind)) {
        Ir.allowOptimising(function);
        // In LLVM's units of cost, of which an instruction has 5.
        LLVM.LLVMAddTargetDependentFunctionAttr(function, "function-inline-threshold", "10000");
      }
    }
    run("always-inline,function(sroa),cgscc(inline),function(sroa)");
  }

  /** Runs passes on any module of this context. */
  void run(LLVMModuleRef subject, String passes) {
    String level = Flags.level(flags);
    boolean high = !level.equals("O0") && !level.equals("O1");
    boolean unroll = high && !flags.contains("-fno-unroll-loops");
    LLVMPassBuilderOptionsRef options = LLVM.LLVMCreatePassBuilderOptions();
    LLVM.LLVMPassBuilderOptionsSetLoopUnrolling(options, unroll ? 1 : 0);
    LLVM.LLVMPassBuilderOptionsSetLoopInterleaving(options, unroll ? 1 : 0);
    LLVMErrorRef error = LLVM.LLVMRunPasses(subject, passes, targetMachine, options);
    LLVM.LLVMDisposePassBuilderOptions(options);
    if (error != null) {
      throw new IllegalStateException(LLVM.LLVMGetErrorMessage(error).getString());
    }
    check();
  }

  byte[] emitObject() {
    return emit(module, LLVM.LLVMObjectFile);
  }

  byte[] emitPtx() {
    byte[] ptx = emit(module, LLVM.LLVMAssemblyFile);
    pinned = false;
    return ptx;
  }

  /**
   * Generating code changes a module, so an object can follow only if this works on a copy. A copy
   * has its uses in another order, and may get other registers.
   */
  byte[] emitAssembly(boolean onCopy) {
    return emit(onCopy ? LLVM.LLVMCloneModule(module) : module, LLVM.LLVMAssemblyFile);
  }

  private byte[] emit(LLVMModuleRef from, int kind) {
    LLVMMemoryBufferRef buffer = new LLVMMemoryBufferRef();
    BytePointer error = new BytePointer();
    if (LLVM.LLVMTargetMachineEmitToMemoryBuffer(targetMachine, from, kind, error, buffer) != 0) {
      throw new CompileException(Ir.take(error));
    }
    byte[] bytes = take(buffer);
    check();
    return bytes;
  }

  /** Reads a buffer that LLVM allocated, and frees it. */
  static byte[] take(LLVMMemoryBufferRef buffer) {
    byte[] bytes = new byte[(int) LLVM.LLVMGetBufferSize(buffer)];
    LLVM.LLVMGetBufferStart(buffer).get(bytes);
    LLVM.LLVMDisposeMemoryBuffer(buffer);
    return bytes;
  }

  String warnings() {
    return String.join("\n", Diagnostics.HANDLER.messages.stream().distinct().limit(20).toList());
  }

  private void check() {
    if (Diagnostics.HANDLER.failed) {
      throw new CompileException(warnings());
    }
  }

  @Override
  public void close() {
    Diagnostics.HANDLER.remarks = null;
    LLVM.LLVMDisposeTargetMachine(targetMachine);
    if (!pinned) {
      LLVM.LLVMContextDispose(context);
    }
  }
}
