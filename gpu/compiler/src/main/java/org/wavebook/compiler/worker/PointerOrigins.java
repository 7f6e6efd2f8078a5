package org.wavebook.compiler.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.llvm.LLVM.LLVMBuilderRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;

/** The objects that a pointer may be derived from, through indexing, casts, phis and selects. */
final class PointerOrigins {
  /** The pointer, its objects and the values between them. */
  final List<LLVMValueRef> steps = new ArrayList<>();

  final List<LLVMValueRef> objects = new ArrayList<>();

  PointerOrigins(LLVMValueRef pointer) {
    steps.add(pointer);
    Set<LLVMValueRef> seen = new HashSet<>(steps);
    for (int i = 0; i < steps.size(); i++) {
      LLVMValueRef value = steps.get(i);
      List<LLVMValueRef> sources = sources(value);
      if (sources.isEmpty()) {
        objects.add(value);
      }
      sources.stream().filter(seen::add).forEach(steps::add);
    }
  }

  /** Adds code that tells whether the pointer is derived from this one of its objects. */
  LLVMValueRef isFrom(LLVMValueRef object, LLVMBuilderRef builder) {
    return isFrom(steps.getFirst(), object, builder, new HashMap<>());
  }

  /** Each phi and select of pointers gets a twin of conditions. */
  private static LLVMValueRef isFrom(
      LLVMValueRef value,
      LLVMValueRef object,
      LLVMBuilderRef builder,
      Map<LLVMValueRef, LLVMValueRef> twins) {
    LLVMTypeRef i1 = LLVM.LLVMInt1TypeInContext(LLVM.LLVMGetTypeContext(LLVM.LLVMTypeOf(value)));
    List<LLVMValueRef> sources = sources(value);
    LLVMValueRef known = twins.get(value);
    if (known != null) {
      return known;
    } else if (sources.isEmpty()) {
      return LLVM.LLVMConstInt(i1, value.equals(object) ? 1 : 0, 0);
    } else if (LLVM.LLVMIsAPHINode(value) != null) {
      LLVM.LLVMPositionBuilderBefore(builder, value);
      LLVMValueRef phi = LLVM.LLVMBuildPhi(builder, i1, "");
      twins.put(value, phi);
      for (int i = 0; i < sources.size(); i++) {
        LLVMValueRef incoming = isFrom(sources.get(i), object, builder, twins);
        try (var values = new PointerPointer<>(1).put(0, incoming);
            var blocks = new PointerPointer<>(1).put(0, LLVM.LLVMGetIncomingBlock(value, i))) {
          LLVM.LLVMAddIncoming(phi, values, blocks, 1);
        }
      }
      return phi;
    } else if (LLVM.LLVMIsASelectInst(value) == null) {
      return isFrom(sources.getFirst(), object, builder, twins);
    }
    LLVMValueRef first = isFrom(sources.getFirst(), object, builder, twins);
    LLVMValueRef second = isFrom(sources.getLast(), object, builder, twins);
    LLVM.LLVMPositionBuilderBefore(builder, value);
    // A loop's phi may have led back to this select.
    return twins.computeIfAbsent(
        value,
        _ -> LLVM.LLVMBuildSelect(builder, LLVM.LLVMGetOperand(value, 0), first, second, ""));
  }

  /** What a value is derived or chosen from; nothing for an object. */
  private static List<LLVMValueRef> sources(LLVMValueRef value) {
    if (Ir.opcode(value) == LLVM.LLVMGetElementPtr || Ir.opcode(value) == LLVM.LLVMAddrSpaceCast) {
      return List.of(LLVM.LLVMGetOperand(value, 0));
    }
    boolean selects = LLVM.LLVMIsASelectInst(value) != null;
    return (selects || LLVM.LLVMIsAPHINode(value) != null)
            && LLVM.LLVMGetTypeKind(LLVM.LLVMTypeOf(value)) == LLVM.LLVMPointerTypeKind
        ? IntStream.range(selects ? 1 : 0, LLVM.LLVMGetNumOperands(value))
            .mapToObj(operand -> LLVM.LLVMGetOperand(value, operand))
            .toList()
        : List.of();
  }
}
