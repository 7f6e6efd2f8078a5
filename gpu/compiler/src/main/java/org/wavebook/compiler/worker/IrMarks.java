package org.wavebook.compiler.worker;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.IrModule;
import org.wavebook.compiler.api.IrModule.Mark;

/** Notes where a function has instructions whose machine code hides what the checks need. */
final class IrMarks {
  private static final Set<Integer> REALS =
      Set.of(
          LLVM.LLVMHalfTypeKind,
          LLVM.LLVMFloatTypeKind,
          LLVM.LLVMDoubleTypeKind,
          LLVM.LLVMVectorTypeKind);

  private IrMarks() {}

  static void collect(LLVMValueRef function, Set<IrModule.Marked> marks) {
    for (LLVMValueRef instruction : Ir.instructions(function)) {
      Mark mark = markOf(instruction);
      if (mark != null) {
        marks.add(
            new IrModule.Marked(
                Ir.name(function),
                LLVM.LLVMGetDebugLocLine(instruction),
                LLVM.LLVMGetDebugLocColumn(instruction),
                mark,
                mark == Mark.INLINE_ASSEMBLY ? text(LLVM.LLVMGetCalledValue(instruction)) : ""));
      }
    }
  }

  /** The calls that give floats, which only a front end's module shows. */
  static Set<IrModule.Marked> mathsCalls(LLVMModuleRef module, IrReader reader) {
    List<LLVMValueRef> calls =
        Ir.functions(module).stream()
            .filter(
                function ->
                    REALS.contains(
                        LLVM.LLVMGetTypeKind(
                            LLVM.LLVMGetReturnType(LLVM.LLVMGlobalGetValueType(function)))))
            .filter(function -> !Ir.name(function).startsWith("llvm.fmuladd"))
            .flatMap(function -> Ir.users(function).stream())
            .filter(user -> LLVM.LLVMIsACallInst(user) != null && reader.keepsLocation(user))
            .toList();
    Set<IrModule.Marked> marks =
        calls.stream()
            .filter(IrMarks::isLibraryMaths)
            .map(call -> inAnyFunction(call, Mark.LIBRARY_MATHS))
            .collect(Collectors.toCollection(HashSet::new));
    // All of a macro has one place, and so may a condition and its branch.
    calls.stream()
        .map(Ir::functionOf)
        .distinct()
        .flatMap(function -> Ir.instructions(function).stream())
        .filter(IrMarks::decides)
        .forEach(other -> marks.remove(inAnyFunction(other, Mark.LIBRARY_MATHS)));
    calls.forEach(call -> marks.add(inAnyFunction(call, Mark.MATHS)));
    return marks;
  }

  private static boolean isLibraryMaths(LLVMValueRef call) {
    LLVMValueRef callee = LLVM.LLVMGetCalledValue(call);
    return (SourceArrays.callsLibrary(call) || Ir.callee(call).startsWith("llvm."))
        && Ir.parameters(callee).stream()
            .allMatch(p -> LLVM.LLVMGetTypeKind(LLVM.LLVMTypeOf(p)) != LLVM.LLVMPointerTypeKind);
  }

  /** Whether it branches on a value, or may use one as an address. */
  private static boolean decides(LLVMValueRef instruction) {
    return (LLVM.LLVMIsATerminatorInst(instruction) != null
            && LLVM.LLVMGetNumSuccessors(instruction) > 1)
        || LLVM.LLVMIsAGetElementPtrInst(instruction) != null
        || (LLVM.LLVMIsACallInst(instruction) != null && !isLibraryMaths(instruction));
  }

  /** Inlining leaves an instruction's location as it is. */
  private static IrModule.Marked inAnyFunction(LLVMValueRef instruction, Mark mark) {
    return new IrModule.Marked(
        "",
        LLVM.LLVMGetDebugLocLine(instruction),
        LLVM.LLVMGetDebugLocColumn(instruction),
        mark,
        "");
  }

  private static @Nullable Mark markOf(LLVMValueRef instruction) {
    if (LLVM.LLVMIsALoadInst(instruction) != null) {
      return isAtomic(instruction) ? Mark.ATOMIC_LOAD : null;
    } else if (LLVM.LLVMIsAStoreInst(instruction) != null) {
      return isAtomic(instruction)
          ? Mark.ATOMIC_STORE
          : LLVM.LLVMGetVolatile(instruction) != 0 ? Mark.VOLATILE_STORE : null;
    } else if (LLVM.LLVMIsAAtomicRMWInst(instruction) != null) {
      return Mark.ATOMIC_LOAD; // Where it becomes a loop of swaps, that starts with a load.
    } else if (LLVM.LLVMIsACallInst(instruction) == null) {
      return LLVM.LLVMGetInstructionOpcode(instruction) == LLVM.LLVMFDiv
              && LLVM.LLVMGetDebugLocLine(instruction) > 0
          ? Mark.MATHS
          : null;
    }
    LLVMValueRef callee = LLVM.LLVMGetCalledValue(instruction);
    if (LLVM.LLVMIsAInlineAsm(callee) != null) {
      return text(callee).isBlank() ? null : Mark.INLINE_ASSEMBLY;
    }
    return Ir.name(callee).startsWith("llvm.amdgcn.readlane") ? Mark.READ_LANE : null;
  }

  private static String text(LLVMValueRef assembly) {
    try (SizeTPointer length = new SizeTPointer(1)) {
      return Ir.text(LLVM.LLVMGetInlineAsmAsmString(assembly, length), length.get());
    }
  }

  private static boolean isAtomic(LLVMValueRef access) {
    return LLVM.LLVMGetOrdering(access) != LLVM.LLVMAtomicOrderingNotAtomic;
  }
}
