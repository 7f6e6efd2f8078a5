package org.wavebook.compiler.worker;

import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.llvm.LLVM.LLVMBuilderRef;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.api.PaddedLds;
import org.wavebook.compiler.api.UnsetVariable;

/**
 * Fills each local variable that may be read unset, where its life starts, from the device variable
 * of an {@link UnsetVariable}. The optimiser drops that again wherever it sees that the kernel
 * writes before it reads. Variables in LDS start as garbage anyway, and only show their padding.
 */
final class VariableFiller {
  private final LLVMModuleRef module;
  private final LLVMContextRef context;
  private final StructLayouts layouts;
  private final LLVMBuilderRef builder;

  private int variables;

  private VariableFiller(LLVMModuleRef module, StructLayouts layouts) {
    this.module = module;
    context = LLVM.LLVMGetModuleContext(module);
    this.layouts = layouts;
    builder = LLVM.LLVMCreateBuilderInContext(context);
  }

  /** Takes a front end's module. */
  static void apply(LLVMModuleRef module, StructLayouts layouts) {
    VariableFiller filler = new VariableFiller(module, layouts);
    Ir.functions(module).stream()
        .flatMap(DefiniteAssignment::unsetVariables)
        .toList()
        .forEach(filler::fill);
    Ir.variables(module).stream()
        .filter(variable -> SourceArrays.space(variable) == SourceArrays.LDS)
        .forEach(filler::showPadding);
    LLVM.LLVMDisposeBuilder(filler.builder);
  }

  private void fill(LLVMValueRef alloca) {
    LLVMTypeRef type = LLVM.LLVMGetAllocatedType(alloca);
    byte[] padding = layouts.padding(type);
    // A short variable is copied too, so that one load gives all of a scalar.
    boolean isCopied = hasAny(padding) || padding.length <= Long.BYTES;
    LLVMValueRef variable =
        addVariable(isCopied ? padding : new byte[1], describe(alloca, type).symbol());
    int alignment = LLVM.LLVMGetAlignment(alloca);
    LLVM.LLVMSetAlignment(variable, Math.max(alignment, Integer.BYTES));
    LLVMValueRef size = LLVM.LLVMConstInt(LLVM.LLVMInt64TypeInContext(context), padding.length, 0);
    List<LLVMValueRef> starts =
        Ir.users(alloca).stream()
            .filter(user -> Ir.callee(user).startsWith("llvm.lifetime.start"))
            .toList();
    for (LLVMValueRef start : starts.isEmpty() ? List.of(alloca) : starts) {
      LLVM.LLVMPositionBuilderBefore(builder, Ir.pastAllocas(LLVM.LLVMGetNextInstruction(start)));
      LLVM.LLVMSetCurrentDebugLocation2(builder, LLVM.LLVMInstructionGetDebugLoc(start));
      if (isCopied) {
        LLVM.LLVMBuildMemCpy(builder, alloca, alignment, variable, alignment, size);
      } else {
        LLVMValueRef garbage =
            LLVM.LLVMBuildLoad2(builder, LLVM.LLVMInt8TypeInContext(context), variable, "");
        LLVM.LLVMBuildMemSet(builder, alloca, garbage, size, alignment);
      }
    }
  }

  /** Only of an array: code reaches the members of one struct at constant addresses, by no name. */
  private void showPadding(LLVMValueRef inLds) {
    LLVMTypeRef type = LLVM.LLVMGlobalGetValueType(inLds);
    byte[] padding = layouts.elementAt(inLds).map(layouts::padding).orElse(new byte[0]);
    if (!Ir.isArray(type) || !hasAny(padding)) {
      return;
    }
    LLVMValueRef variable =
        addVariable(padding, new PaddedLds(variables++, layouts.sizeOf(type)).symbol());
    for (LLVMValueRef function :
        Ir.usingInstructions(inLds).map(Ir::functionOf).distinct().toList()) {
      LLVM.LLVMPositionBuilderBefore(builder, Ir.start(function));
      for (LLVMValueRef address : List.of(variable, inLds)) {
        LLVM.LLVMSetVolatile(
            LLVM.LLVMBuildLoad2(builder, LLVM.LLVMInt8TypeInContext(context), address, ""), 1);
      }
    }
  }

  private static boolean hasAny(byte[] padding) {
    return IntStream.range(0, padding.length).anyMatch(i -> padding[i] != 0);
  }

  private LLVMValueRef addVariable(byte[] value, String symbol) {
    try (BytePointer bytes = new BytePointer(value)) {
      return Ir.addOpaqueVariable(
          module, LLVM.LLVMConstStringInContext2(context, bytes, value.length, 1), symbol);
    }
  }

  private UnsetVariable describe(LLVMValueRef alloca, LLVMTypeRef type) {
    return new UnsetVariable(
        variables++,
        Ir.isArray(type),
        Ir.hasStruct(type) || Ir.isVector(type),
        // Clang's temporaries have names such as ref.tmp.
        Ir.name(alloca).matches("(.*\\W.*|retval|tmp|coerce)\\d*") ? "" : Ir.name(alloca));
  }
}
