package org.wavebook.compiler.worker;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.llvm.LLVM.LLVMBuilderRef;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTargetDataRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.api.EscapingArray;

/** Has the code reach each {@link EscapingArray} only at its alias. */
final class ArrayAliases {
  /** A mask below this leaves no address of a pointer, only its alignment. */
  private static final long PAGE = 4096;

  private static final Pattern ONLY_INSPECTS =
      Pattern.compile(
          "llvm\\.(lifetime|invariant|assume|objectsize|prefetch|amdgcn\\.is\\.(shared|private))");

  private final LLVMModuleRef module;
  private final LLVMContextRef context;
  private final LLVMTargetDataRef layout;
  private final LLVMBuilderRef builder;
  private final LLVMTypeRef i64;
  private int arrays;

  ArrayAliases(LLVMModuleRef module, LLVMBuilderRef builder) {
    this.module = module;
    this.builder = builder;
    context = LLVM.LLVMGetModuleContext(module);
    layout = LLVM.LLVMGetModuleDataLayout(module);
    i64 = LLVM.LLVMInt64TypeInContext(context);
  }

  /** Whether {@link PointerOrigins} cannot trace every pointer that is made from an array. */
  static boolean escapes(LLVMValueRef array) {
    LLVMTypeRef type = SourceArrays.typeOf(array);
    // A library takes the address of a scalar only for a result, as sincos does.
    boolean isScalar = type != null && !SourceArrays.hasArray(type);
    List<LLVMValueRef> pointers = new ArrayList<>(List.of(array));
    Set<LLVMValueRef> seen = new HashSet<>(pointers);
    for (int i = 0; i < pointers.size(); i++) {
      for (LLVMValueRef user : Ir.users(pointers.get(i))) {
        switch (Ir.opcode(user)) {
          case LLVM.LLVMGetElementPtr, LLVM.LLVMAddrSpaceCast, LLVM.LLVMPHI, LLVM.LLVMSelect -> {
            if (seen.add(user)) {
              pointers.add(user);
            }
          }
          default -> {
            if (handsOn(user, pointers.get(i)) && !(isScalar && SourceArrays.callsLibrary(user))) {
              return true;
            }
          }
        }
      }
    }
    return false;
  }

  private static boolean handsOn(LLVMValueRef user, LLVMValueRef pointer) {
    return switch (Ir.opcode(user)) {
      case LLVM.LLVMLoad, LLVM.LLVMICmp -> false;
      case LLVM.LLVMStore -> LLVM.LLVMGetOperand(user, 0).equals(pointer);
      case LLVM.LLVMAtomicRMW, LLVM.LLVMAtomicCmpXchg -> Ir.operands(user).lastIndexOf(pointer) > 0;
      case LLVM.LLVMCall ->
          LLVM.LLVMIsAMemIntrinsic(user) == null
              && !ONLY_INSPECTS.matcher(Ir.callee(user)).lookingAt();
      case LLVM.LLVMPtrToInt -> Ir.users(user).stream().anyMatch(ArrayAliases::keepsAddress);
      default -> LLVM.LLVMIsAConstant(user) == null || !holders(user).isEmpty();
    };
  }

  /** Whether an operation on an address may give one again. */
  private static boolean keepsAddress(LLVMValueRef operation) {
    return switch (Ir.opcode(operation)) {
      case LLVM.LLVMICmp, LLVM.LLVMURem, LLVM.LLVMSRem -> false;
      case LLVM.LLVMSub -> Ir.opcode(LLVM.LLVMGetOperand(operation, 1)) != LLVM.LLVMPtrToInt;
      case LLVM.LLVMAnd -> {
        LLVMValueRef mask = LLVM.LLVMIsAConstantInt(LLVM.LLVMGetOperand(operation, 1));
        yield mask == null || Long.compareUnsigned(LLVM.LLVMConstIntGetZExtValue(mask), PAGE) >= 0;
      }
      default -> true;
    };
  }

  /** The user's variables that are this constant, or whose first values have it. */
  private static List<LLVMValueRef> holders(LLVMValueRef constant) {
    if (LLVM.LLVMIsAGlobalVariable(constant) != null) {
      return Ir.name(constant).startsWith("llvm.") ? List.of() : List.of(constant);
    }
    return holdersOfUsers(constant);
  }

  /** The user's variables whose first values have an address in this one. */
  static List<LLVMValueRef> holdersOfUsers(LLVMValueRef value) {
    return Ir.users(value).stream()
        .filter(user -> LLVM.LLVMIsAConstant(user) != null)
        .flatMap(user -> holders(user).stream())
        .toList();
  }

  void apply(Set<LLVMValueRef> escaping) {
    escaping.forEach(this::alias);
  }

  private void alias(LLVMValueRef array) {
    String symbol = new EscapingArray(arrays++, SourceArrays.describe(array, layout)).symbol();
    List<LLVMValueRef> holders = holdersOfUsers(array);
    // The emulator moves the pointers in these, so the optimiser must not read them.
    for (LLVMValueRef holder : holders) {
      LLVM.LLVMSetGlobalConstant(holder, 0);
      LLVM.LLVMSetExternallyInitialized(holder, 1);
    }
    LLVMValueRef object = holders.isEmpty() ? array : padded(array);
    Map<LLVMValueRef, List<LLVMValueRef>> users =
        Ir.usingInstructions(object)
            .distinct()
            .filter(user -> !Ir.callee(user).startsWith("llvm.lifetime"))
            .collect(Collectors.groupingBy(Ir::functionOf));
    LLVMValueRef zero = LLVM.LLVMConstNull(i64);
    LLVMValueRef variable =
        Ir.addOpaqueVariable(module, struct(zero, zero, holders.isEmpty() ? zero : object), symbol);
    users.forEach(
        (function, instructions) -> {
          LLVM.LLVMPositionBuilderBefore(
              builder,
              LLVM.LLVMIsAAllocaInst(object) != null ? Ir.pastAllocas(object) : Ir.start(function));
          LLVM.LLVMSetCurrentDebugLocation2(builder, null);
          Map<LLVMValueRef, LLVMValueRef> moved = new HashMap<>();
          moved.put(object, askForAlias(object, variable));
          for (LLVMValueRef user : instructions) {
            for (int i = 0; i < LLVM.LLVMGetNumOperands(user); i++) {
              LLVM.LLVMSetOperand(user, i, move(LLVM.LLVMGetOperand(user, i), moved));
            }
          }
        });
  }

  /** Gives a variable one more byte, so that a pointer to its end is none to its neighbour. */
  private LLVMValueRef padded(LLVMValueRef variable) {
    String name = Ir.name(variable);
    LLVM.LLVMSetValueName(variable, "");
    LLVMValueRef value =
        struct(
            LLVM.LLVMGetInitializer(variable),
            LLVM.LLVMConstNull(LLVM.LLVMInt8TypeInContext(context)));
    LLVMValueRef longer =
        LLVM.LLVMAddGlobalInAddressSpace(
            module, LLVM.LLVMTypeOf(value), name, SourceArrays.space(variable));
    LLVM.LLVMSetInitializer(longer, value);
    LLVM.LLVMSetLinkage(longer, LLVM.LLVMGetLinkage(variable));
    LLVM.LLVMSetVisibility(longer, LLVM.LLVMGetVisibility(variable));
    LLVM.LLVMSetAlignment(longer, LLVM.LLVMGetAlignment(variable));
    LLVM.LLVMSetExternallyInitialized(longer, 1);
    LLVM.LLVMReplaceAllUsesWith(variable, longer);
    LLVM.LLVMDeleteGlobal(variable);
    return longer;
  }

  private LLVMValueRef askForAlias(LLVMValueRef array, LLVMValueRef variable) {
    LLVMValueRef flat =
        LLVM.LLVMBuildPointerCast(
            builder, array, LLVM.LLVMPointerTypeInContext(context, SourceArrays.FLAT), "");
    LLVMValueRef query = LLVM.LLVMBuildLoad2(builder, i64, variable, "");
    LLVMValueRef asked =
        LLVM.LLVMBuildAdd(
            builder,
            query,
            LLVM.LLVMBuildShl(
                builder,
                LLVM.LLVMBuildPtrToInt(builder, flat, i64, ""),
                LLVM.LLVMConstInt(i64, EscapingArray.ADDRESS_SHIFT, 0),
                ""),
            "");
    LLVMValueRef answer =
        LLVM.LLVMBuildSelect(
            builder,
            LLVM.LLVMBuildIsNull(builder, query, ""),
            Ir.field(variable, EscapingArray.NO_DISTANCE),
            LLVM.LLVMBuildIntToPtr(builder, asked, LLVM.LLVMTypeOf(variable), ""),
            "");
    LLVMValueRef distance = LLVM.LLVMBuildLoad2(builder, i64, answer, "");
    LLVM.LLVMSetVolatile(distance, 1);
    // As an integer, since the optimiser takes an indexed pointer to stay inside its variable.
    LLVMTypeRef address =
        LLVM.LLVMIntPtrTypeForASInContext(context, layout, SourceArrays.space(array));
    LLVMValueRef alias =
        LLVM.LLVMBuildAdd(
            builder,
            LLVM.LLVMBuildPtrToInt(builder, array, address, ""),
            LLVM.LLVMBuildIntCast2(builder, distance, address, 1, ""),
            "");
    return LLVM.LLVMBuildIntToPtr(builder, alias, LLVM.LLVMTypeOf(array), "");
  }

  /** The alias for the array, and instructions on that for a constant expression on it. */
  private LLVMValueRef move(LLVMValueRef value, Map<LLVMValueRef, LLVMValueRef> moved) {
    if (LLVM.LLVMIsAConstantExpr(value) == null || moved.containsKey(value)) {
      return moved.getOrDefault(value, value);
    }
    LLVMValueRef[] operands =
        Ir.operands(value).stream().map(o -> move(o, moved)).toArray(LLVMValueRef[]::new);
    LLVMValueRef result;
    if (List.of(operands).equals(Ir.operands(value))) {
      result = value;
    } else if (Ir.opcode(value) == LLVM.LLVMGetElementPtr) {
      try (var indices = new PointerPointer<>(Arrays.copyOfRange(operands, 1, operands.length))) {
        result =
            LLVM.LLVMBuildGEP2(
                builder,
                LLVM.LLVMGetGEPSourceElementType(value),
                operands[0],
                indices,
                operands.length - 1,
                "");
      }
    } else {
      result =
          operands.length == 1
              ? LLVM.LLVMBuildCast(
                  builder, Ir.opcode(value), operands[0], LLVM.LLVMTypeOf(value), "")
              : LLVM.LLVMBuildBinOp(builder, Ir.opcode(value), operands[0], operands[1], "");
    }
    moved.put(value, result);
    return result;
  }

  private LLVMValueRef struct(LLVMValueRef... members) {
    try (var values = new PointerPointer<>(members)) {
      return LLVM.LLVMConstStructInContext(context, values, members.length, 0);
    }
  }
}
