package org.wavebook.compiler.worker;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMTargetDataRef;
import org.bytedeco.llvm.LLVM.LLVMTypeRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;

/** Tells the members of a front end's types from their padding. */
final class StructLayouts {
  /** A scalar within a type. */
  record Field(int offset, int bytes) {}

  private record Member(LLVMTypeRef struct, long index) {}

  private final LLVMTargetDataRef layout;
  private final LLVMTypeRef i8;

  /** The members that the code names. */
  private final Set<Member> selected;

  StructLayouts(LLVMModuleRef module) {
    layout = LLVM.LLVMGetModuleDataLayout(module);
    i8 = LLVM.LLVMInt8TypeInContext(LLVM.LLVMGetModuleContext(module));
    selected =
        Ir.functions(module).stream()
            .flatMap(function -> Ir.instructions(function).stream())
            .flatMap(this::memberNamedBy)
            .collect(Collectors.toSet());
  }

  /** Clang loads the bit fields at the start of a struct from the struct's own address. */
  private Stream<Member> memberNamedBy(LLVMValueRef instruction) {
    if (SourceArrays.selectsMember(instruction)) {
      long index = LLVM.LLVMConstIntGetZExtValue(LLVM.LLVMGetOperand(instruction, 2));
      return Stream.of(new Member(LLVM.LLVMGetGEPSourceElementType(instruction), index));
    }
    return Ir.name(instruction).startsWith("bf.load")
        ? typeAt(LLVM.LLVMGetOperand(instruction, 0)).map(type -> new Member(type, 0)).stream()
        : Stream.empty();
  }

  int sizeOf(LLVMTypeRef type) {
    return Math.toIntExact(LLVM.LLVMABISizeOfType(layout, type));
  }

  /** For each byte of a type, 1 if it is padding. */
  byte[] padding(LLVMTypeRef type) {
    byte[] bytes = new byte[sizeOf(type)];
    Arrays.fill(bytes, (byte) 1);
    fields(type, 0, false)
        .forEach(
            field -> Arrays.fill(bytes, field.offset(), field.offset() + field.bytes(), (byte) 0));
    return bytes;
  }

  /**
   * Those that a whole value has. A union need not be filled, nor an array beside other members,
   * which may count its elements.
   */
  Stream<Field> requiredFields(LLVMTypeRef type) {
    return fields(type, 0, true);
  }

  private Stream<Field> fields(LLVMTypeRef type, int offset, boolean required) {
    if (Ir.isArray(type) || Ir.isVector(type)) {
      LLVMTypeRef element = LLVM.LLVMGetElementType(type);
      long count = Ir.isArray(type) ? LLVM.LLVMGetArrayLength2(type) : LLVM.LLVMGetVectorSize(type);
      int stride = sizeOf(element);
      // The elements of a vector of booleans are bits.
      if (count * stride <= sizeOf(type)) {
        List<Field> first = fields(element, offset, required).toList();
        return IntStream.range(0, (int) count)
            .boxed()
            .flatMap(i -> first.stream().map(f -> new Field(f.offset() + i * stride, f.bytes())));
      }
    }
    if (!Ir.isStruct(type)) {
      return Stream.of(new Field(offset, (int) LLVM.LLVMStoreSizeOfType(layout, type)));
    }
    List<LLVMTypeRef> members = Ir.members(type);
    BytePointer name = LLVM.LLVMGetStructName(type);
    boolean isUnion = name != null && name.getString().startsWith("union.");
    return IntStream.range(0, members.size())
        // Clang spells some padding, and empty structs, as bytes that no code names.
        .filter(
            i ->
                (i == 0 && isUnion)
                    || !isBytes(members.get(i))
                    || selected.contains(new Member(type, i)))
        .filter(i -> !required || !(isUnion || (members.size() > 1 && Ir.isArray(members.get(i)))))
        .boxed()
        .flatMap(
            i ->
                fields(
                    members.get(i),
                    offset + (int) LLVM.LLVMOffsetOfElement(layout, type, i),
                    required));
  }

  private boolean isBytes(LLVMTypeRef type) {
    return (Ir.isArray(type) ? LLVM.LLVMGetElementType(type) : type).equals(i8);
  }

  /**
   * The type of what a pointer points to, or of the first element of that, as far as the indexing
   * that made it tells. Bytes tell nothing, since code keeps anything in them.
   */
  Optional<LLVMTypeRef> elementAt(LLVMValueRef pointer) {
    return typeAt(pointer).filter(element -> sizeOf(element) > 1);
  }

  private static Optional<LLVMTypeRef> typeAt(LLVMValueRef pointer) {
    LLVMValueRef value = pointer;
    while (Ir.opcode(value) == LLVM.LLVMAddrSpaceCast) {
      value = LLVM.LLVMGetOperand(value, 0);
    }
    LLVMTypeRef type = SourceArrays.typeOf(value);
    if (Ir.opcode(value) == LLVM.LLVMGetElementPtr) {
      type = LLVM.LLVMGetGEPSourceElementType(value);
      for (LLVMValueRef index : Ir.operands(value).stream().skip(2).toList()) {
        type =
            Ir.isStruct(type)
                ? Ir.members(type).get((int) LLVM.LLVMConstIntGetZExtValue(index))
                : LLVM.LLVMGetElementType(type);
      }
    }
    while (type != null && Ir.isArray(type)) {
      type = LLVM.LLVMGetElementType(type);
    }
    return Optional.ofNullable(type);
  }
}
