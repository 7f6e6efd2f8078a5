package org.wavebook.compiler.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.api.Content;
import org.wavebook.compiler.api.Source;

/** Reads IR text or bitcode as a module for the chosen target, whichever it was written for. */
final class IrFrontEnd {
  private static final int PRIVATE_ADDRESS_SPACE = 5;

  private IrFrontEnd() {}

  /** Returns the file that its lines refer to. */
  static MainFile read(Source source, Machine machine, BackEnd backEnd, FileDependencies files)
      throws IOException {
    // The layout must be known while the text is parsed. It shares line 1, so no line moves.
    String layout = "target datalayout = \"" + backEnd.dataLayout() + "\" ";
    backEnd.parse(
        source.content() instanceof Content.Bitcode(byte[] bitcode)
            ? bitcode
            : (layout + source.text()).getBytes(UTF_8),
        source.name());
    LLVMModuleRef module = backEnd.module();
    String triple = LLVM.LLVMGetTarget(module).getString();
    if (!triple.isEmpty() && !triple.startsWith("amdgcn")) {
      throw new CompileException(
          "This IR is for %s. Leave the triple out, or make it %s."
              .formatted(triple, machine.triple()));
    }
    LLVM.LLVMSetTarget(module, machine.triple());
    LLVM.LLVMSetDataLayout(module, backEnd.dataLayout());
    MainFile main = ownLines(source, module, files);
    if (main.text() == null) {
      LLVM.LLVMStripModuleDebugInfo(module);
    }
    for (LLVMValueRef function : Ir.functions(module)) {
      for (String attribute : List.of("target-cpu", "target-features")) {
        LLVM.LLVMRemoveStringAttributeAtIndex(
            function, LLVM.LLVMAttributeFunctionIndex, attribute, attribute.length());
      }
    }
    machine.mark(module);
    if (main.text() == null && source.content() instanceof Content.Text) {
      addLines(source, backEnd);
    }
    requirePrivateAllocas(module, new IrReader(main), source);
    Ir.verify(module, "The IR is not valid:");
    // From version 23 the denormal modes are in denormal_fpenv, and the strings are ignored.
    if (Llvm.major() >= 23 && source.text().contains("\"denormal-fp-math")) {
      backEnd.rereadAsBitcode();
    }
    return main;
  }

  /** The file that the module's own debug information names, if that is sound. */
  private static MainFile ownLines(Source source, LLVMModuleRef module, FileDependencies files)
      throws IOException {
    Optional<String> path =
        Ir.functions(module).stream()
            .filter(Ir::isKernel)
            .map(LLVM::LLVMGetSubprogram)
            .filter(Objects::nonNull)
            .map(IrReader::pathOf)
            .findFirst();
    return path.isPresent()
            && LLVM.LLVMGetModuleDebugMetadataVersion(module) == LLVM.LLVMDebugMetadataVersion()
            && Ir.problems(module).isEmpty()
        ? MainFile.named(path.get(), source, files)
        : MainFile.of(source);
  }

  /** Instruction selection crashes on any other, and the verifier of LLVM 20 lets it pass. */
  private static void requirePrivateAllocas(LLVMModuleRef module, IrReader reader, Source source) {
    for (LLVMValueRef function : Ir.functions(module)) {
      for (LLVMValueRef instruction : Ir.instructions(function)) {
        if (LLVM.LLVMIsAAllocaInst(instruction) != null
            && LLVM.LLVMGetPointerAddressSpace(LLVM.LLVMTypeOf(instruction))
                != PRIVATE_ADDRESS_SPACE) {
          throw new CompileException(
              "%s:%s: error: on AMDGPU an alloca is in private memory. Write \"alloca TYPE, addrspace(5)\", and use it as a \"ptr addrspace(5)\"."
                  .formatted(source.name(), reader.claim(instruction)));
        }
      }
    }
  }

  /**
   * The parser keeps no positions. Where each instruction has a line to itself, they can be counted
   * off.
   */
  private static void addLines(Source source, BackEnd backEnd) {
    LLVMModuleRef module = backEnd.module();
    List<Integer> lines = instructionLines(source.text());
    List<LLVMValueRef> functions = Ir.functions(module).stream().filter(Ir::isDefined).toList();
    if (lines.size() != functions.stream().mapToInt(f -> Ir.instructions(f).size()).sum()) {
      return;
    }
    Iterator<Integer> next = lines.iterator();
    try (LineInfoBuilder table = new LineInfoBuilder(module, source.name())) {
      for (LLVMValueRef function : functions) {
        var scope = table.describe(function);
        for (LLVMValueRef instruction : Ir.instructions(function)) {
          LLVM.LLVMInstructionSetDebugLoc(instruction, table.location(next.next(), scope));
        }
      }
    }
  }

  private static List<Integer> instructionLines(String text) {
    List<Integer> numbers = new ArrayList<>();
    boolean inBody = false;
    boolean inSwitch = false;
    int number = 0;
    for (String raw : text.lines().toList()) {
      String line = raw.replaceFirst(";.*", "").strip();
      number++;
      if (!inBody || line.equals("}")) {
        inBody = !inBody && line.endsWith("{");
      } else if (inSwitch) {
        inSwitch = !line.startsWith("]");
      } else if (!line.isEmpty() && !line.endsWith(":") && !line.startsWith("#dbg")) {
        numbers.add(number);
        inSwitch = line.endsWith("[");
      }
    }
    return numbers;
  }
}
