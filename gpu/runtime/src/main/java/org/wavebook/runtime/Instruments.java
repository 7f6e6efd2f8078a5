package org.wavebook.runtime;

import java.lang.ref.Reference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.wavebook.runtime.internal.measure.HeldOutput;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.Dispatch;
import org.wavebook.runtime.spi.Instrument;
import org.wavebook.runtime.spi.Instrument.TracedWave;
import org.wavebook.runtime.spi.Profiler;

/** Runs a launch under one of the emulator's instruments, wherever its buffers are. */
final class Instruments {
  private Instruments() {}

  /**
   * A launch on a real GPU is emulated on copies, and then runs there too if {@code isSafe} holds
   * for the result.
   */
  static <T> T debug(
      PreparedLaunch launch, BiFunction<Backend, Dispatch, T> work, Predicate<T> isSafe) {
    try {
      if (!launch.device().backend().instruments().isEmpty()) {
        launch.memory().beforeLaunch();
        return work.apply(launch.device().backend(), launch.dispatch());
      }
      launch.memory().awaitConflicts();
      HeldOutput output = new HeldOutput();
      T result;
      try (EmulatorCopy copy = new EmulatorCopy(launch, launch.device().target())) {
        result = output.hold(() -> work.apply(copy.backend(), copy.dispatch()));
      }
      if (isSafe.test(result)) {
        launch.launch();
      } else {
        output.print();
      }
      return result;
    } finally {
      Reference.reachabilityFence(launch);
    }
  }

  /** Runs a launch once. The emulator reports an overrun of LDS or a missing wait, and goes on. */
  static void launchLeniently(PreparedLaunch launch, Consumer<Finding> survived) {
    Backend backend = launch.device().backend();
    if (!backend.sharesMemory()) {
      launch.launch();
      return;
    }
    launch.memory().beforeLaunch();
    Object _ =
        run(
            backend,
            new Instrument.LenientRequest(
                (text, line) ->
                    survived.accept(new Finding(Finding.Kind.OUT_OF_BOUNDS, line, text)),
                (text, line) ->
                    survived.accept(new Finding(Finding.Kind.MISSING_WAIT, line, text))),
            launch::dispatch);
  }

  static Instrument.Verdict<Finding> check(
      Kernel kernel, boolean nan, Backend emulator, Dispatch dispatch) {
    return run(
        emulator,
        new Instrument.CheckRequest(
            nan, flag -> kernel.program().instrumented(kernel, emulator, flag)),
        () -> dispatch);
  }

  static TracedWave<Trace.Register, Trace.Step, Trace.Value> trace(
      Backend emulator, Dispatch dispatch, Trace.Focus focus) {
    return run(emulator, focus, () -> dispatch);
  }

  /** Runs a launch on copies of its buffers, until it ends or has run more than the budget. */
  static Instrument.Executed count(PreparedLaunch launch, long budget) {
    try (EmulatorCopy copy = new EmulatorCopy(launch, launch.device().target())) {
      return run(copy.backend(), new Instrument.CountRequest(budget), copy::dispatch);
    }
  }

  static Profiler.Counts<Counter> profile(
      Backend emulator, Supplier<Dispatch> fresh, Profiler.Request request) {
    return run(emulator, request, fresh);
  }

  // Each type of request has one type of result, which the methods above state.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <Q, R> R run(Backend emulator, Q request, Supplier<Dispatch> launch) {
    Instrument<?, ?> instrument =
        emulator.instruments().stream()
            .filter(each -> each.requestType().isInstance(request))
            .findFirst()
            .orElseThrow();
    return ((Instrument<Q, R>) instrument).work().apply(request, launch);
  }
}
