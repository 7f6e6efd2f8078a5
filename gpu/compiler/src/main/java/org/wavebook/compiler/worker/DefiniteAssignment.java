package org.wavebook.compiler.worker;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bytedeco.llvm.LLVM.LLVMBasicBlockRef;
import org.bytedeco.llvm.LLVM.LLVMTargetDataRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;

/** Finds the local variables of a function that some path may use before it has set them whole. */
final class DefiniteAssignment {
  /** Clang sets these of its own on every path on which it reads them. */
  private static final Pattern CLANGS_OWN = Pattern.compile("cleanup\\.|cond-cleanup");

  private enum Event {
    STARTS_LIFE,
    SET,
    USED
  }

  private final LLVMValueRef function;
  private final LLVMTargetDataRef layout;
  private final Map<LLVMValueRef, Integer> positions = new HashMap<>();

  private DefiniteAssignment(LLVMValueRef function) {
    this.function = function;
    layout = LLVM.LLVMGetModuleDataLayout(LLVM.LLVMGetGlobalParent(function));
    Ir.instructions(function).forEach(instruction -> positions.put(instruction, positions.size()));
  }

  /** Takes a front end's function. Wavebook's own headers have none. */
  static Stream<LLVMValueRef> unsetVariables(LLVMValueRef function) {
    List<LLVMValueRef> locals = Ir.locals(function);
    return locals.isEmpty() || IrReader.isInDeviceHeader(function)
        ? Stream.empty()
        : locals.stream()
            .filter(alloca -> !CLANGS_OWN.matcher(Ir.name(alloca)).lookingAt())
            .filter(new DefiniteAssignment(function)::mayBeUnset);
  }

  private boolean mayBeUnset(LLVMValueRef alloca) {
    Map<LLVMBasicBlockRef, NavigableMap<Integer, Event>> events = new HashMap<>();
    collect(alloca, LLVM.LLVMABISizeOfType(layout, LLVM.LLVMGetAllocatedType(alloca)), events);
    // The blocks at whose start it must be set. After a use it is, or that use has been found.
    Deque<LLVMBasicBlockRef> open = new ArrayDeque<>();
    for (var inBlock : events.entrySet()) {
      List<Event> inOrder = List.copyOf(inBlock.getValue().values());
      if (Collections.indexOfSubList(inOrder, List.of(Event.STARTS_LIFE, Event.USED)) >= 0) {
        return true;
      } else if (inOrder.getFirst() == Event.USED) {
        open.add(inBlock.getKey());
      }
    }
    Set<LLVMBasicBlockRef> seen = new HashSet<>();
    while (!open.isEmpty()) {
      LLVMBasicBlockRef block = open.remove();
      if (block.equals(LLVM.LLVMGetEntryBasicBlock(function))) {
        return true;
      }
      for (LLVMValueRef branch : Ir.users(LLVM.LLVMBasicBlockAsValue(block))) {
        LLVMBasicBlockRef earlier =
            LLVM.LLVMIsAInstruction(branch) == null ? block : LLVM.LLVMGetInstructionParent(branch);
        NavigableMap<Integer, Event> there = events.get(earlier);
        if (there != null && there.lastEntry().getValue() == Event.STARTS_LIFE) {
          return true;
        } else if (there == null && seen.add(earlier)) {
          open.add(earlier);
        }
      }
    }
    return false;
  }

  private void collect(
      LLVMValueRef pointer,
      long bytes,
      Map<LLVMBasicBlockRef, NavigableMap<Integer, Event>> events) {
    for (LLVMValueRef user : Ir.users(pointer)) {
      String callee = Ir.callee(user);
      if (Ir.opcode(user) == LLVM.LLVMAddrSpaceCast) {
        collect(user, bytes, events);
      } else if (!callee.startsWith("llvm.lifetime.end")) {
        events
            .computeIfAbsent(LLVM.LLVMGetInstructionParent(user), _ -> new TreeMap<>())
            .put(
                positions.get(user),
                callee.startsWith("llvm.lifetime.start")
                    ? Event.STARTS_LIFE
                    : setsWhole(user, pointer, bytes) ? Event.SET : Event.USED);
      }
    }
  }

  private boolean setsWhole(LLVMValueRef user, LLVMValueRef pointer, long bytes) {
    if (LLVM.LLVMIsAStoreInst(user) != null) {
      return LLVM.LLVMGetOperand(user, 1).equals(pointer)
          && LLVM.LLVMStoreSizeOfType(layout, LLVM.LLVMTypeOf(LLVM.LLVMGetOperand(user, 0)))
              >= bytes;
    }
    return LLVM.LLVMIsAMemIntrinsic(user) != null
        && LLVM.LLVMGetOperand(user, 0).equals(pointer)
        && Ir.isConstant(LLVM.LLVMGetOperand(user, 2), bytes);
  }
}
