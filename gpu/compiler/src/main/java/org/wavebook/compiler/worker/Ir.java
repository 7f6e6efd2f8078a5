package org.wavebook.compiler.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMMetadataRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.jspecify.annotations.Nullable;

/** Lists and strings over LLVM's C API. */
public final class Ir {
  private Ir() {}

  static <T extends Pointer> List<T> chain(@Nullable T first, UnaryOperator<T> next) {
    return Stream.iterate(first, Objects::nonNull, next).toList();
  }

  /** Those with a body and those without. */
  public static List<LLVMValueRef> functions(LLVMModuleRef module) {
    return chain(LLVM.LLVMGetFirstFunction(module), LLVM::LLVMGetNextFunction);
  }

  /** The global ones. */
  public static List<LLVMValueRef> variables(LLVMModuleRef module) {
    return chain(LLVM.LLVMGetFirstGlobal(module), LLVM::LLVMGetNextGlobal);
  }

  /** Block after block. */
  public static List<LLVMValueRef> instructions(LLVMValueRef function) {
    return chain(LLVM.LLVMGetFirstBasicBlock(function), LLVM::LLVMGetNextBasicBlock).stream()
        .flatMap(b -> chain(LLVM.LLVMGetFirstInstruction(b), LLVM::LLVMGetNextInstruction).stream())
        .toList();
  }

  /** One for each use. */
  public static List<LLVMValueRef> users(LLVMValueRef value) {
    return chain(LLVM.LLVMGetFirstUse(value), LLVM::LLVMGetNextUse).stream()
        .map(LLVM::LLVMGetUser)
        .toList();
  }

  static List<LLVMValueRef> operands(LLVMValueRef instruction) {
    return IntStream.range(0, LLVM.LLVMGetNumOperands(instruction))
        .mapToObj(i -> LLVM.LLVMGetOperand(instruction, i))
        .toList();
  }

  /** Of an instruction or a constant expression; 0 for any other value. */
  static int opcode(LLVMValueRef value) {
    return LLVM.LLVMIsAConstantExpr(value) != null
        ? LLVM.LLVMGetConstOpcode(value)
        : LLVM.LLVMGetInstructionOpcode(value);
  }

  /** The function that an instruction is in. */
  static LLVMValueRef functionOf(LLVMValueRef instruction) {
    return LLVM.LLVMGetBasicBlockParent(LLVM.LLVMGetInstructionParent(instruction));
  }

  /** The allocas of a function's entry block that hold one value each. */
  static List<LLVMValueRef> locals(LLVMValueRef function) {
    return !isDefined(function)
        ? List.of()
        : chain(
                LLVM.LLVMGetFirstInstruction(LLVM.LLVMGetEntryBasicBlock(function)),
                LLVM::LLVMGetNextInstruction)
            .stream()
            .filter(instruction -> LLVM.LLVMIsAAllocaInst(instruction) != null)
            .filter(alloca -> isConstant(LLVM.LLVMGetOperand(alloca, 0), 1))
            .toList();
  }

  /** This instruction, or the first after it that is no alloca. */
  static LLVMValueRef pastAllocas(LLVMValueRef instruction) {
    LLVMValueRef next = instruction;
    while (LLVM.LLVMIsAAllocaInst(next) != null) {
      next = LLVM.LLVMGetNextInstruction(next);
    }
    return next;
  }

  /** The first instruction of a function that is no alloca. */
  static LLVMValueRef start(LLVMValueRef function) {
    return pastAllocas(LLVM.LLVMGetFirstInstruction(LLVM.LLVMGetEntryBasicBlock(function)));
  }

  /** Those that use a value, or a constant expression on it. */
  static Stream<LLVMValueRef> usingInstructions(LLVMValueRef value) {
    return users(value).stream()
        .flatMap(
            user ->
                LLVM.LLVMIsAConstantExpr(user) != null
                    ? usingInstructions(user)
                    : Stream.ofNullable(LLVM.LLVMIsAInstruction(user)));
  }

  static boolean isConstant(LLVMValueRef value, long number) {
    return LLVM.LLVMIsAConstantInt(value) != null && LLVM.LLVMConstIntGetZExtValue(value) == number;
  }

  /** Adds a variable in global memory, whose value the optimiser does not know. */
  static LLVMValueRef addOpaqueVariable(LLVMModuleRef module, LLVMValueRef value, String symbol) {
    LLVMValueRef variable =
        LLVM.LLVMAddGlobalInAddressSpace(module, LLVM.LLVMTypeOf(value), symbol, 1);
    LLVM.LLVMSetInitializer(variable, value);
    LLVM.LLVMSetExternallyInitialized(variable, 1);
    LLVM.LLVMSetVisibility(variable, LLVM.LLVMProtectedVisibility);
    return variable;
  }

  /** The address so many bytes past a global variable's. */
  static LLVMValueRef field(LLVMValueRef variable, int offset) {
    LLVMContextRef context = LLVM.LLVMGetTypeContext(LLVM.LLVMTypeOf(variable));
    try (var index =
        new PointerPointer<>(1)
            .put(0, LLVM.LLVMConstInt(LLVM.LLVMInt64TypeInContext(context), offset, 0))) {
      return LLVM.LLVMConstGEP2(LLVM.LLVMInt8TypeInContext(context), variable, index, 1);
    }
  }

  static boolean isArray(LLVMTypeRef type) {
    return LLVM.LLVMGetTypeKind(type) == LLVM.LLVMArrayTypeKind;
  }

  static boolean isVector(LLVMTypeRef type) {
    return LLVM.LLVMGetTypeKind(type) == LLVM.LLVMVectorTypeKind;
  }

  /** Whether a type is a struct, or an array of them. */
  static boolean hasStruct(LLVMTypeRef type) {
    return isStruct(type) || (isArray(type) && hasStruct(LLVM.LLVMGetElementType(type)));
  }

  static boolean isStruct(LLVMTypeRef type) {
    return LLVM.LLVMGetTypeKind(type) == LLVM.LLVMStructTypeKind;
  }

  /** The types of a struct's members; none for another type. */
  static List<LLVMTypeRef> members(LLVMTypeRef type) {
    return !isStruct(type)
        ? List.of()
        : IntStream.range(0, LLVM.LLVMCountStructElementTypes(type))
            .mapToObj(i -> LLVM.LLVMStructGetTypeAtIndex(type, i))
            .toList();
  }

  /** The name of what an instruction calls; "" if it is no call, or calls no named function. */
  static String callee(LLVMValueRef instruction) {
    return LLVM.LLVMIsACallInst(instruction) == null
        ? ""
        : name(LLVM.LLVMGetCalledValue(instruction));
  }

  static boolean hasAttribute(LLVMValueRef function, String name) {
    int kind = attributeKind(name);
    return LLVM.LLVMGetEnumAttributeAtIndex(function, LLVM.LLVMAttributeFunctionIndex, kind)
        != null;
  }

  static void addAttribute(LLVMValueRef function, String name) {
    var context = LLVM.LLVMGetTypeContext(LLVM.LLVMTypeOf(function));
    LLVM.LLVMAddAttributeAtIndex(
        function,
        LLVM.LLVMAttributeFunctionIndex,
        LLVM.LLVMCreateEnumAttribute(context, attributeKind(name), 0));
  }

  /** Drops {@code optnone}, and {@code noinline} from a function and from the calls of it. */
  static void allowOptimising(LLVMValueRef function) {
    int whole = LLVM.LLVMAttributeFunctionIndex;
    int noinline = attributeKind("noinline");
    LLVM.LLVMRemoveEnumAttributeAtIndex(function, whole, attributeKind("optnone"));
    LLVM.LLVMRemoveEnumAttributeAtIndex(function, whole, noinline);
    users(function).stream()
        .filter(user -> LLVM.LLVMIsACallInst(user) != null)
        .forEach(call -> LLVM.LLVMRemoveCallSiteEnumAttribute(call, whole, noinline));
  }

  /** LLVM's number for an attribute such as {@code noinline}. */
  static int attributeKind(String name) {
    return LLVM.LLVMGetEnumAttributeKindForName(name, name.length());
  }

  /** The value of a function's string attribute. */
  static Optional<String> attribute(LLVMValueRef function, String key) {
    int[] length = {0};
    return Optional.ofNullable(
            LLVM.LLVMGetStringAttributeAtIndex(
                function, LLVM.LLVMAttributeFunctionIndex, key, key.length()))
        .map(found -> text(LLVM.LLVMGetStringAttributeValue(found, length), length[0]));
  }

  /** The function with this name, if there is one, and all that lead to a call of it. */
  static List<LLVMValueRef> callers(LLVMModuleRef module, String name) {
    List<LLVMValueRef> found =
        new ArrayList<>(Stream.ofNullable(LLVM.LLVMGetNamedFunction(module, name)).toList());
    for (int i = 0; i < found.size(); i++) {
      users(found.get(i)).stream()
          .filter(user -> LLVM.LLVMIsAInstruction(user) != null)
          .map(Ir::functionOf)
          .filter(caller -> !found.contains(caller))
          .forEach(found::add);
    }
    return found;
  }

  /** Throws if the module breaks a rule of the IR, on which LLVM would abort later. */
  public static void verify(LLVMModuleRef module, String heading) {
    String said = problems(module);
    if (!said.isEmpty()) {
      throw DiagnosticParser.failure(
          heading + "\n" + said.lines().distinct().limit(20).collect(Collectors.joining("\n")),
          said);
    }
  }

  /** What the verifier objects to, or "". */
  static String problems(LLVMModuleRef module) {
    BytePointer problems = new BytePointer();
    boolean broken = LLVM.LLVMVerifyModule(module, LLVM.LLVMReturnStatusAction, problems) != 0;
    String said = take(problems).strip();
    return broken ? said : "";
  }

  /** Says in DWARF's way that an instruction belongs to no line. */
  static void setLineZero(LLVMValueRef instruction, LLVMMetadataRef scope) {
    var context = LLVM.LLVMGetTypeContext(LLVM.LLVMTypeOf(instruction));
    LLVM.LLVMInstructionSetDebugLoc(
        instruction, LLVM.LLVMDIBuilderCreateDebugLocation(context, 0, 0, scope, null));
  }

  static void addFlag(LLVMModuleRef module, String name, int value) {
    if (LLVM.LLVMGetModuleFlag(module, name, name.length()) == null) {
      LLVMValueRef constant =
          LLVM.LLVMConstInt(
              LLVM.LLVMInt32TypeInContext(LLVM.LLVMGetModuleContext(module)), value, 0);
      LLVM.LLVMAddModuleFlag(
          module,
          LLVM.LLVMModuleFlagBehaviorWarning,
          name,
          name.length(),
          LLVM.LLVMValueAsMetadata(constant));
    }
  }

  static boolean isKernel(LLVMValueRef function) {
    int convention = LLVM.LLVMGetFunctionCallConv(function);
    return isDefined(function)
        && (convention == LLVM.LLVMAMDGPUKERNELCallConv
            || convention == LLVM.LLVMPTXKernelCallConv);
  }

  static List<LLVMValueRef> parameters(LLVMValueRef function) {
    return chain(LLVM.LLVMGetFirstParam(function), LLVM::LLVMGetNextParam);
  }

  /** The functions that are called but have no body. */
  static List<LLVMValueRef> undefined(LLVMModuleRef module) {
    return functions(module).stream()
        .filter(
            f ->
                !isDefined(f) && LLVM.LLVMGetIntrinsicID(f) == 0 && LLVM.LLVMGetFirstUse(f) != null)
        .toList();
  }

  /** Whether a function has a body, or a variable a value. */
  public static boolean isDefined(LLVMValueRef global) {
    return LLVM.LLVMIsDeclaration(global) == 0;
  }

  /** "" if it has none. */
  public static String name(LLVMValueRef value) {
    try (SizeTPointer length = new SizeTPointer(1)) {
      return text(LLVM.LLVMGetValueName2(value, length), length.get());
    }
  }

  static String text(@Nullable BytePointer pointer, long length) {
    byte[] bytes = new byte[(int) length];
    if (pointer != null) {
      pointer.get(bytes);
    }
    return new String(bytes, UTF_8);
  }

  /** Reads a string that LLVM allocated, and frees it. */
  static String take(BytePointer message) {
    String text = text(message, BytePointer.strlen(message));
    LLVM.LLVMDisposeMessage(message);
    return text;
  }
}
