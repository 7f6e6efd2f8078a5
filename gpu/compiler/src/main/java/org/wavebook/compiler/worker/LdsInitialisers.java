package org.wavebook.compiler.worker;

import java.util.List;
import org.bytedeco.llvm.LLVM.LLVMBuilderRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;

/**
 * Clang copies a local such as {@code Span s{tile, 64}} from a constant, though no variable can
 * start with an address in LDS. This puts a store of each scalar in the place of that copy.
 */
final class LdsInitialisers {
  private LdsInitialisers() {}

  /** Takes a front end's module. */
  static void expand(LLVMModuleRef module) {
    LLVMBuilderRef builder = LLVM.LLVMCreateBuilderInContext(LLVM.LLVMGetModuleContext(module));
    List<LLVMValueRef> constants =
        Ir.variables(module).stream()
            .filter(variable -> SourceArrays.space(variable) == SourceArrays.LDS)
            .flatMap(variable -> ArrayAliases.holdersOfUsers(variable).stream())
            .filter(holder -> Ir.name(holder).startsWith("__const."))
            .distinct()
            .toList();
    for (LLVMValueRef constant : constants) {
      List<LLVMValueRef> copies = Ir.usingInstructions(constant).toList();
      if (copies.stream().allMatch(CopyBrackets::isTransfer)) {
        for (LLVMValueRef copy : copies) {
          LLVM.LLVMPositionBuilderBefore(builder, copy);
          store(builder, LLVM.LLVMGetInitializer(constant), LLVM.LLVMGetOperand(copy, 0));
          LLVM.LLVMInstructionEraseFromParent(copy);
        }
        LLVM.LLVMReplaceAllUsesWith(constant, LLVM.LLVMGetPoison(LLVM.LLVMTypeOf(constant)));
        LLVM.LLVMDeleteGlobal(constant);
      }
    }
    LLVM.LLVMDisposeBuilder(builder);
  }

  private static void store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address) {
    LLVMTypeRef type = LLVM.LLVMTypeOf(value);
    if (!Ir.isStruct(type) && !Ir.isArray(type)) {
      LLVM.LLVMSetAlignment(LLVM.LLVMBuildStore(builder, value, address), 1);
      return;
    }
    long count = Ir.isArray(type) ? LLVM.LLVMGetArrayLength2(type) : Ir.members(type).size();
    for (int i = 0; i < count; i++) {
      store(
          builder,
          LLVM.LLVMGetAggregateElement(value, i),
          LLVM.LLVMBuildStructGEP2(builder, type, address, i, ""));
    }
  }
}
