package org.wavebook.compiler.worker;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.llvm.LLVM.LLVMAttributeRef;
import org.bytedeco.llvm.LLVM.LLVMBuilderRef;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.api.CopyMarker;
import org.wavebook.compiler.api.DeviceHeap;
import org.wavebook.compiler.api.UnsetVariable;

/**
 * Makes the machine code show what each store was in the source. A copy, of a struct, a vector or
 * raw bytes, is put between {@link CopyMarker}s. Every store is made volatile, so that none is
 * merged with another or moved across a marker. Local variables are left to the optimiser.
 */
final class CopyBrackets {
  /** Starts the name of a stand-in for {@code llvm.memcpy}, which no pass takes apart. */
  private static final String HIDDEN = "wavebook.hidden.";

  /** The kind of the metadata on the source's own arithmetic, unlike that which SROA makes. */
  private static final String COMPUTES = "wavebook.computes";

  /** The kind of that on a copy, with a value of the type that it reads. */
  private static final String SOURCE_TYPE = "wavebook.source.type";

  /** A local variable up to this size is copied out through another, and stays in registers. */
  private static final long MAX_STAGED = 256;

  private final LLVMModuleRef module;
  private final LLVMContextRef context;
  private final LLVMBuilderRef builder;
  private final StructLayouts layouts;
  private final int computes;
  private final int sourceType;
  private final Map<LLVMValueRef, LLVMValueRef> intrinsics = new HashMap<>();

  private CopyBrackets(LLVMModuleRef module, StructLayouts layouts) {
    this.layouts = layouts;
    this.module = module;
    context = LLVM.LLVMGetModuleContext(module);
    builder = LLVM.LLVMCreateBuilderInContext(context);
    computes = LLVM.LLVMGetMDKindIDInContext(context, COMPUTES, COMPUTES.length());
    sourceType = LLVM.LLVMGetMDKindIDInContext(context, SOURCE_TYPE, SOURCE_TYPE.length());
  }

  /** Takes a front end's module. */
  static void apply(BackEnd backEnd, StructLayouts layouts) {
    CopyBrackets brackets = new CopyBrackets(backEnd.module(), layouts);
    try {
      brackets.instructions().forEach(brackets::prepare);
      LLVMValueRef marker =
          Ir.addOpaqueVariable(
              backEnd.module(),
              LLVM.LLVMConstNull(brackets.bytes(CopyMarker.BYTES)),
              CopyMarker.SYMBOL);
      LLVM.LLVMSetAlignment(marker, CopyMarker.MEMBER);
      brackets.instructions().stream()
          .filter(instruction -> DeviceHeap.isAllocator(Ir.callee(instruction)))
          .forEach(allocation -> brackets.fillBlock(allocation, marker));
      backEnd.inlineAndPromote();
      brackets.instructions().forEach(instruction -> brackets.finish(instruction, marker));
      brackets.intrinsics.keySet().forEach(LLVM::LLVMDeleteFunction);
      backEnd.run("function(sroa,adce)");
    } finally {
      LLVM.LLVMDisposeBuilder(brackets.builder);
    }
  }

  static boolean isTransfer(LLVMValueRef instruction) {
    return LLVM.LLVMIsAMemCpyInst(instruction) != null
        || LLVM.LLVMIsAMemMoveInst(instruction) != null;
  }

  static boolean isAggregate(LLVMValueRef value) {
    LLVMTypeRef type = LLVM.LLVMTypeOf(value);
    return Ir.isStruct(type) || Ir.isArray(type) || Ir.isVector(type);
  }

  private List<LLVMValueRef> instructions() {
    return Ir.functions(module).stream().flatMap(f -> Ir.instructions(f).stream()).toList();
  }

  /** Where a copy goes is known only after inlining, and SROA must not split it before. */
  private void prepare(LLVMValueRef instruction) {
    if (isTransfer(instruction) && !isLocal(LLVM.LLVMGetOperand(instruction, 0))) {
      stage(instruction);
      LLVMValueRef intrinsic = LLVM.LLVMGetCalledValue(instruction);
      String name = HIDDEN + Ir.name(intrinsic);
      LLVMValueRef hidden = LLVM.LLVMGetNamedFunction(module, name);
      if (hidden == null) {
        hidden = LLVM.LLVMAddFunction(module, name, LLVM.LLVMGlobalGetValueType(intrinsic));
        intrinsics.put(hidden, intrinsic);
      }
      setCallee(instruction, hidden);
    } else if (isArithmetic(instruction)) {
      LLVM.LLVMSetMetadata(instruction, computes, node(LLVM.LLVMConstNull(bytes(0))));
    }
  }

  /** Stores garbage in a new block of the heap, as a copy that has a written byte elsewhere. */
  private void fillBlock(LLVMValueRef allocation, LLVMValueRef marker) {
    LLVMValueRef zero = LLVM.LLVMConstNull(LLVM.LLVMInt8TypeInContext(context));
    String symbol = new UnsetVariable(0, false, true, UnsetVariable.HEAP).symbol();
    LLVMValueRef filling =
        Objects.requireNonNullElseGet(
            LLVM.LLVMGetNamedGlobal(module, symbol),
            () -> Ir.addOpaqueVariable(module, zero, symbol));
    LLVMValueRef asked = LLVM.LLVMGetOperand(allocation, 0);
    LLVM.LLVMPositionBuilderBefore(builder, LLVM.LLVMGetNextInstruction(allocation));
    LLVMValueRef bytes =
        LLVM.LLVMBuildSelect(
            builder,
            LLVM.LLVMBuildIsNull(builder, allocation, ""),
            LLVM.LLVMConstNull(LLVM.LLVMTypeOf(asked)),
            asked,
            "");
    LLVMValueRef garbage = LLVM.LLVMBuildLoad2(builder, LLVM.LLVMTypeOf(zero), filling, "");
    LLVMValueRef fill = LLVM.LLVMBuildMemSet(builder, allocation, garbage, bytes, 1);
    makeVolatile(fill);
    bracket(fill, marker);
    LLVM.LLVMSetVolatile(LLVM.LLVMBuildStore(builder, zero, marker), 1);
  }

  private void makeVolatile(LLVMValueRef intrinsic) {
    LLVM.LLVMSetOperand(intrinsic, 3, LLVM.LLVMConstAllOnes(LLVM.LLVMInt1TypeInContext(context)));
  }

  /** Has a short copy read from a variable of its own. */
  private void stage(LLVMValueRef copy) {
    LLVMValueRef size = LLVM.LLVMGetOperand(copy, 2);
    if (!isShort(size)) {
      return;
    }
    LLVMValueRef stage = addVariable(copy, bytes(LLVM.LLVMConstIntGetZExtValue(size)));
    // The second pointer of a call is its parameter 2.
    LLVMAttributeRef given = LLVM.LLVMGetCallSiteEnumAttribute(copy, 2, Ir.attributeKind("align"));
    int alignment = given == null ? 1 : (int) LLVM.LLVMGetEnumAttributeValue(given);
    LLVM.LLVMSetAlignment(stage, alignment);
    LLVM.LLVMPositionBuilderBefore(builder, copy);
    LLVM.LLVMSetCurrentDebugLocation2(builder, LLVM.LLVMInstructionGetDebugLoc(copy));
    LLVMValueRef source = LLVM.LLVMGetOperand(copy, 1);
    // The stage is of bytes, so the type of what is copied shows only at its source.
    layouts
        .elementAt(source)
        .ifPresent(type -> LLVM.LLVMSetMetadata(copy, sourceType, node(LLVM.LLVMGetUndef(type))));
    LLVM.LLVMBuildMemCpy(builder, stage, alignment, source, alignment, size);
    LLVM.LLVMSetOperand(
        copy, 1, LLVM.LLVMBuildPointerCast(builder, stage, LLVM.LLVMTypeOf(source), ""));
  }

  /** Setting a bit field copies its neighbours. Clang names the word in which it has set one. */
  private static boolean isArithmetic(LLVMValueRef instruction) {
    return (LLVM.LLVMIsABinaryOperator(instruction) != null
            || (LLVM.LLVMIsACastInst(instruction) != null
                && Ir.opcode(instruction) != LLVM.LLVMBitCast
                && Ir.opcode(instruction) != LLVM.LLVMAddrSpaceCast))
        && Stream.concat(Stream.of(instruction), Ir.users(instruction).stream())
            .noneMatch(value -> Ir.name(value).startsWith("bf.set"));
  }

  private void finish(LLVMValueRef instruction, LLVMValueRef marker) {
    int opcode = Ir.opcode(instruction);
    LLVMValueRef intrinsic =
        opcode == LLVM.LLVMCall ? intrinsics.get(LLVM.LLVMGetCalledValue(instruction)) : null;
    if (intrinsic != null) {
      setCallee(instruction, intrinsic);
      if (!isLocal(LLVM.LLVMGetOperand(instruction, 0))) {
        finishTransfer(instruction, marker);
      }
    } else if (opcode == LLVM.LLVMStore && !isLocal(LLVM.LLVMGetOperand(instruction, 1))) {
      LLVM.LLVMSetVolatile(instruction, 1);
      if (isCopied(LLVM.LLVMGetOperand(instruction, 0))) {
        bracket(instruction, marker);
        showMembersOfValue(instruction, marker);
      }
    } else if ((opcode == LLVM.LLVMAtomicCmpXchg
            || (opcode == LLVM.LLVMAtomicRMW
                && LLVM.LLVMGetAtomicRMWBinOp(instruction) == LLVM.LLVMAtomicRMWBinOpXchg))
        && isCopied(Ir.operands(instruction).getLast())) {
      LLVM.LLVMSetVolatile(instruction, 1);
      bracket(instruction, marker);
    }
  }

  /** A struct on either side decides over the scalars that it is kept in. */
  private void finishTransfer(LLVMValueRef copy, LLVMValueRef marker) {
    makeVolatile(copy);
    LLVMValueRef source = LLVM.LLVMGetOperand(copy, 1);
    LLVMValueRef noted = LLVM.LLVMGetMetadata(copy, sourceType);
    Optional<LLVMTypeRef> element =
        Stream.of(
                layouts.elementAt(LLVM.LLVMGetOperand(copy, 0)),
                noted == null
                    ? layouts.elementAt(source)
                    : Optional.of(LLVM.LLVMTypeOf(LLVM.LLVMGetOperand(noted, 0))))
            .flatMap(Optional::stream)
            .max(Comparator.comparing(Ir::isStruct));
    LLVMValueRef size = LLVM.LLVMGetOperand(copy, 2);
    if (isShort(size)) {
      bracket(copy, marker);
      int bytes = (int) LLVM.LLVMConstIntGetZExtValue(size);
      element
          .filter(type -> bytes % layouts.sizeOf(type) == 0)
          .map(type -> LLVM.LLVMArrayType2(type, bytes / layouts.sizeOf(type)))
          .ifPresent(type -> showMembers(source, type, marker));
    } else if (element.filter(type -> !Ir.isStruct(type)).isEmpty()) {
      bracket(copy, marker);
    }
  }

  /** Setting an element of a vector stores the others back. */
  private void showMembersOfValue(LLVMValueRef store, LLVMValueRef marker) {
    LLVMValueRef value = LLVM.LLVMGetOperand(store, 0);
    LLVMValueRef address = LLVM.LLVMGetOperand(store, 1);
    if (Ir.isVector(LLVM.LLVMTypeOf(value))
        && Ir.users(address).stream().noneMatch(user -> Ir.users(user).contains(value))) {
      LLVMValueRef end = LLVM.LLVMGetNextInstruction(store);
      LLVMValueRef stage = addVariable(store, LLVM.LLVMTypeOf(value));
      LLVM.LLVMPositionBuilderBefore(builder, end);
      LLVM.LLVMBuildStore(builder, value, stage);
      showMembers(stage, LLVM.LLVMTypeOf(value), marker);
    }
  }

  /** The builder stands before the marker that ends a copy of a value at this address. */
  private void showMembers(LLVMValueRef address, LLVMTypeRef type, LLVMValueRef marker) {
    for (StructLayouts.Field field : layouts.requiredFields(type).toList()) {
      try (var offset =
          new PointerPointer<>(1)
              .put(0, LLVM.LLVMConstInt(LLVM.LLVMInt32TypeInContext(context), field.offset(), 0))) {
        LLVMValueRef member =
            LLVM.LLVMBuildLoad2(
                builder,
                LLVM.LLVMIntTypeInContext(
                    context,
                    Byte.SIZE * Math.min(Integer.highestOneBit(field.bytes()), Long.BYTES)),
                LLVM.LLVMBuildGEP2(
                    builder, LLVM.LLVMInt8TypeInContext(context), address, offset, 1, ""),
                "");
        LLVM.LLVMSetAlignment(member, 1);
        LLVM.LLVMSetVolatile(
            LLVM.LLVMBuildStore(builder, member, Ir.field(marker, CopyMarker.MEMBER)), 1);
      }
    }
  }

  private static boolean isShort(LLVMValueRef size) {
    return LLVM.LLVMIsAConstantInt(size) != null
        && LLVM.LLVMConstIntGetZExtValue(size) <= MAX_STAGED;
  }

  private LLVMValueRef addVariable(LLVMValueRef user, LLVMTypeRef type) {
    LLVM.LLVMPositionBuilderBefore(
        builder, LLVM.LLVMGetFirstInstruction(LLVM.LLVMGetEntryBasicBlock(Ir.functionOf(user))));
    return LLVM.LLVMBuildAlloca(builder, type, "");
  }

  private LLVMTypeRef bytes(long count) {
    return LLVM.LLVMArrayType2(LLVM.LLVMInt8TypeInContext(context), count);
  }

  private LLVMValueRef node(LLVMValueRef value) {
    try (var values = new PointerPointer<>(1).put(0, value)) {
      return LLVM.LLVMMDNodeInContext(context, values, 1);
    }
  }

  /** Library code also moves structs as integers. */
  private boolean isCopied(LLVMValueRef value) {
    return LLVM.LLVMIsAConstant(value) == null
        && (isAggregate(value)
            || (LLVM.LLVMGetTypeKind(LLVM.LLVMTypeOf(value)) == LLVM.LLVMIntegerTypeKind
                && !isComputed(value, new HashSet<>())));
  }

  private boolean isComputed(LLVMValueRef value, Set<LLVMValueRef> seen) {
    return switch (LLVM.LLVMGetInstructionOpcode(value)) {
      case 0 -> false;
      case LLVM.LLVMPHI, LLVM.LLVMSelect ->
          seen.add(value) && Ir.operands(value).stream().anyMatch(each -> isComputed(each, seen));
      default -> LLVM.LLVMGetMetadata(value, computes) != null;
    };
  }

  /** Leaves the builder before the second marker. */
  private void bracket(LLVMValueRef store, LLVMValueRef marker) {
    mark(store, store, Ir.field(marker, CopyMarker.BEGIN));
    mark(LLVM.LLVMGetNextInstruction(store), store, Ir.field(marker, CopyMarker.END));
    LLVM.LLVMPositionBuilderBefore(builder, LLVM.LLVMGetNextInstruction(store));
  }

  private void mark(LLVMValueRef before, LLVMValueRef store, LLVMValueRef address) {
    LLVM.LLVMPositionBuilderBefore(builder, before);
    LLVM.LLVMSetCurrentDebugLocation2(builder, LLVM.LLVMInstructionGetDebugLoc(store));
    LLVM.LLVMSetVolatile(
        LLVM.LLVMBuildLoad2(builder, LLVM.LLVMInt32TypeInContext(context), address, ""), 1);
  }

  private static boolean isLocal(LLVMValueRef pointer) {
    return new PointerOrigins(pointer)
        .objects.stream().allMatch(object -> LLVM.LLVMIsAAllocaInst(object) != null);
  }

  private static void setCallee(LLVMValueRef call, LLVMValueRef callee) {
    LLVM.LLVMSetOperand(call, LLVM.LLVMGetNumOperands(call) - 1, callee);
  }
}
