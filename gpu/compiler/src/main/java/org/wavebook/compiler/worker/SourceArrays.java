package org.wavebook.compiler.worker;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.bytedeco.llvm.LLVM.LLVMTargetDataRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.BoundedArray;
import org.wavebook.compiler.api.DeviceHeap;

/** Tells which values of a front end's module are arrays with bounds, and describes them. */
final class SourceArrays {
  static final int FLAT = 0;
  static final int GLOBAL = 1;
  static final int LDS = 3;
  private static final int CONSTANT = 4;

  private static final Pattern COMPILERS_OWN =
      Pattern.compile("llvm\\.|\\.str|__func__|__FUNCTION__|__PRETTY_FUNCTION__|_ZTV");

  private SourceArrays() {}

  /**
   * Whether it is a kernel's pointer, a variable in LDS, or another variable that has an array or
   * whose address is taken.
   */
  static boolean hasBounds(LLVMValueRef object) {
    LLVMTypeRef type = typeOf(object);
    if (type == null) {
      return LLVM.LLVMIsAArgument(object) != null
          && Ir.isKernel(LLVM.LLVMGetParamParent(object))
          && (space(object) <= GLOBAL || space(object) == LDS);
    } else if (LLVM.LLVMIsAAllocaInst(object) != null) {
      return Ir.isConstant(LLVM.LLVMGetOperand(object, 0), 1)
          && (hasArray(type)
              || (isAddressTaken(object, type)
                  && !IrReader.isInDeviceHeader(Ir.functionOf(object))));
    }
    return space(object) == LDS
        || ((space(object) == GLOBAL || space(object) == CONSTANT)
            && Ir.isDefined(object)
            && !(Ir.isArray(type) && LLVM.LLVMGetArrayLength2(type) == 0)
            && !COMPILERS_OWN.matcher(Ir.name(object)).lookingAt()
            && !DeviceHeap.isVariable(Ir.name(object))
            && (hasArray(type) || isAddressTaken(object, type)));
  }

  /** Whether code does more with a variable than to load and store it as what it is. */
  private static boolean isAddressTaken(LLVMValueRef pointer, LLVMTypeRef type) {
    return Ir.users(pointer).stream()
        .anyMatch(
            user ->
                switch (Ir.opcode(user)) {
                  case LLVM.LLVMAddrSpaceCast -> isAddressTaken(user, type);
                  case LLVM.LLVMLoad -> !LLVM.LLVMTypeOf(user).equals(type);
                  case LLVM.LLVMStore ->
                      LLVM.LLVMGetOperand(user, 0).equals(pointer)
                          || !LLVM.LLVMTypeOf(LLVM.LLVMGetOperand(user, 0)).equals(type);
                  case LLVM.LLVMCall ->
                      !Ir.callee(user).startsWith("llvm.lifetime") && !callsLibrary(user);
                  default ->
                      LLVM.LLVMIsAInstruction(user) != null
                          || LLVM.LLVMIsAConstantExpr(user) != null;
                });
  }

  /** Whether an instruction calls a function of Wavebook's headers or of the device libraries. */
  static boolean callsLibrary(LLVMValueRef instruction) {
    LLVMValueRef callee =
        LLVM.LLVMIsACallInst(instruction) == null
            ? null
            : LLVM.LLVMIsAFunction(LLVM.LLVMGetCalledValue(instruction));
    return callee != null
        && LLVM.LLVMGetIntrinsicID(callee) == 0
        && (LLVM.LLVMGetSubprogram(callee) == null || IrReader.isInDeviceHeader(callee));
  }

  /** Whether it is a string literal that is not only given to such functions, as a format is. */
  static boolean isOwnLiteral(LLVMValueRef value) {
    return LLVM.LLVMIsAGlobalVariable(value) != null
        && Ir.name(value).startsWith(".str")
        && Ir.usingInstructions(value)
            .anyMatch(
                user -> !callsLibrary(user) && !IrReader.isInDeviceHeader(Ir.functionOf(user)));
  }

  /** Takes a variable, or a kernel's pointer. */
  static BoundedArray describe(LLVMValueRef object, LLVMTargetDataRef layout) {
    LLVMTypeRef type = typeOf(object);
    if (type == null) {
      return new BoundedArray(
          space(object) == LDS ? BoundedArray.Kind.LDS_PARAMETER : BoundedArray.Kind.BUFFER,
          0,
          Ir.parameters(LLVM.LLVMGetParamParent(object)).indexOf(object),
          List.of(),
          nameOf(object));
    }
    BoundedArray.Kind kind =
        LLVM.LLVMIsAAllocaInst(object) != null
            ? BoundedArray.Kind.LOCAL
            : space(object) != LDS
                ? BoundedArray.Kind.DEVICE_VARIABLE
                : LLVM.LLVMABISizeOfType(layout, type) > 0
                    ? BoundedArray.Kind.STATIC_LDS
                    : BoundedArray.Kind.DYNAMIC_LDS;
    return describe(kind, type, nameOf(object), layout);
  }

  static BoundedArray describe(
      BoundedArray.Kind kind, LLVMTypeRef array, String name, LLVMTargetDataRef layout) {
    List<Long> strides = new ArrayList<>();
    for (LLVMTypeRef type = array; Ir.isArray(type); ) {
      type = LLVM.LLVMGetElementType(type);
      strides.add(LLVM.LLVMABISizeOfType(layout, type));
    }
    return new BoundedArray(kind, LLVM.LLVMABISizeOfType(layout, array), -1, strides, name);
  }

  /** That of a variable; null for any other value. */
  static @Nullable LLVMTypeRef typeOf(LLVMValueRef object) {
    return LLVM.LLVMIsAAllocaInst(object) != null
        ? LLVM.LLVMGetAllocatedType(object)
        : LLVM.LLVMIsAGlobalVariable(object) != null ? LLVM.LLVMGlobalGetValueType(object) : null;
  }

  /** Whether a value is {@code a[i]} of an array whose type gives it several elements. */
  static boolean isSubscript(LLVMValueRef value) {
    return LLVM.LLVMIsAGetElementPtrInst(value) != null
        && LLVM.LLVMGetNumOperands(value) == 3
        && Ir.isArray(LLVM.LLVMGetGEPSourceElementType(value))
        && LLVM.LLVMGetArrayLength2(LLVM.LLVMGetGEPSourceElementType(value)) > 1
        && Ir.isConstant(LLVM.LLVMGetOperand(value, 1), 0);
  }

  /** Whether a value reads or sets {@code v[i]} of a vector, with an index that is no constant. */
  static boolean indexesVector(LLVMValueRef value) {
    return (LLVM.LLVMIsAExtractElementInst(value) != null
            || LLVM.LLVMIsAInsertElementInst(value) != null)
        && LLVM.LLVMIsAConstant(Ir.operands(value).getLast()) == null;
  }

  /** Whether a value is {@code s.member}. */
  static boolean selectsMember(LLVMValueRef value) {
    return LLVM.LLVMIsAGetElementPtrInst(value) != null
        && LLVM.LLVMGetNumOperands(value) == 3
        && Ir.isStruct(LLVM.LLVMGetGEPSourceElementType(value));
  }

  /** Whether an array within a variable of this type is a member, and no row of the variable. */
  static boolean hasMember(LLVMTypeRef type, LLVMTypeRef wanted) {
    return Ir.isArray(type)
        ? !type.equals(wanted) && hasMember(LLVM.LLVMGetElementType(type), wanted)
        : Ir.isStruct(type);
  }

  static boolean hasPointer(LLVMTypeRef type) {
    return LLVM.LLVMGetTypeKind(type) == LLVM.LLVMPointerTypeKind
        || (Ir.isArray(type) && hasPointer(LLVM.LLVMGetElementType(type)))
        || Ir.members(type).stream().anyMatch(SourceArrays::hasPointer);
  }

  static boolean hasArray(LLVMTypeRef type) {
    return Ir.isArray(type) || Ir.members(type).stream().anyMatch(SourceArrays::hasArray);
  }

  /** The name in the source, without what mangling, inlining and coercion have added. */
  static String nameOf(LLVMValueRef object) {
    String symbol = Ir.name(object);
    if (LLVM.LLVMIsAGlobalVariable(object) == null) {
      return symbol.replaceFirst("\\..*", "");
    }
    for (MatchResult length : Pattern.compile("\\d+").matcher(symbol).results().toList()) {
      for (int digits = length.start();
          symbol.startsWith("_Z") && digits < length.end();
          digits++) {
        long end =
            length.end() - digits > 4
                ? Long.MAX_VALUE
                : length.end() + Long.parseLong(symbol.substring(digits, length.end()));
        if (end <= symbol.length() && symbol.substring((int) end).matches("E?(_\\d+)?")) {
          return symbol.substring(length.end(), (int) end);
        }
      }
    }
    return symbol.replaceFirst("^(__const\\.)?[^.]*\\.(?=\\D)", "");
  }

  /** The address space of a pointer; past all of them for any other value. */
  static int space(LLVMValueRef pointer) {
    return LLVM.LLVMGetTypeKind(LLVM.LLVMTypeOf(pointer)) == LLVM.LLVMPointerTypeKind
        ? LLVM.LLVMGetPointerAddressSpace(LLVM.LLVMTypeOf(pointer))
        : Integer.MAX_VALUE;
  }
}
