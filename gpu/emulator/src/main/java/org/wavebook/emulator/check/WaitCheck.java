package org.wavebook.emulator.check;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.Places;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.flow.WaitQueue;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Waits;
import org.wavebook.isa.processor.Processor;
import org.wavebook.runtime.Finding;

/** Finds a register that is used while the load into it may still be in flight. */
final class WaitCheck {
  /** The latest load into each register of a wave, with its ticket. */
  private static final class State {
    final WaitQueue queue;
    final @Nullable InstructionFacts[] loads = new InstructionFacts[Effects.REGISTERS];
    final long[] tickets = new long[Effects.REGISTERS];

    State(WaitQueue queue) {
      this.queue = queue;
    }

    @Nullable InstructionFacts pending(int register) {
      InstructionFacts load = loads[register];
      if (load != null && !queue.isPending(tickets[register], load.waits)) {
        loads[register] = null;
        return null;
      }
      return load;
    }

    /**
     * Comes before the queue sees the instruction. Gives an account of each register used early.
     */
    void before(InstructionFacts facts, Processor processor, Consumer<Supplier<String>> sink) {
      for (int register : facts.reads) {
        use(facts, register, true, processor, sink);
      }
      for (int register : facts.writes) {
        use(facts, register, false, processor, sink);
      }
      if (facts.isCounted) {
        long ticket = queue.last() + 1;
        for (int register : facts.writes) {
          loads[register] = facts;
          tickets[register] = ticket;
        }
      }
    }

    private void use(
        InstructionFacts facts,
        int register,
        boolean read,
        Processor processor,
        Consumer<Supplier<String>> sink) {
      InstructionFacts load = pending(register);
      // Loads of one kind write their registers in order.
      if (load == null
          || (!read
              && facts.waits.inOrder()
              && load.waits.inOrder()
              && facts.waits.raisedBits() == load.waits.raisedBits())) {
        return;
      }
      sink.accept(
          () ->
              "%s is %s before the load into it has been waited for. Put %s before this.\nthe load: %s"
                  .formatted(
                      Effects.name(register),
                      read ? "read" : "overwritten",
                      String.join(
                          " and ",
                          Waits.instructions(
                              queue.waitFor(tickets[register], load.waits), processor)),
                      Places.of(load.step.instruction())));
    }
  }

  private final Reporter reporter;
  private final Processor processor;
  private final State[] states;

  WaitCheck(Reporter reporter, WaitQueues queues) {
    this.reporter = reporter;
    processor = reporter.subject.processor();
    states =
        IntStream.range(0, reporter.subject.waves())
            .mapToObj(number -> new State(queues.of(number)))
            .toArray(State[]::new);
  }

  /** Whether no load into any of these registers is in flight. */
  boolean areReady(int number, int[] registers) {
    for (int register : registers) {
      if (states[number].pending(register) != null) {
        return false;
      }
    }
    return true;
  }

  /** Comes before the wave's queue sees the instruction. */
  void before(int number, Wave wave, InstructionFacts facts) {
    states[number].before(
        facts,
        processor,
        account ->
            reporter.report(
                Finding.Kind.MISSING_WAIT, facts.step, number, wave.firstLane(), account));
  }

  /**
   * The instructions that use a register early whenever its load runs, since no branch lies between
   * the two, each with its message. A launch need not reach them.
   */
  static Map<Instruction, String> inStraightCode(
      ControlFlowGraph flow, Processor processor, IntFunction<InstructionFacts> factsAt) {
    Map<Instruction, String> found = new LinkedHashMap<>();
    State state = new State(new WaitQueue());
    for (int i = 0; i < flow.code.size(); i++) {
      InstructionFacts facts = factsAt.apply(i);
      Instruction instruction = flow.code.get(i);
      state.before(
          facts,
          processor,
          account ->
              found.computeIfAbsent(
                  instruction,
                  _ -> account.get().replace("\n", "\n  " + Places.of(instruction) + "\n  ")));
      if (facts.isCounted) {
        state.queue.issue(facts.waits);
      } else if (facts.isWait) {
        state.queue.await(facts.waits);
      } else if (flow.jumps[i] >= 0 || flow.isCall(i) || !flow.goesOn(i)) {
        state.queue.drain();
      }
    }
    return found;
  }
}
