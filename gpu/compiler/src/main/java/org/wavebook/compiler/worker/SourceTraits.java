package org.wavebook.compiler.worker;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.api.DeviceHeap;
import org.wavebook.compiler.api.IrModule.SourceTrait;

/** Finds the {@link SourceTrait}s of the kernels of a front end's module. */
final class SourceTraits {
  /** A function or a constant: its own traits, and the functions and constants that it names. */
  private record Node(Set<SourceTrait> traits, Set<LLVMValueRef> named) {}

  private SourceTraits() {}

  static Map<String, Set<SourceTrait>> ofKernels(LLVMModuleRef module) {
    Map<LLVMValueRef, Node> nodes = new HashMap<>();
    Map<String, Set<SourceTrait>> kernels = new HashMap<>();
    for (LLVMValueRef kernel : Ir.functions(module).stream().filter(Ir::isKernel).toList()) {
      Set<SourceTrait> traits = EnumSet.noneOf(SourceTrait.class);
      if (Ir.parameters(kernel).stream().anyMatch(LocalParameters::isLocal)) {
        traits.add(SourceTrait.ARRAYS);
      }
      Set<LLVMValueRef> seen = new HashSet<>(Set.of(kernel));
      Deque<LLVMValueRef> open = new ArrayDeque<>(seen);
      while (!open.isEmpty() && traits.size() < SourceTrait.values().length) {
        Node node = nodes.computeIfAbsent(open.remove(), SourceTraits::read);
        traits.addAll(node.traits());
        node.named().stream().filter(seen::add).forEach(open::add);
      }
      kernels.put(Ir.name(kernel), traits);
    }
    return kernels;
  }

  private static Node read(LLVMValueRef value) {
    Node node = new Node(EnumSet.noneOf(SourceTrait.class), new HashSet<>());
    if (LLVM.LLVMIsAFunction(value) == null) {
      note(value, node);
    } else {
      Ir.instructions(value).forEach(instruction -> note(instruction, node));
      if (DefiniteAssignment.unsetVariables(value).findAny().isPresent()) {
        node.traits().add(SourceTrait.UNSET_VARIABLES);
      }
    }
    return node;
  }

  private static void note(LLVMValueRef value, Node node) {
    if (SourceArrays.hasBounds(value)
        || SourceArrays.isOwnLiteral(value)
        || SourceArrays.indexesVector(value)
        || SourceArrays.isSubscript(value)) {
      node.traits().add(SourceTrait.ARRAYS);
    }
    if (LLVM.LLVMIsAGlobalVariable(value) != null && DeviceHeap.isVariable(Ir.name(value))) {
      node.traits().addAll(EnumSet.allOf(SourceTrait.class));
    }
    if (isAboutAggregate(value)) {
      node.traits().add(SourceTrait.AGGREGATES);
    }
    for (LLVMValueRef operand : Ir.operands(value)) {
      // Numbers have no operands, and nor need functions.
      if (operand != null
          && LLVM.LLVMIsAConstant(operand) != null
          && (LLVM.LLVMIsAGlobalValue(operand) != null || LLVM.LLVMGetNumOperands(operand) > 0)) {
        node.named().add(operand);
      }
    }
  }

  private static boolean isAboutAggregate(LLVMValueRef value) {
    return switch (Ir.opcode(value)) {
      case LLVM.LLVMAlloca -> Ir.hasStruct(LLVM.LLVMGetAllocatedType(value));
      case LLVM.LLVMGetElementPtr -> Ir.hasStruct(LLVM.LLVMGetGEPSourceElementType(value));
      case LLVM.LLVMStore -> CopyBrackets.isAggregate(LLVM.LLVMGetOperand(value, 0));
      case LLVM.LLVMCall -> CopyBrackets.isTransfer(value);
      default ->
          LLVM.LLVMIsAGlobalVariable(value) != null
              && SourceArrays.space(value) == SourceArrays.LDS
              && Ir.hasStruct(LLVM.LLVMGlobalGetValueType(value));
    };
  }
}
