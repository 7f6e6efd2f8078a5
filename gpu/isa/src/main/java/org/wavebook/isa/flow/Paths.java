package org.wavebook.isa.flow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.wavebook.isa.instruction.Operand;
import org.wavebook.isa.instruction.Trait;

/**
 * The paths through a graph, forwards or backwards, into functions and out of them. A path that
 * enters a function at one call leaves it at the same call. Each function is searched once for each
 * state in which it is entered, as in the tabulation of Reps, Horwitz and Sagiv, so recursion ends.
 */
public final class Paths {
  /** Where LLVM's calling convention has the return address. */
  private static final Operand RETURN_ADDRESS = new Operand.Sgpr(30, 2);

  private static final int NONE = -1;

  /** Sees the next instruction of a path, and returns the state after it, or null to stop. */
  public interface Visitor<S> {
    /** The state must have {@code equals}, and must not be changed later. */
    @Nullable S visit(int index, S state);
  }

  /** A step within a function, or one that enters or leaves {@code callee} for {@code call}. */
  private record Edge(int to, int call, int callee, boolean enters) {}

  private final ControlFlowGraph flow;
  private final boolean followsCalls;
  private final List<List<Edge>> successors = new ArrayList<>();
  private final List<List<Edge>> predecessors = new ArrayList<>();

  /** The instructions of each function that is called, with those that it jumps to. */
  private final Map<Integer, BitSet> bodies = new HashMap<>();

  private final Map<Integer, BitSet> callees = new HashMap<>();

  /** Without {@code followsCalls}, a call is an instruction like any other. */
  public Paths(ControlFlowGraph flow, boolean followsCalls) {
    this.flow = flow;
    this.followsCalls = followsCalls;
    int count = flow.code.size();
    for (int i = 0; i < count; i++) {
      successors.add(new ArrayList<>(2));
      predecessors.add(new ArrayList<>(2));
    }
    int[] calls = IntStream.range(0, followsCalls ? count : 0).filter(flow::isCall).toArray();
    Set<Operand> returnAddresses = new HashSet<>(Set.of(RETURN_ADDRESS));
    IntStream.of(calls).forEach(i -> returnAddresses.add(flow.code.get(i).operands().getFirst()));
    CallTargets targets = null;
    for (int i = 0; i < count; i++) {
      int from = i;
      boolean indirect = flow.jumps[i] < 0 && flow.code.get(i).is(Trait.INDIRECT_BRANCH);
      if (followsCalls && (indirect || flow.isCall(i))) {
        targets = targets == null ? new CallTargets(flow) : targets;
        if (!indirect) {
          callees.put(i, targets.of(i));
        } else if (!returnAddresses.contains(flow.code.get(i).operands().getLast())) {
          targets.of(i).stream().forEach(to -> link(from, to, NONE, NONE, false));
        }
      }
      if (flow.goesOn(i) && callees(i).isEmpty()) {
        link(i, i + 1, NONE, NONE, false);
      }
      if (flow.jumps[i] >= 0) {
        link(i, flow.jumps[i], NONE, NONE, false);
      }
    }
    Map<Integer, int[]> returns = new HashMap<>();
    for (int callee : IntStream.of(calls).flatMap(i -> callees(i).stream()).distinct().toArray()) {
      BitSet body = reach(callee, false);
      bodies.put(callee, body);
      returns.put(callee, body.stream().filter(this::isReturn).toArray());
    }
    for (int call : calls) {
      for (int callee : callees(call).stream().toArray()) {
        link(call, callee, call, callee, true);
        for (int last : flow.goesOn(call) ? returns.getOrDefault(callee, new int[0]) : new int[0]) {
          link(last, call + 1, call, callee, false);
        }
      }
    }
  }

  private void link(int from, int to, int call, int callee, boolean enters) {
    successors.get(from).add(new Edge(to, call, callee, enters));
    predecessors.get(to).add(new Edge(from, call, callee, !enters));
  }

  private boolean isReturn(int index) {
    return flow.code.get(index).is(Trait.INDIRECT_BRANCH) && successors.get(index).isEmpty();
  }

  /** Where an instruction calls; nowhere if it is no call, or if the callee is not in the graph. */
  public BitSet callees(int index) {
    return callees.getOrDefault(index, new BitSet());
  }

  /** Whether some call goes to an instruction. */
  public boolean isCalled(int index) {
    return bodies.containsKey(index);
  }

  /** Whether the graph shows where every path goes after an instruction. */
  public boolean isFollowed(int index) {
    return flow.isCall(index) ? !followsCalls || !callees(index).isEmpty() : !isReturn(index);
  }

  /** The instructions that may run from one on until its function returns. */
  public BitSet reach(int first, boolean inCallees) {
    BitSet reached = new BitSet();
    Deque<Integer> open = new ArrayDeque<>(List.of(first));
    while (!open.isEmpty()) {
      int index = open.pop();
      if (!reached.get(index)) {
        reached.set(index);
        successors.get(index).stream()
            .filter(e -> e.call() == NONE)
            .forEach(e -> open.push(e.to()));
        if (flow.goesOn(index)) {
          open.push(index + 1);
        }
        if (inCallees) {
          callees(index).stream().forEach(open::push);
        }
      }
    }
    return reached;
  }

  /** Visits what may run after an instruction, once for each distinct state. */
  public <S> void forward(int from, S start, Visitor<S> visitor) {
    new Search<>(successors, visitor).run(from, start);
  }

  /** Visits what may have run before an instruction, the latest first. */
  public <S> void backward(int from, S start, Visitor<S> visitor) {
    new Search<>(predecessors, visitor).run(from, start);
  }

  /**
   * A function that a search has entered in one state; {@code callee} is none for the outermost.
   */
  private record Frame<S>(int callee, @Nullable S state) {}

  /** An instruction that has been visited. */
  private record Place<S>(int index, S state, Frame<S> frame) {}

  private record Caller<S>(int call, Frame<S> frame) {}

  private final class Search<S> {
    private final List<List<Edge>> edges;
    private final Visitor<S> visitor;
    private final Deque<Place<S>> open = new ArrayDeque<>();
    private final Set<Place<S>> seen = new HashSet<>();
    private final Map<Frame<S>, Set<Caller<S>>> callers = new HashMap<>();

    /** The places from which each frame can be left. */
    private final Map<Frame<S>, List<Place<S>>> exits = new HashMap<>();

    Search(List<List<Edge>> edges, Visitor<S> visitor) {
      this.edges = edges;
      this.visitor = visitor;
    }

    void run(int from, S start) {
      open.push(new Place<>(from, start, new Frame<>(NONE, null)));
      while (!open.isEmpty()) {
        Place<S> at = open.pop();
        List<Edge> next = edges.get(at.index());
        if (isStraight(at.index(), next) || seen.add(at)) {
          leave(at, next);
        }
      }
    }

    private boolean isStraight(int index, List<Edge> next) {
      int step = edges == successors ? 1 : -1;
      return next.size() == 1
          && next.getFirst().call() == NONE
          && next.getFirst().to() == index + step;
    }

    private void leave(Place<S> at, List<Edge> next) {
      BitSet body = bodies.get(at.frame().callee());
      boolean isExit = false;
      for (Edge edge : next) {
        if (edge.call() != NONE && edge.enters()) {
          enter(at, edge);
        } else if (body == null || (edge.call() == NONE && body.get(edge.to()))) {
          go(edge, at.state(), at.frame());
        } else {
          isExit |= edge.callee() == at.frame().callee();
        }
      }
      if (isExit) {
        exits.computeIfAbsent(at.frame(), _ -> new ArrayList<>()).add(at);
        callers.getOrDefault(at.frame(), Set.of()).forEach(caller -> resume(at, caller));
      }
    }

    private void enter(Place<S> at, Edge edge) {
      Frame<S> frame = new Frame<>(edge.callee(), at.state());
      Caller<S> caller = new Caller<>(edge.call(), at.frame());
      if (callers.computeIfAbsent(frame, _ -> new LinkedHashSet<>()).add(caller)) {
        exits.getOrDefault(frame, List.of()).forEach(exit -> resume(exit, caller));
      }
      go(edge, at.state(), frame);
    }

    private void resume(Place<S> exit, Caller<S> caller) {
      for (Edge edge : edges.get(exit.index())) {
        if (!edge.enters()
            && edge.call() == caller.call()
            && edge.callee() == exit.frame().callee()) {
          go(edge, exit.state(), caller.frame());
        }
      }
    }

    private void go(Edge edge, S before, Frame<S> frame) {
      S state = visitor.visit(edge.to(), before);
      if (state != null) {
        open.push(new Place<>(edge.to(), state, frame));
      }
    }
  }
}
