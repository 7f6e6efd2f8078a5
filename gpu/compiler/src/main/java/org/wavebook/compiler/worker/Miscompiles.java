package org.wavebook.compiler.worker;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.isa.instruction.CachePolicy;
import org.wavebook.isa.instruction.Waits;
import org.wavebook.isa.processor.Feature;
import org.wavebook.isa.processor.Processor;

/**
 * Rewrites the optimised IR of a function for which the AMDGPU code generator would give wrong
 * results. Most rules make a value opaque, so that the faulty combine does not match.
 */
final class Miscompiles {
  /** The rules were found on LLVM 20 and 23. A version between them gets both sets. */
  private static final int OLDER = 20;

  private static final int NEWER = 23;

  private static final Set<Integer> BITWISE = Set.of(LLVM.LLVMAnd, LLVM.LLVMOr, LLVM.LLVMXor);
  private static final int MAX_DEPTH = 6;

  private final IrEditor editor;
  private final Machine machine;
  private final LLVMValueRef function;
  private final List<LLVMValueRef> instructions;

  private Miscompiles(IrEditor editor, Machine machine, LLVMValueRef function) {
    this.editor = editor;
    this.machine = machine;
    this.function = function;
    instructions = Ir.instructions(function);
  }

  static void avoid(BackEnd backEnd, Machine machine, boolean optimised) {
    // The code generator's own first steps, which show how small arrays and other values leave
    // loops.
    backEnd.run(optimised ? "function(amdgpu-promote-alloca-to-vector,lcssa)" : "function(lcssa)");
    LLVMModuleRef module = backEnd.module();
    try (IrEditor editor = new IrEditor(module)) {
      for (LLVMValueRef function : Ir.functions(module).stream().filter(Ir::isDefined).toList()) {
        Miscompiles rules = new Miscompiles(editor, machine, function);
        LoopExits.atRisk(function, rules.instructions)
            .forEach(phi -> editor.wrapIncoming(phi, editor::inVgprs));
        rules.guardDotProducts();
        rules.select(LLVM.LLVMFSub).forEach(rules::keepPositiveZero);
        if (Llvm.major() < NEWER || !optimised || Ir.hasAttribute(function, "optnone")) {
          rules.select(LLVM.LLVMUDiv, LLVM.LLVMURem).forEach(i -> rules.divideInFull(i, false));
          rules.select(LLVM.LLVMSDiv, LLVM.LLVMSRem).forEach(i -> rules.divideInFull(i, true));
        }
        if (Llvm.major() < NEWER) {
          rules.avoidOlder();
        }
        if (Llvm.major() > OLDER
            && rules.instructions.stream().anyMatch(Miscompiles::mayPackHalves)) {
          // In registers of 16 bits, (x << 16) | y reads the low half of a uniform y for its high
          // half.
          rules.addFeatures("-real-true16");
        }
      }
    }
  }

  private void avoidOlder() {
    waitForLoadsIntoLds();
    waitForWriteBacks();
    waitForLastTurn();
    // si-fold-operands makes x of x | -1, which it meets in the halves of x | ~(uint64_t) u.
    for (LLVMValueRef or : select(LLVM.LLVMOr)) {
      for (int i = 0; i < 2 && IrEditor.width(or) == Long.SIZE; i++) {
        if (maySetHalf(LLVM.LLVMGetOperand(or, i), MAX_DEPTH)) {
          editor.wrapOperand(or, i, editor::opaque);
        }
      }
    }
    // v_perm_b32 takes a byte of the operand, or a zero, where an arithmetic shift put sign bits.
    select(LLVM.LLVMAShr).stream()
        .filter(
            shift ->
                !Ir.users(shift).stream()
                    .allMatch(user -> LLVM.LLVMGetInstructionOpcode(user) == LLVM.LLVMMul))
        .forEach(this::hide);
    // The table of gfx950's v_bitop3 is wrong when both sides share a term.
    if (!disable("bitop3", "-bitop3-insts")) {
      select(LLVM.LLVMAnd, LLVM.LLVMOr, LLVM.LLVMXor).forEach(this::hide);
    }
    for (LLVMValueRef call : select(LLVM.LLVMCall)) {
      if (Ir.callee(call).startsWith("llvm.amdgcn.fmed3.")) {
        // A negation is moved onto the operands, which changes the result if one is a NaN.
        hide(call);
      } else if (LLVM.LLVMIsAInlineAsm(LLVM.LLVMGetCalledValue(call)) != null) {
        passInSgprs(call);
      }
    }
  }

  /**
   * The fence of __syncthreads does not wait for a load straight into LDS. A bare barrier need not.
   */
  private void waitForLoadsIntoLds() {
    List<LLVMValueRef> calls = select(LLVM.LLVMCall);
    if (calls.stream()
        .map(Ir::callee)
        .noneMatch(name -> name.startsWith("llvm.amdgcn.") && name.contains(".load.lds"))) {
      return;
    }
    for (LLVMValueRef fence : select(LLVM.LLVMFence)) {
      LLVMValueRef next = LLVM.LLVMGetNextInstruction(fence);
      if (Ir.callee(next).equals("llvm.amdgcn.s.barrier")) {
        editor.insertAssembly(next, "s_waitcnt vmcnt(0)");
      }
    }
  }

  /**
   * The wait after a release's buffer_wbl2 is dropped where nothing else is in flight. A write-back
   * of its own, with a wait, leaves that one nothing to do.
   */
  private void waitForWriteBacks() {
    if (!CachePolicy.needsWriteBack(machine.subtarget())) {
      return;
    }
    for (LLVMValueRef release : releases()) {
      if (hasScope(release, "agent", "agent-one-as")) {
        editor.insertAssembly(release, "buffer_wbl2 sc1\ns_waitcnt vmcnt(0)");
      } else if (hasScope(release, "", "one-as")) {
        editor.insertAssembly(release, "buffer_wbl2 sc0 sc1\ns_waitcnt vmcnt(0)");
      }
    }
  }

  /** See {@link LoopReleases}. */
  private void waitForLastTurn() {
    List<LLVMValueRef> releases = releases();
    if (releases.isEmpty()) {
      return;
    }
    Processor processor = machine.subtarget();
    boolean spansComputeUnits =
        processor.has(Feature.WGP_MODE)
            ? !machine.featureString().contains("+cumode")
            : machine.featureString().contains("+tgsplit");
    Set<LLVMValueRef> ofLds = new HashSet<>(releases);
    Set<LLVMValueRef> ofGlobal = new HashSet<>(releases);
    ofGlobal.removeIf(r -> !spansComputeUnits && hasScope(r, "workgroup", "workgroup-one-as"));
    LoopReleases loops = new LoopReleases(function);
    for (LLVMValueRef release : releases) {
      Map<Waits.Counter, Integer> limits = new EnumMap<>(Waits.Counter.class);
      if (loops.mayLoseWait(release, SourceArrays.LDS, ofLds::contains)) {
        limits.put(Waits.Counter.LGKM, 0);
      }
      if (ofGlobal.contains(release)
          && loops.mayLoseWait(release, SourceArrays.GLOBAL, ofGlobal::contains)) {
        limits.put(Waits.Counter.VM, 0);
        limits.put(processor.has(Feature.VSCNT) ? Waits.Counter.VS : Waits.Counter.VM, 0);
      }
      Waits.instructions(limits, processor).forEach(wait -> editor.insertAssembly(release, wait));
    }
  }

  /** The fences and atomics that release to other waves. */
  private List<LLVMValueRef> releases() {
    return select(LLVM.LLVMFence, LLVM.LLVMStore, LLVM.LLVMAtomicRMW, LLVM.LLVMAtomicCmpXchg)
        .stream()
        .filter(
            atomic ->
                (LLVM.LLVMGetInstructionOpcode(atomic) == LLVM.LLVMAtomicCmpXchg
                        ? LLVM.LLVMGetCmpXchgSuccessOrdering(atomic)
                        : LLVM.LLVMGetOrdering(atomic))
                    >= LLVM.LLVMAtomicOrderingRelease)
        .filter(
            atomic ->
                !hasScope(
                    atomic, "wavefront", "wavefront-one-as", "singlethread", "singlethread-one-as"))
        .toList();
  }

  private static boolean hasScope(LLVMValueRef atomic, String... names) {
    LLVMContextRef context = LLVM.LLVMGetValueContext(atomic);
    int scope = LLVM.LLVMGetAtomicSyncScopeID(atomic);
    return Stream.of(names)
        .anyMatch(name -> LLVM.LLVMGetSyncScopeID(context, name, name.length()) == scope);
  }

  /** See {@link ByteProducts}. Without the instruction no other code changes, so that is first. */
  private void guardDotProducts() {
    List<LLVMValueRef> products = new ArrayList<>(select(LLVM.LLVMMul));
    select(LLVM.LLVMCall).stream()
        .filter(call -> Ir.callee(call).startsWith("llvm.amdgcn.mul."))
        .forEach(products::add);
    Set<LLVMValueRef> sound = ByteProducts.sound(products);
    if (!sound.isEmpty() || !disable("dot", "-dot1-insts,-dot8-insts")) {
      // Twice, since the rule would read the first wrapper as an addition.
      products.stream()
          .filter(product -> !sound.contains(product))
          .forEach(
              product -> editor.wrapResult(product, value -> editor.opaque(editor.opaque(value))));
    }
  }

  /** Takes features from the function, unless it names their instructions. Says whether it did. */
  private boolean disable(String instruction, String features) {
    for (LLVMValueRef call : select(LLVM.LLVMCall)) {
      if (Ir.callee(call).matches("llvm\\.amdgcn\\.\\w*" + instruction + ".*")
          || assembly(call).contains(instruction)) {
        return false;
      }
    }
    addFeatures(features);
    return true;
  }

  private void addFeatures(String features) {
    String key = "target-features";
    String before = Ir.attribute(function, key).orElse(machine.featureString());
    LLVM.LLVMAddTargetDependentFunctionAttr(
        function, key, before.isEmpty() ? features : before + "," + features);
  }

  /**
   * Whether it gives narrow integers, bfloat16 or a vector's bits. The block's size does not count.
   */
  private static boolean mayPackHalves(LLVMValueRef instruction) {
    int opcode = LLVM.LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVM.LLVMLoad) {
      LLVMValueRef address = LLVM.LLVMGetOperand(instruction, 0);
      if (LLVM.LLVMIsAGetElementPtrInst(address) != null
          && Ir.callee(LLVM.LLVMGetOperand(address, 0)).equals("llvm.amdgcn.implicitarg.ptr")) {
        return false;
      }
    }
    int bits = IrEditor.width(instruction);
    return (bits > 1 && bits <= Short.SIZE)
        || LLVM.LLVMGetTypeKind(IrEditor.element(instruction)) == LLVM.LLVMBFloatTypeKind
        || (opcode == LLVM.LLVMBitCast
            && bits > 0
            && IrEditor.isVector(LLVM.LLVMGetOperand(instruction, 0)));
  }

  /** The text of a call's inline assembly, or "". */
  private static String assembly(LLVMValueRef call) {
    LLVMValueRef callee = LLVM.LLVMIsAInlineAsm(LLVM.LLVMGetCalledValue(call));
    try (SizeTPointer length = new SizeTPointer(1)) {
      return callee == null
          ? ""
          : Ir.text(LLVM.LLVMGetInlineAsmAsmString(callee, length), length.get());
    }
  }

  /** A uniform value that was computed in a VGPR would be handed to an "s" operand as it is. */
  private void passInSgprs(LLVMValueRef call) {
    List<String> constraints;
    try (SizeTPointer length = new SizeTPointer(1)) {
      var text = LLVM.LLVMGetInlineAsmConstraintString(LLVM.LLVMGetCalledValue(call), length);
      constraints = List.of(Ir.text(text, length.get()).split(",", -1));
    }
    List<String> inputs = new ArrayList<>(constraints);
    inputs.removeIf(constraint -> constraint.matches("=[^*].*|[~!].*|"));
    for (int i = 0; i < inputs.size(); i++) {
      String input = inputs.get(i);
      String constraint = input.matches("\\d+") ? constraints.get(Integer.parseInt(input)) : input;
      LLVMValueRef operand = LLVM.LLVMGetOperand(call, i);
      if (constraint.matches("=?&?s")
          && IrEditor.width(operand) != 1
          && LLVM.LLVMIsAConstant(operand) == null) {
        editor.wrapOperand(call, i, editor::inSgprs);
      }
    }
  }

  /**
   * Operands that are known to have 24 bits are divided in float, and that quotient can be one too
   * high. LLVM 20 also cuts it to the operands' width, and takes sign bits for zeros. LLVM 23 has
   * the fault only where it does not optimise. Bytes and unsigned shorts are safe.
   */
  private void divideInFull(LLVMValueRef division, boolean signed) {
    int bits = IrEditor.width(division);
    LLVMValueRef divisor = LLVM.LLVMGetOperand(division, 1);
    if (bits <= (signed ? Byte.SIZE : Short.SIZE)
        || (bits <= Integer.SIZE && LLVM.LLVMIsAConstant(divisor) != null)) {
      return;
    }
    if (bits > Short.SIZE && bits < Integer.SIZE && !IrEditor.isVector(division)) {
      editor.wrapResult(
          division,
          _ -> {
            LLVMValueRef x = editor.resize(LLVM.LLVMGetOperand(division, 0), Integer.SIZE, signed);
            LLVMValueRef y = editor.resize(divisor, Integer.SIZE, signed);
            int opcode = LLVM.LLVMGetInstructionOpcode(division);
            return editor.resize(
                LLVM.LLVMBuildBinOp(editor.builder, opcode, editor.opaque(x), y, ""), bits, signed);
          });
    } else {
      editor.wrapOperand(division, 0, editor::opaque);
    }
  }

  /** Whether bit operations with a constant, such as a not, lead to this value. */
  private static boolean maySetHalf(LLVMValueRef value, int depth) {
    int opcode = LLVM.LLVMGetInstructionOpcode(value);
    if (depth == 0 || !BITWISE.contains(opcode)) {
      return false;
    }
    LLVMValueRef right = LLVM.LLVMGetOperand(value, 1);
    return (opcode != LLVM.LLVMAnd && LLVM.LLVMIsAConstantInt(right) != null)
        || maySetHalf(LLVM.LLVMGetOperand(value, 0), depth - 1)
        || maySetHalf(right, depth - 1);
  }

  /** Instruction selection takes {@code 0 - x} for the modifier -x, which is -0 where x is 0. */
  private void keepPositiveZero(LLVMValueRef subtraction) {
    if (LLVM.LLVMIsNull(LLVM.LLVMGetOperand(subtraction, 0)) != 0
        && (LLVM.LLVMGetFastMathFlags(subtraction) & LLVM.LLVMFastMathNoSignedZeros) == 0) {
      editor.wrapOperand(subtraction, 0, editor::opaque);
    }
  }

  private void hide(LLVMValueRef instruction) {
    if (IrEditor.width(instruction) != 1) {
      editor.wrapResult(instruction, editor::opaque);
    }
  }

  private List<LLVMValueRef> select(Integer... opcodes) {
    Set<Integer> wanted = Set.of(opcodes);
    return instructions.stream()
        .filter(instruction -> wanted.contains(LLVM.LLVMGetInstructionOpcode(instruction)))
        .toList();
  }
}
