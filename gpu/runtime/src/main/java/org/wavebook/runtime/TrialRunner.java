package org.wavebook.runtime;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.wavebook.WavebookException;
import org.wavebook.model.GpuModel;
import org.wavebook.runtime.internal.measure.HeldOutput;
import org.wavebook.runtime.internal.measure.MeasureOptions;
import org.wavebook.runtime.internal.memory.StaleOutputs;
import org.wavebook.runtime.internal.sweep.Space.Point;
import org.wavebook.runtime.internal.sweep.Space.Role;

/** Checks and times the variants of a sweep on one device, one at a time. */
final class TrialRunner {
  private static final Duration FIRST_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(20);
  private static final int SLOWEST_FACTOR = 50;

  /** What tells one compile from another. */
  record Recipe(Kernel kernel, List<String> flags, Device device) {
    Kernel compile() {
      Kernel compiled =
          flags.isEmpty()
              ? kernel.forTarget(device.target())
              : kernel.withFlags(flags, device.target());
      compiled.signatureFor(device.info().architecture());
      return compiled;
    }
  }

  private final Sweep.Plan plan;
  private final Consumer<Variant> body;
  private final Device device;

  /** The longest that a variant of each problem has taken. */
  private final Map<List<Integer>, Duration> longest = new HashMap<>();

  /** Whether the body calls expect. Until that is known, it runs under the emulator's checks. */
  private Optional<Boolean> bodyExpects = Optional.empty();

  TrialRunner(Sweep.Plan plan, Consumer<Variant> body, Device device) {
    this.plan = plan;
    this.body = body;
    this.device = device;
  }

  Recipe recipe(Point point) {
    return new Recipe(plan.kernels.get(point.kernelIndex()), point.flags(), deviceOf(point));
  }

  /** The variant for a constraint, which compiles only if that asks for its kernel. */
  Variant variant(Point point) {
    return new Variant(point.parameters(), () -> recipe(point).compile(), deviceOf(point), null);
  }

  /** Marks whatever goes wrong as the variant's failure, but for an interrupt. */
  Trial attempt(Point point, Supplier<Kernel> compiled) {
    Attempt attempt = new Attempt(point);
    Trial.Outcome outcome;
    try {
      attempt.compile(compiled);
      long start = System.nanoTime();
      outcome = attempt.time();
      longest.merge(
          point.problem(),
          Duration.ofNanos(System.nanoTime() - start),
          (a, b) -> Collections.max(List.of(a, b)));
    } catch (RuntimeException | Error e) {
      outcome = Trial.Outcome.failed(describe(e));
    }
    Trial.Origin origin = origin(point, attempt.kernel);
    String label = point.label().isEmpty() ? origin.kernel() : point.label();
    long size = point.value(Role.SIZE).map(Long::parseLong).orElse(attempt.size);
    return new Trial(
        new Trial.Setting(label, size, point.parameters(), "", 0),
        origin,
        outcome,
        attempt.digests.toMap(),
        false);
  }

  /**
   * Gives the one of some earlier trials of this point that trying it would repeat. A trial that
   * was saved without digests cannot be told to, so it is not given.
   *
   * @throws WavebookException if it would repeat none, with the cause, such as "another source"
   */
  Optional<Trial> repeated(Point point, Supplier<Kernel> compiled, List<Trial> earlier) {
    Attempt attempt = new Attempt(point);
    Trial.Origin now = origin(point, attempt.kernel);
    List<Trial> alike =
        earlier.stream()
            .filter(old -> now.equals(old.origin().with(List.of(), now.toolchain())))
            .toList();
    List<Trial> verifiable = alike.stream().filter(old -> !old.digests().isEmpty()).toList();
    if (alike.isEmpty()) {
      throw new WavebookException("another source, flags or device");
    } else if (verifiable.isEmpty()) {
      return Optional.empty();
    }
    try {
      attempt.compile(compiled);
      attempt.probe();
    } catch (RuntimeException | Error e) {
      throw new WavebookException("a variant that now fails (" + describe(e) + ")", e);
    }
    String toolchain = origin(point, attempt.kernel).toolchain();
    String difference = "";
    for (Trial old : verifiable) {
      difference =
          old.toolchain().equals(toolchain)
              ? attempt.digests.differenceFrom(old.digests())
              : "another toolchain, " + old.toolchain();
      if (difference.isEmpty()) {
        return Optional.of(old.resumed());
      }
    }
    throw new WavebookException(difference);
  }

  /** Why a variant failed. It is no failure of the variant if the sweep was interrupted. */
  private static String describe(Throwable thrown) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    String message = thrown instanceof WavebookException ? thrown.getMessage() : null;
    return (message == null || message.isBlank() ? thrown.toString() : message).strip();
  }

  private Device deviceOf(Point point) {
    return point
        .value(Role.TARGET)
        .map(name -> Devices.open("emulator:" + GpuModel.named(name).target()))
        .orElse(device);
  }

  private Trial.Origin origin(Point point, Kernel compiled) {
    Recipe recipe = recipe(point);
    Device on = recipe.device();
    String gpu = point.value(Role.TARGET).orElse(on.target().processor());
    Function<Kernel, Trial.Origin> of =
        kernel ->
            on.isEmulated()
                ? Trial.Origin.estimated(GpuModel.named(gpu).product(), kernel)
                : Trial.Origin.timed(on, kernel);
    return of.apply(recipe.kernel()).with(recipe.flags(), of.apply(compiled).toolchain());
  }

  /** The passes of the user's code for one variant. */
  private final class Attempt {
    private final Point point;
    private final TrialDigests digests = new TrialDigests();
    private final boolean estimates;
    private Kernel kernel;
    private long size;

    Attempt(Point point) {
      this.point = point;
      kernel = recipe(point).kernel();
      estimates = deviceOf(point).isEmulated();
    }

    void compile(Supplier<Kernel> compiled) {
      kernel = compiled.get();
      DeviceShare share = DeviceShare.current();
      if (share != null && estimates && !kernel.program().dataOn(device.backend()).isEmpty()) {
        share
            .takeTurn(); // Checks and estimates copy the variables to one emulator, this machine's.
      }
      digests.add(kernel, deviceOf(point));
    }

    Trial.Outcome time() {
      Consumer<Variant> check = plan.check;
      boolean checked = false;
      if (check != null) {
        VariantPass pass = run(check, VariantPass.Mode.RUN, true, List.of(), digests);
        pass.requireNoFinding();
        checked = confirm(check, pass);
      }
      VariantPass.Mode mode =
          check != null && estimates ? VariantPass.Mode.ESTIMATE : VariantPass.Mode.TIME;
      VariantPass pass = run(body, mode, bodyExpects.orElse(true), List.of(), digests);
      if (pass.times().isEmpty()) {
        throw new WavebookException("A sweep times each .launch(...) in its body; there was none.");
      }
      size = pass.size();
      bodyExpects = Optional.of(bodyExpects.orElse(false) || pass.expects());
      checked |= confirm(body, pass);
      return sum(pass.times(), checked);
    }

    /** Finds the digests, and launches as little as it can. */
    void probe() {
      Consumer<Variant> check = plan.check;
      if (check != null) {
        quietly(check, VariantPass.Mode.PROBE, false, List.of(), digests);
      }
      VariantPass.Mode mode =
          check != null && estimates ? VariantPass.Mode.SKIP : VariantPass.Mode.PROBE;
      quietly(body, mode, false, List.of(), digests);
    }

    /** Whether a pass has shown the variant to be correct. If it leaves doubt, another follows. */
    private boolean confirm(Consumer<Variant> code, VariantPass pass) {
      if (!pass.expects()) {
        return false;
      }
      pass.requireNoFinding();
      if (pass.ranUnchecked() || !pass.suspects().isEmpty()) {
        quietly(code, VariantPass.Mode.RUN, true, pass.suspects(), new TrialDigests())
            .requireNoFinding();
      }
      return true;
    }

    private VariantPass quietly(
        Consumer<Variant> code,
        VariantPass.Mode mode,
        boolean checksRaces,
        List<StaleOutputs.Range> toClear,
        TrialDigests noted) {
      return HeldOutput.dropped(() -> run(code, mode, checksRaces, toClear, noted));
    }

    private VariantPass run(
        Consumer<Variant> code,
        VariantPass.Mode mode,
        boolean checksRaces,
        List<StaleOutputs.Range> toClear,
        TrialDigests noted) {
      VariantPass pass =
          new VariantPass(mode, checksRaces, plan.kernels, toClear, noted, this::measure);
      Variant variant = new Variant(point.parameters(), () -> kernel, deviceOf(point), pass);
      Optional<Throwable> thrown =
          pass.run(() -> Expect.judgedBy(pass, () -> code.accept(variant)), timeout());
      if (thrown.isPresent()) {
        throw thrown.get() instanceof RuntimeException own
            ? own
            : new WavebookException(thrown.get().toString(), thrown.get());
      }
      return pass;
    }

    private Duration timeout() {
      Duration known = longest.get(point.problem());
      return Objects.requireNonNullElse(
          plan.timeout,
          known == null
              ? FIRST_TIMEOUT
              : Collections.max(List.of(LEAST_TIMEOUT, known.multipliedBy(SLOWEST_FACTOR))));
    }

    private Trial measure(PreparedLaunch launch, MeasureOptions options) {
      Optional<String> target = point.value(Role.TARGET);
      if (target.isEmpty() && !launch.device().equals(device)) {
        throw new WavebookException(
            "The buffers are on %s, and the sweep runs on %s. Give it their device with .on(...)."
                .formatted(launch.device().name(), device.name()));
      }
      return estimates
          ? Profiles.estimating(launch, options.withGpu(target.orElse(""))).estimate()
          : Timing.of(launch, options).trial();
    }
  }

  /** The n-th repeat of the whole is the sum of the n-th repeats of its launches. */
  private static Trial.Outcome sum(List<Trial.Outcome> parts, boolean checked) {
    int repeats = parts.stream().mapToInt(part -> part.millis().size()).min().orElseThrow();
    List<Double> millis =
        IntStream.range(0, repeats)
            .mapToObj(
                i -> parts.stream().mapToDouble(part -> Math.max(part.millis().get(i), 0)).sum())
            .toList();
    Trial.Outcome longest =
        parts.stream()
            .reduce((a, b) -> b.millis().getFirst() > a.millis().getFirst() ? b : a)
            .orElseThrow();
    Trial.Work work =
        parts.stream().map(Trial.Outcome::work).reduce(Trial.Work.UNKNOWN, Trial.Work::plus);
    return new Trial.Outcome(millis, work, longest.limit(), checked, "", longest.note());
  }
}
