package org.wavebook.runtime.spi;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.wavebook.isa.Target;
import org.wavebook.isa.instruction.MachineOpcode;

/**
 * A way in which an emulator watches a launch: checks, a trace or a profile. It is found by the
 * type of its request.
 *
 * @param work takes the request, and what gives the launch with its buffers as they were at first
 */
public record Instrument<Q, R>(Class<Q> requestType, BiFunction<Q, Supplier<Dispatch>, R> work) {
  /**
   * Asks for every check. A fault is one of the findings.
   *
   * @param nan whether to look for NaNs and infinities too
   * @param builds gives the kernel, compiled again with a flag that instruments it. If it cannot,
   *     it throws a {@code WavebookException} whose message is a clause that says why
   */
  public record CheckRequest(boolean nan, Function<String, Backend.Function> builds) {}

  /**
   * What the checks found.
   *
   * @param omitted how many more findings there are, past the limit
   * @param unchecked what was not looked for
   */
  public record Verdict<F>(List<F> findings, int omitted, List<String> unchecked) {}

  /**
   * The steps of a traced wave.
   *
   * @param first the registers that the wave had at the first of them
   * @param variables the source variables in scope after each step
   * @param whyNoVariables a clause that says why the code has none, or ""
   * @param total how many instructions it ran in all
   * @param fault the account of a fault that ended the launch, or ""
   */
  public record TracedWave<R, S, V>(
      Target target,
      int waveSize,
      List<R> first,
      List<S> steps,
      List<List<V>> variables,
      String whyNoVariables,
      long total,
      String fault) {}

  /**
   * Asks for a plain run that goes on past an access outside LDS, as hardware does.
   *
   * @param overrun is given the account of the first such access, and its line
   * @param missingWait is given the same for the waits that handwritten assembly lacks
   */
  public record LenientRequest(
      ObjIntConsumer<String> overrun, ObjIntConsumer<String> missingWait) {}

  /** Asks for {@link Executed}, and for the launch to be stopped after so many instructions. */
  public record CountRequest(long budget) {}

  /**
   * What a launch ran. An instruction counts once for each wave that runs it.
   *
   * @param opcodes has each half of a dual-issue pair
   * @param longestWave the instructions of the wave that ran most
   * @param loadRounds the most times that a wave issued vector loads and then waited for one
   */
  public record Executed(
      long instructions,
      Map<MachineOpcode, Long> opcodes,
      long waves,
      long longestWave,
      int loadRounds) {}
}
