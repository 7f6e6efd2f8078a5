package org.wavebook.emulator.observe;

import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.wavebook.runtime.spi.Dispatch;

/**
 * How a launch is watched.
 *
 * @param observers makes one for each thread, from the instructions of the loaded code
 * @param blocks how many blocks are run
 * @param blockAt the number in the grid of each of them, in the order in which they are started
 * @param watched which of them the observers see; the others run at full speed
 * @param mostThreads 1 if the blocks must be seen one after another
 */
public record Watch(
    Function<List<LoadedInstruction>, Observer> observers,
    long blocks,
    LongUnaryOperator blockAt,
    LongPredicate watched,
    int mostThreads) {
  @SuppressWarnings("UnnecessaryLambda") // Known by its identity.
  private static final LongUnaryOperator IN_ORDER = block -> block;

  @SuppressWarnings("UnnecessaryLambda")
  private static final LongPredicate NONE = _ -> false;

  @SuppressWarnings("UnnecessaryLambda")
  private static final LongUnaryOperator INTERLEAVED = block -> block;

  /**
   * The start of a launch's first blocks, whose waves take short turns, the last first. It may end
   * before they do, so it is only for a rehearsal. Each block has its own observer.
   */
  public static Watch interleaved(
      long blocks, Function<List<LoadedInstruction>, Observer> observers) {
    return new Watch(observers, blocks, INTERLEAVED, _ -> true, 1);
  }

  /** Whether it is {@link #interleaved}. */
  public boolean isInterleaved() {
    return blockAt.equals(INTERLEAVED);
  }

  /** Whether it runs the blocks in the grid's order, and sees none. */
  public boolean isPlain() {
    return blockAt.equals(IN_ORDER) && watched.equals(NONE);
  }

  /** Every block of a launch, at full speed. */
  public static Watch nothing(Dispatch dispatch) {
    return new Watch(
        _ -> Observer.NOBODY, dispatch.grid().count(), IN_ORDER, NONE, Integer.MAX_VALUE);
  }

  /** Every block of a launch, one after another unless they wait for each other. */
  public static Watch inTurn(
      Dispatch dispatch, Function<List<LoadedInstruction>, Observer> observers) {
    return new Watch(observers, dispatch.grid().count(), block -> block, _ -> true, 1);
  }

  /** Every block of a launch, on any number of threads. */
  public static Watch all(
      Dispatch dispatch, Function<List<LoadedInstruction>, Observer> observers) {
    return new Watch(
        observers, dispatch.grid().count(), block -> block, _ -> true, Integer.MAX_VALUE);
  }
}
