package org.wavebook.compiler.worker;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.llvm.LLVM.LLVMBuilderRef;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTargetDataRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.compiler.api.BoundedArray;
import org.wavebook.compiler.api.BoundsSite;

/**
 * Puts a test before each access to an array in LDS, on the stack or in a device variable, or
 * through a kernel's pointer. It runs before the optimiser, which may drop a bad access or keep its
 * array in registers. A violation is noted in the variable of its {@link BoundsSite}, and the
 * kernel goes on. Arrays that these tests cannot follow everywhere also get {@link ArrayAliases}.
 */
final class BoundsInstrumenter {
  private static final int SITE_WORDS = 6;

  /** A pointer that is made in more steps is left to an alias, since each choice gets a twin. */
  private static final int MAX_STEPS = 64;

  private static final String TEST = "wavebook.test.bounds";
  private static final String ASSUME = "wavebook.assume.block";

  /** An instruction, one of its pointers, and how many bytes it moves there. */
  private record Access(
      LLVMValueRef instruction, LLVMValueRef pointer, LLVMValueRef bytes, boolean writes) {}

  private final LLVMModuleRef module;
  private final LLVMTargetDataRef layout;
  private final LLVMTypeRef i64;
  private final LLVMBuilderRef builder;
  private final IrReader reader;
  private final Set<LLVMValueRef> bounded;
  private final Set<LLVMValueRef> escaping;
  private int sites;

  private BoundsInstrumenter(LLVMModuleRef module, IrReader reader) {
    this.module = module;
    this.reader = reader;
    layout = LLVM.LLVMGetModuleDataLayout(module);
    i64 = LLVM.LLVMInt64TypeInContext(LLVM.LLVMGetModuleContext(module));
    builder = LLVM.LLVMCreateBuilderInContext(LLVM.LLVMGetModuleContext(module));
    List<LLVMValueRef> objects =
        Stream.concat(
                Ir.variables(module).stream(),
                Ir.functions(module).stream()
                    .flatMap(f -> Stream.concat(Ir.parameters(f).stream(), Ir.locals(f).stream())))
            .filter(SourceArrays::hasBounds)
            .toList();
    bounded = Set.copyOf(objects);
    escaping =
        objects.stream()
            .filter(ArrayAliases::escapes)
            .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Takes a front end's module, and the most work-items that a block will have on each axis. */
  static void apply(BackEnd backEnd, IrReader reader, List<Integer> block) throws IOException {
    // Under this name a literal is an array like any other.
    Ir.variables(backEnd.module()).stream()
        .filter(SourceArrays::isOwnLiteral)
        .forEach(
            literal ->
                LLVM.LLVMSetValueName(literal, Ir.name(literal).replace(".", "") + ".string"));
    inlineKeepingArrays(backEnd);
    List<LLVMValueRef> functions = Ir.functions(backEnd.module());
    BoundsInstrumenter instrumenter = new BoundsInstrumenter(backEnd.module(), reader);
    try (InputStream in =
        Objects.requireNonNull(BoundsInstrumenter.class.getResourceAsStream("bounds.ll"))) {
      backEnd.linkText(in.readAllBytes());
      functions.stream()
          .flatMap(f -> Ir.instructions(f).stream())
          .toList()
          .forEach(instrumenter::visit);
      functions.stream().filter(Ir::isKernel).forEach(kernel -> instrumenter.assume(kernel, block));
      for (String helper : List.of(TEST, ASSUME)) {
        LLVM.LLVMSetLinkage(
            LLVM.LLVMGetNamedFunction(backEnd.module(), helper), LLVM.LLVMInternalLinkage);
      }
      new ArrayAliases(backEnd.module(), instrumenter.builder).apply(instrumenter.escaping);
    } finally {
      LLVM.LLVMDisposeBuilder(instrumenter.builder);
    }
  }

  /** SROA would drop an access at a constant index out of bounds, so a call holds each array. */
  private static void inlineKeepingArrays(BackEnd backEnd) {
    LLVMContextRef context = LLVM.LLVMGetModuleContext(backEnd.module());
    LLVMTypeRef type =
        LLVM.LLVMFunctionType(LLVM.LLVMVoidTypeInContext(context), (PointerPointer<?>) null, 0, 1);
    LLVMValueRef hold = LLVM.LLVMAddFunction(backEnd.module(), "wavebook.hold", type);
    LLVMBuilderRef builder = LLVM.LLVMCreateBuilderInContext(context);
    for (LLVMValueRef function : Ir.functions(backEnd.module())) {
      for (LLVMValueRef array :
          Ir.locals(function).stream().filter(BoundsInstrumenter::isHeld).toList()) {
        LLVM.LLVMPositionBuilderBefore(builder, Ir.pastAllocas(array));
        try (var arguments = new PointerPointer<>(1).put(0, array)) {
          LLVM.LLVMBuildCall2(builder, type, hold, arguments, 1, "");
        }
      }
    }
    LLVM.LLVMDisposeBuilder(builder);
    backEnd.inlineAndPromote();
    Ir.users(hold).forEach(LLVM::LLVMInstructionEraseFromParent);
    LLVM.LLVMDeleteFunction(hold);
  }

  /** A pointer is followed only once the variable that holds it has become a value. */
  private static boolean isHeld(LLVMValueRef alloca) {
    LLVMTypeRef type = LLVM.LLVMGetAllocatedType(alloca);
    return SourceArrays.hasBounds(alloca)
        && (SourceArrays.hasArray(type) || !SourceArrays.hasPointer(type));
  }

  /** Most indices come from a work-item's id, so this lets the optimiser drop most tests. */
  private void assume(LLVMValueRef kernel, List<Integer> block) {
    LLVMTypeRef i32 = LLVM.LLVMInt32TypeInContext(LLVM.LLVMGetModuleContext(module));
    LLVM.LLVMPositionBuilderBefore(builder, Ir.start(kernel));
    call(
        ASSUME,
        block.stream().map(size -> LLVM.LLVMConstInt(i32, size, 0)).toArray(LLVMValueRef[]::new));
  }

  private void call(String helper, LLVMValueRef... arguments) {
    LLVMValueRef function = LLVM.LLVMGetNamedFunction(module, helper);
    try (var values = new PointerPointer<>(arguments)) {
      LLVM.LLVMBuildCall2(
          builder, LLVM.LLVMGlobalGetValueType(function), function, values, arguments.length, "");
    }
  }

  private void visit(LLVMValueRef instruction) {
    if (LLVM.LLVMIsALoadInst(instruction) != null) {
      test(instruction, 0, sizeOf(instruction), false);
    } else if (LLVM.LLVMIsAStoreInst(instruction) != null) {
      test(instruction, 1, sizeOf(LLVM.LLVMGetOperand(instruction, 0)), true);
    } else if (LLVM.LLVMIsAAtomicRMWInst(instruction) != null
        || LLVM.LLVMIsAAtomicCmpXchgInst(instruction) != null) {
      test(instruction, 0, sizeOf(LLVM.LLVMGetOperand(instruction, 1)), true);
    } else if (LLVM.LLVMIsAMemIntrinsic(instruction) != null) {
      test(instruction, 0, LLVM.LLVMGetOperand(instruction, 2), true);
      if (LLVM.LLVMIsAMemSetInst(instruction) == null) {
        test(instruction, 1, LLVM.LLVMGetOperand(instruction, 2), false);
      }
    } else if (SourceArrays.indexesVector(instruction)) {
      testElement(instruction);
    }
  }

  private void testElement(LLVMValueRef instruction) {
    LLVMValueRef vector = LLVM.LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = LLVM.LLVMTypeOf(vector);
    BoundedArray elements =
        SourceArrays.describe(
            BoundedArray.Kind.LOCAL,
            LLVM.LLVMArrayType2(LLVM.LLVMGetElementType(type), LLVM.LLVMGetVectorSize(type)),
            "vector",
            layout);
    LLVMValueRef stride = LLVM.LLVMConstInt(i64, elements.strides().getFirst(), 0);
    boolean writes = LLVM.LLVMIsAInsertElementInst(instruction) != null;
    LLVM.LLVMPositionBuilderBefore(builder, instruction);
    LLVMValueRef index = Ir.operands(instruction).getLast();
    // An index of a few bits is unsigned, and a C index has a sign.
    int signed = LLVM.LLVMGetIntTypeWidth(LLVM.LLVMTypeOf(index)) >= Integer.SIZE ? 1 : 0;
    insert(
        new Access(instruction, vector, stride, writes),
        elements,
        LLVM.LLVMBuildMul(
            builder, LLVM.LLVMBuildIntCast2(builder, index, i64, signed, ""), stride, ""),
        stride);
  }

  /** Of the tests that fail on one line, the first that was inserted names the array. */
  private void test(LLVMValueRef instruction, int operand, LLVMValueRef bytes, boolean writes) {
    Access access =
        new Access(instruction, LLVM.LLVMGetOperand(instruction, operand), bytes, writes);
    PointerOrigins origins = new PointerOrigins(access.pointer());
    List<LLVMValueRef> subscripts = subscripts(access.pointer());
    subscripts.stream()
        .filter(subscript -> isOfMember(subscript, origins))
        .forEach(subscript -> testMember(access, subscript, origins));
    testVariables(access, origins);
    subscripts.stream()
        .filter(subscript -> !isOfMember(subscript, origins) && isOfRow(subscript))
        .forEach(subscript -> testRow(access, subscript, origins));
  }

  /** Those that name what a pointer points to, as in {@code s[i].v[j][k]}, from the last on. */
  private static List<LLVMValueRef> subscripts(LLVMValueRef pointer) {
    return Stream.iterate(
            pointer,
            step -> SourceArrays.isSubscript(step) || SourceArrays.selectsMember(step),
            step -> LLVM.LLVMGetOperand(step, 0))
        .filter(SourceArrays::isSubscript)
        .toList();
  }

  /** The last member of a struct that is no variable may go on past its type, as C lets it. */
  private static boolean isOfMember(LLVMValueRef subscript, PointerOrigins origins) {
    LLVMValueRef base = LLVM.LLVMGetOperand(subscript, 0);
    LLVMTypeRef array = LLVM.LLVMGetGEPSourceElementType(subscript);
    return (!SourceArrays.isSubscript(base)
            && origins.objects.stream()
                .map(SourceArrays::typeOf)
                .anyMatch(type -> type != null && SourceArrays.hasMember(type, array)))
        || (SourceArrays.selectsMember(base)
            && !Ir.isConstant(
                LLVM.LLVMGetOperand(base, 2),
                LLVM.LLVMCountStructElementTypes(LLVM.LLVMGetGEPSourceElementType(base)) - 1L));
  }

  /** {@code a[0][i]} is how code goes through all rows at once. */
  private static boolean isOfRow(LLVMValueRef subscript) {
    LLVMValueRef base = LLVM.LLVMGetOperand(subscript, 0);
    while (Ir.opcode(base) == LLVM.LLVMAddrSpaceCast) {
      base = LLVM.LLVMGetOperand(base, 0);
    }
    return Ir.opcode(base) == LLVM.LLVMGetElementPtr
        && !SourceArrays.selectsMember(base)
        && !Ir.isConstant(Ir.operands(base).getLast(), 0);
  }

  private void testMember(Access access, LLVMValueRef subscript, PointerOrigins origins) {
    allowAnyIndex(origins);
    LLVMValueRef member = LLVM.LLVMGetOperand(subscript, 0);
    boolean named = LLVM.LLVMIsAGetElementPtrInst(member) != null && !Ir.name(member).isEmpty();
    String name =
        (nameOf(origins).isEmpty() ? "" : nameOf(origins) + ".")
            + (named ? SourceArrays.nameOf(member).replaceFirst("\\d+$", "") : "(member)");
    insert(
        access,
        SourceArrays.describe(
            BoundedArray.Kind.MEMBER, LLVM.LLVMGetGEPSourceElementType(subscript), name, layout),
        distance(access, member, SourceArrays.space(member), false),
        access.bytes());
  }

  /** Only the subscript counts, since one wide access may cover several short rows. */
  private void testRow(Access access, LLVMValueRef subscript, PointerOrigins origins) {
    allowAnyIndex(origins);
    BoundedArray row =
        SourceArrays.describe(
            BoundedArray.Kind.ROW,
            LLVM.LLVMGetGEPSourceElementType(subscript),
            nameOf(origins),
            layout);
    LLVM.LLVMPositionBuilderBefore(builder, access.instruction());
    LLVMValueRef index =
        LLVM.LLVMBuildIntCast2(builder, LLVM.LLVMGetOperand(subscript, 2), i64, 1, "");
    LLVMValueRef stride = LLVM.LLVMConstInt(i64, row.strides().getFirst(), 0);
    insert(access, row, LLVM.LLVMBuildMul(builder, index, stride, ""), stride);
  }

  private void testVariables(Access access, PointerOrigins origins) {
    List<LLVMValueRef> arrays = origins.objects.stream().filter(bounded::contains).toList();
    if (arrays.isEmpty()
        || (origins.steps.stream().noneMatch(BoundsInstrumenter::isIndexing)
            && arrays.stream().allMatch(array -> startHolds(array, access.bytes())))) {
      return;
    } else if (origins.steps.size() > MAX_STEPS) {
      escaping.addAll(arrays);
      return;
    }
    boolean mixed = arrays.stream().map(SourceArrays::space).distinct().count() > 1;
    allowAnyIndex(origins);
    for (LLVMValueRef array : arrays) {
      LLVMValueRef moved = access.bytes();
      if (origins.objects.size() > 1) {
        LLVMValueRef chosen = origins.isFrom(array, builder);
        LLVM.LLVMPositionBuilderBefore(builder, access.instruction());
        LLVMValueRef none = LLVM.LLVMConstNull(LLVM.LLVMTypeOf(moved));
        moved = LLVM.LLVMBuildSelect(builder, chosen, moved, none, "");
      }
      insert(
          access,
          SourceArrays.describe(array, layout),
          distance(access, array, SourceArrays.space(array), mixed),
          moved);
    }
  }

  /** With inbounds, a bad address would be poison, and the test could be folded away. */
  private static void allowAnyIndex(PointerOrigins origins) {
    origins.steps.stream()
        .filter(step -> LLVM.LLVMIsAGetElementPtrInst(step) != null)
        .forEach(gep -> LLVM.LLVMGEPSetNoWrapFlags(gep, 0));
  }

  /** That of the pointer's one variable or parameter, or "". */
  private static String nameOf(PointerOrigins origins) {
    return origins.objects.size() == 1 ? SourceArrays.nameOf(origins.objects.getFirst()) : "";
  }

  private void insert(Access access, BoundedArray array, LLVMValueRef offset, LLVMValueRef bytes) {
    var site = new BoundsSite(sites++, reader.claim(access.instruction()), access.writes(), array);
    LLVMValueRef variable =
        Ir.addOpaqueVariable(
            module, LLVM.LLVMConstNull(LLVM.LLVMArrayType2(i64, SITE_WORDS)), site.symbol());
    LLVM.LLVMPositionBuilderBefore(builder, access.instruction());
    LLVM.LLVMSetCurrentDebugLocation2(
        builder, LLVM.LLVMInstructionGetDebugLoc(access.instruction()));
    call(
        TEST,
        variable,
        offset,
        LLVM.LLVMBuildIntCast2(builder, bytes, i64, 0, ""),
        array.bytes() > 0
            ? LLVM.LLVMConstInt(i64, array.bytes(), 0)
            : LLVM.LLVMBuildLoad2(builder, i64, variable, ""));
  }

  /**
   * A {@code mixed} pointer may lie in another segment than {@code space}. It stays flat, since the
   * back end has no cast from one segment to another.
   */
  private LLVMValueRef distance(Access access, LLVMValueRef start, int space, boolean mixed) {
    LLVM.LLVMPositionBuilderBefore(builder, access.instruction());
    LLVMTypeRef address =
        LLVM.LLVMIntPtrTypeForASInContext(LLVM.LLVMGetModuleContext(module), layout, space);
    LLVMTypeRef inSpace =
        LLVM.LLVMPointerTypeInContext(
            LLVM.LLVMGetModuleContext(module), mixed ? SourceArrays.FLAT : space);
    UnaryOperator<LLVMValueRef> number =
        value ->
            LLVM.LLVMBuildPtrToInt(
                builder, LLVM.LLVMBuildPointerCast(builder, value, inSpace, ""), address, "");
    LLVMValueRef bytes =
        LLVM.LLVMBuildSub(builder, number.apply(access.pointer()), number.apply(start), "");
    return LLVM.LLVMBuildIntCast2(builder, bytes, i64, 1, "");
  }

  /** Whether an access at the start of an array needs no test. The launch guards a buffer's. */
  private boolean startHolds(LLVMValueRef array, LLVMValueRef bytes) {
    BoundedArray described = SourceArrays.describe(array, layout);
    return LLVM.LLVMIsAConstantInt(bytes) != null
        && (described.bytes() == 0 || LLVM.LLVMConstIntGetZExtValue(bytes) <= described.bytes());
  }

  private static boolean isIndexing(LLVMValueRef value) {
    return Ir.opcode(value) == LLVM.LLVMGetElementPtr;
  }

  private LLVMValueRef sizeOf(LLVMValueRef value) {
    return LLVM.LLVMConstInt(i64, LLVM.LLVMStoreSizeOfType(layout, LLVM.LLVMTypeOf(value)), 0);
  }
}
