package org.wavebook.isa.flow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.wavebook.isa.analysis.Block;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.object.CodeObject;

/** The instructions of some functions in one list, with their effects, blocks and loops. */
public final class ControlFlowGraph {
  /** A long jump adds an offset to s_getpc_b64's result, at most this many instructions back. */
  private static final int LONG_JUMP = 8;

  public final List<Instruction> code;
  public final List<Effects> effects;

  /** The first instruction of each function. */
  final BitSet entries = new BitSet();

  /** Where each instruction branches to, or -1. */
  public final int[] jumps;

  private final Map<Long, Integer> byAddress = new HashMap<>();

  public final List<Block> blocks;
  public final int waveSize;

  /** The loops, by the position of their headers. */
  public final List<Loop> loops = new ArrayList<>();

  /**
   * A natural loop.
   *
   * @param header the index of its first instruction
   * @param members the indices of its instructions, those of inner loops included
   * @param depth 1 for an outermost loop
   */
  public record Loop(int header, BitSet members, int depth) {}

  /** The graph of a code object's functions, whose branches go to addresses. */
  public ControlFlowGraph(List<CodeObject.Function> functions, int waveSize) {
    this(functions, waveSize, null);
  }

  /**
   * With {@code targets}, which gives the value of {@link #jumps}, for code that has no addresses.
   */
  public ControlFlowGraph(
      List<CodeObject.Function> functions, int waveSize, @Nullable IntUnaryOperator targets) {
    this.waveSize = waveSize;
    code = new ArrayList<>();
    for (CodeObject.Function function : functions) {
      entries.set(code.size(), !function.instructions().isEmpty());
      code.addAll(function.instructions());
    }
    effects = code.stream().map(instruction -> Effects.of(instruction, waveSize)).toList();
    for (int i = 0; i < code.size(); i++) {
      byAddress.put(code.get(i).address(), i);
    }
    jumps =
        IntStream.range(0, code.size())
            .map(targets != null ? targets : i -> indexAt(target(i).orElse(-1)))
            .toArray();
    blocks = split();
  }

  /** Whether the instruction after this one can run next. */
  public boolean goesOn(int index) {
    return index + 1 < code.size()
        && !entries.get(index + 1)
        && !code.get(index).is(Trait.NO_FALL_THROUGH);
  }

  /** Whether an instruction switches on again the lanes that a branch or a loop had set aside. */
  public static boolean reconverges(Instruction instruction) {
    return instruction.is(Trait.JOINS_MASKS)
        && instruction.operands().getFirst() instanceof Operand.Sgpr(int first, _)
        && first == Operand.Sgpr.EXEC;
  }

  /** Whether an instruction writes either half of EXEC. */
  public boolean writesExec(int index) {
    List<Integer> writes = effects.get(index).writes();
    return writes.contains(Operand.Sgpr.EXEC) || writes.contains(Operand.Sgpr.EXEC + 1);
  }

  /** The index of the instruction at an address, or -1. */
  int indexAt(long address) {
    return byAddress.getOrDefault(address, -1);
  }

  /** Whether an instruction calls a function. */
  public boolean isCall(int index) {
    return code.get(index).is(Trait.CALL);
  }

  private OptionalLong target(int index) {
    Instruction jump = code.get(index);
    return jump.is(Trait.INDIRECT_BRANCH) ? fromPc(index) : jump.branchTarget();
  }

  /** A jump's target, where the code just before it adds an offset to s_getpc_b64's result. */
  private OptionalLong fromPc(int index) {
    Instruction jump = code.get(index);
    long offset = 0;
    for (int i = index - 1; i >= Math.max(index - LONG_JUMP, 0); i--) {
      Instruction earlier = code.get(i);
      if (earlier.opcode().isNamed("s_add_co_u32")
          && earlier.operands().getLast() instanceof Operand.Bits(long bits, _)) {
        offset = (int) bits;
      } else if (earlier.is(Trait.READS_PC)
          && earlier.operands().getFirst().equals(jump.operands().getLast())) {
        return OptionalLong.of(earlier.address() + earlier.size() + offset);
      }
    }
    return OptionalLong.empty();
  }

  private List<Block> split() {
    BitSet leaders = (BitSet) entries.clone();
    for (int i = 0; i < code.size(); i++) {
      if (jumps[i] >= 0) {
        leaders.set(jumps[i]);
      }
      if (jumps[i] >= 0 || !goesOn(i)) {
        leaders.set(i + 1);
      }
    }
    int[] starts = leaders.stream().toArray();
    List<List<Integer>> successors = new ArrayList<>();
    for (int b = 0; b + 1 < starts.length; b++) {
      int last = starts[b + 1] - 1;
      successors.add(
          IntStream.of(goesOn(last) ? last + 1 : -1, jumps[last])
              .filter(next -> next >= 0)
              .mapToObj(next -> Arrays.binarySearch(starts, next))
              .toList());
    }
    int[] depths = findLoops(successors, starts);
    List<Block> found = new ArrayList<>();
    for (int b = 0; b < successors.size(); b++) {
      boolean masks = IntStream.range(starts[b], starts[b + 1]).anyMatch(this::writesExec);
      found.add(
          new Block(
              starts[b],
              starts[b + 1],
              depths[b],
              exit(starts[b], starts[b + 1] - 1),
              successors.get(b),
              masks));
    }
    return List.copyOf(found);
  }

  private Block.Exit exit(int first, int last) {
    if (jumps[last] < 0) {
      return goesOn(last) ? Block.Exit.FALL_THROUGH : Block.Exit.END;
    } else if (!goesOn(last)) {
      return Block.Exit.JUMP;
    }
    // With EXEC left as it was, the compiler uses a branch on it as one that always goes one way.
    int mask = last;
    while (mask >= first && !writesExec(mask)) {
      mask--;
    }
    return code.get(last).is(Trait.READS_EXEC)
            && mask >= first
            && !code.get(mask).is(Trait.JOINS_MASKS)
        ? Block.Exit.DIVERGENT
        : Block.Exit.UNIFORM;
  }

  /**
   * An edge to a block that a depth-first search is still inside closes a loop. The loop is those
   * blocks found from its header that reach such an edge.
   */
  private int[] findLoops(List<List<Integer>> successors, int[] starts) {
    int count = successors.size();
    List<List<Integer>> predecessors = new ArrayList<>();
    successors.forEach(_ -> predecessors.add(new ArrayList<>()));
    int[] entered = new int[count];
    int[] left = new int[count];
    int[] tried = new int[count];
    int clock = 0;
    Deque<Integer> open = new ArrayDeque<>();
    for (int root = 0; root < count; root++) {
      if (entered[root] == 0) {
        entered[root] = ++clock;
        open.push(root);
      }
      while (!open.isEmpty()) {
        int block = open.element();
        if (tried[block] == successors.get(block).size()) {
          left[open.pop()] = ++clock;
          continue;
        }
        int next = successors.get(block).get(tried[block]++);
        predecessors.get(next).add(block);
        if (entered[next] == 0) {
          entered[next] = ++clock;
          open.push(next);
        }
      }
    }
    int[] depths = new int[count];
    Map<Integer, BitSet> members = new TreeMap<>();
    for (int header = 0; header < count; header++) {
      open.addAll(predecessors.get(header));
      while (!open.isEmpty()) {
        int block = open.pop();
        if (entered[header] <= entered[block]
            && left[block] <= left[header]
            && !members.computeIfAbsent(header, _ -> new BitSet()).get(starts[block])) {
          members.computeIfAbsent(header, _ -> new BitSet()).set(starts[block], starts[block + 1]);
          depths[block]++;
          open.addAll(predecessors.get(block));
        }
      }
    }
    members.forEach((header, body) -> loops.add(new Loop(starts[header], body, depths[header])));
    return depths;
  }
}
