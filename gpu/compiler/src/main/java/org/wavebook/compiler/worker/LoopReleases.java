package org.wavebook.compiler.worker;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;

/**
 * Finds the releases that an access of a loop's last turn may reach in flight. LLVM 20 drops a
 * release's wait on its first pass over a loop if nothing is in flight then, and does not put it
 * back once it has seen the back edge.
 */
final class LoopReleases {
  /** An instruction on a path back from a release, and whether that has gone over a back edge. */
  private record Step(LLVMValueRef instruction, boolean isLastTurn) {}

  /** Each block's place in postorder. An edge that does not lead to a lower one is a back edge. */
  private final Map<LLVMValueRef, Integer> postorder = new HashMap<>();

  LoopReleases(LLVMValueRef function) {
    Set<LLVMValueRef> seen = new HashSet<>();
    Deque<LLVMValueRef> open = new ArrayDeque<>(List.of(blockOf(Ir.start(function))));
    while (!open.isEmpty()) {
      LLVMValueRef block = open.getFirst();
      if (seen.add(block)) {
        Ir.operands(LLVM.LLVMGetBasicBlockTerminator(LLVM.LLVMValueAsBasicBlock(block))).stream()
            .filter(next -> LLVM.LLVMValueIsBasicBlock(next) != 0 && !seen.contains(next))
            .forEach(open::push);
      } else {
        postorder.putIfAbsent(open.pop(), postorder.size());
      }
    }
  }

  /**
   * Whether that may happen to a release's wait for one address space.
   *
   * @param waits the releases that wait for that space
   */
  boolean mayLoseWait(LLVMValueRef release, int space, Predicate<LLVMValueRef> waits) {
    Set<Step> seen = new HashSet<>();
    Deque<Step> open = new ArrayDeque<>(before(new Step(release, false)));
    while (!open.isEmpty()) {
      Step step = open.remove();
      LLVMValueRef instruction = step.instruction();
      boolean accesses = accesses(instruction, space);
      if (accesses && step.isLastTurn()) {
        return true;
      }
      // A store of this turn is in flight on the first pass too, which keeps the wait.
      boolean keepsWait = accesses && LLVM.LLVMIsAStoreInst(instruction) != null;
      if (!keepsWait && !waits.test(instruction)) {
        before(step).stream().filter(seen::add).forEach(open::add);
      }
    }
    return false;
  }

  private List<Step> before(Step step) {
    LLVMValueRef previous = LLVM.LLVMGetPreviousInstruction(step.instruction());
    if (previous != null) {
      return List.of(new Step(previous, step.isLastTurn()));
    }
    LLVMValueRef block = blockOf(step.instruction());
    return Ir.users(block).stream()
        .filter(user -> LLVM.LLVMIsAInstruction(user) != null)
        .filter(branch -> postorder.containsKey(blockOf(branch)))
        .map(
            branch ->
                new Step(branch, step.isLastTurn() || placeOf(blockOf(branch)) <= placeOf(block)))
        .toList();
  }

  private int placeOf(LLVMValueRef block) {
    return Objects.requireNonNull(postorder.get(block));
  }

  private static LLVMValueRef blockOf(LLVMValueRef instruction) {
    return LLVM.LLVMBasicBlockAsValue(LLVM.LLVMGetInstructionParent(instruction));
  }

  private static boolean accesses(LLVMValueRef instruction, int space) {
    List<LLVMValueRef> pointers =
        switch (Ir.opcode(instruction)) {
          case LLVM.LLVMLoad, LLVM.LLVMAtomicRMW, LLVM.LLVMAtomicCmpXchg ->
              List.of(LLVM.LLVMGetOperand(instruction, 0));
          case LLVM.LLVMStore -> List.of(LLVM.LLVMGetOperand(instruction, 1));
          case LLVM.LLVMCall -> Ir.operands(instruction).reversed().stream().skip(1).toList();
          default -> List.of();
        };
    return pointers.stream()
        .map(SourceArrays::space)
        .anyMatch(s -> s == space || s == SourceArrays.FLAT);
  }
}
