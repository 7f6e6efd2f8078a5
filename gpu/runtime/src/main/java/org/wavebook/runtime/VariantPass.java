package org.wavebook.runtime;

import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.MemoryEffects;
import org.wavebook.runtime.internal.arrays.Elements;
import org.wavebook.runtime.internal.expect.Mismatches;
import org.wavebook.runtime.internal.expect.Tolerance;
import org.wavebook.runtime.internal.measure.MeasureOptions;
import org.wavebook.runtime.internal.memory.Allocation;
import org.wavebook.runtime.internal.memory.DeferredLaunch;
import org.wavebook.runtime.internal.memory.Snapshot;
import org.wavebook.runtime.internal.memory.StaleOutputs;
import org.wavebook.runtime.internal.sweep.Watchdog;
import org.wavebook.runtime.spi.Backend;

/**
 * One call of the user's code for a variant. It catches the launches and what is expected of them,
 * and afterwards puts all data back.
 */
final class VariantPass implements Variant.Judge {
  /** What becomes of a launch. */
  enum Mode {
    /** It is timed or estimated, and runs. */
    TIME,
    /** It is estimated, and does not run. */
    ESTIMATE,
    /** It runs. */
    RUN,
    /** It is noted, and runs only if the code reads its output. References are only noted. */
    PROBE,
    /** It is noted, and does not run. */
    SKIP
  }

  /** So many elements are compared first, to see whether an output was right before its launch. */
  private static final int GLANCE = 256;

  private static final ThreadLocal<@Nullable VariantPass> CURRENT = new InheritableThreadLocal<>();

  /** The last first. */
  private final Deque<PreparedLaunch> launches = new ConcurrentLinkedDeque<>();

  /** A second load of a program, whose variables no kernel has written. */
  private final Map<Program, Program> pristine = new HashMap<>();

  private final Mode mode;
  private final boolean checksRaces;
  private final List<Kernel> swept;
  private final TrialDigests digests;
  private final BiFunction<PreparedLaunch, MeasureOptions, Trial> timer;
  private final Snapshot snapshot = new Snapshot();
  private final StaleOutputs stale;
  private final List<DeferredLaunch> deferred = new ArrayList<>();
  private final List<Trial.Outcome> times = new ArrayList<>();
  private final List<StaleOutputs.Range> suspects = new ArrayList<>();
  private @Nullable Check finding;
  private long size;
  private boolean expects;
  private boolean checksItself;
  private boolean unchecked;
  private boolean ended;

  /**
   * Readies a pass.
   *
   * @param checksRaces whether launches on the emulator run under its checks
   * @param timer gives a launch's time; a measurement leaves it launched, and an estimate does not
   */
  VariantPass(
      Mode mode,
      boolean checksRaces,
      List<Kernel> swept,
      List<StaleOutputs.Range> toClear,
      TrialDigests digests,
      BiFunction<PreparedLaunch, MeasureOptions, Trial> timer) {
    this.mode = mode;
    this.checksRaces = checksRaces;
    this.digests = digests;
    this.timer = timer;
    this.swept = swept;
    Set<String> rivals = swept.stream().map(Kernel::name).collect(Collectors.toSet());
    stale = new StaleOutputs(snapshot, rivals, toClear);
  }

  /** Returns what the code threw, if anything. */
  Optional<Throwable> run(Runnable code, Duration limit) {
    AtomicReference<Optional<Throwable>> thrown = new AtomicReference<>(Optional.empty());
    try (snapshot) {
      try {
        CURRENT.set(this);
        Recording.of(VariantPass.class, this::launch, () -> thrown.set(Watchdog.run(code, limit)));
        if (Objects.requireNonNull(thrown.get()).isEmpty()) {
          doubtTheRest();
        }
      } finally {
        CURRENT.remove();
        end();
      }
    }
    return Objects.requireNonNull(thrown.get());
  }

  /** Waits for a launch that is under way, and lets no other start. */
  private synchronized void end() {
    ended = true;
    launches.clear();
    deferred.forEach(DeferredLaunch::cancel);
    snapshot.restore();
  }

  private synchronized VariantPass launch(PreparedLaunch launch, MeasureOptions options) {
    requireRunning();
    digests.add(launch, options);
    launches.addFirst(launch);
    size = Math.max(size, options.size());
    switch (mode) {
      case SKIP -> {}
      case PROBE -> deferred.add(DeferredLaunch.of(launch.memory(), () -> runUntimed(launch)));
      case ESTIMATE -> times.add(timer.apply(launch, options).outcome());
      case RUN -> runUntimed(launch);
      case TIME -> {
        prepare(launch);
        Trial timed = timer.apply(launch, options);
        times.add(timed.outcome());
        if (timed.kind() == Trial.Kind.ESTIMATED) {
          execute(launch);
        }
      }
    }
    return this;
  }

  private synchronized void runUntimed(PreparedLaunch launch) {
    requireRunning();
    prepare(launch);
    execute(launch);
  }

  private void prepare(PreparedLaunch launch) {
    Program program = launch.kernel().program();
    Backend backend = launch.device().backend();
    stale.prepare(
        launch.memory(),
        argument -> swept.stream().anyMatch(given -> isOutput(given, launch.kernel(), argument)),
        () -> {
          Program twin =
              pristine.computeIfAbsent(
                  program, _ -> program.with(program.source(), launch.kernel().target()));
          twin.loadedOn(backend);
          return twin.dataOn(backend);
        });
  }

  /** Whether a kernel is a variant of one that is proved only to write this argument. */
  private static boolean isOutput(Kernel given, Kernel variant, int argument) {
    if (!variant.program().isVariantOf(given.program())) {
      return false;
    }
    Architecture own = new Architecture.Amd(given.target());
    MemoryEffects.OfKernel effects = PreparedLaunch.effects(given, own);
    return given
            .signatureFor(own)
            .equals(variant.signatureFor(new Architecture.Amd(variant.target())))
        && !effects.indirect()
        && effects.parameter(argument).writes()
        && !effects.parameter(argument).reads();
  }

  /** In the code of a variant, its last launch of a program or of a variant of that. */
  static Optional<PreparedLaunch> lastLaunchOf(Program program) {
    return Optional.ofNullable(CURRENT.get())
        .flatMap(
            pass ->
                pass.launches.stream()
                    .filter(one -> one.kernel().program().isVariantOf(program))
                    .findFirst());
  }

  private void execute(PreparedLaunch launch) {
    if (!checksRaces || !launch.device().isEmulated()) {
      unchecked |= launch.device().isEmulated();
      launch.launchNow();
      return;
    }
    Check check = Check.of(launch, false);
    for (Finding found : check.findings()) {
      if (found.kind() == Finding.Kind.FAULT) {
        throw new KernelFaultException(found.message());
      }
    }
    finding = finding == null && !check.isClean() ? check : finding;
  }

  private void requireRunning() {
    if (ended) {
      throw new CancellationException();
    }
  }

  @Override
  public synchronized void expect(DeviceBuffer buffer, Elements reference, Tolerance tolerance) {
    requireRunning();
    digests.add(reference, tolerance);
    if (mode == Mode.ESTIMATE) {
      throw new WavebookException(
          "With .check(...), the emulator does not run the timed launches. Call expect in the check.");
    } else if (mode == Mode.PROBE || mode == Mode.SKIP) {
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      Mismatches wrong = Mismatches.of(buffer.elements(arena), reference, tolerance);
      judge(wrong.count() == 0, wrong.toString());
    }
    StaleOutputs.Range checked =
        new StaleOutputs.Range(buffer.allocation(), buffer.offset(), buffer.bytes());
    if (stale
        .heldBefore(buffer.allocation())
        .filter(before -> heldTheAnswer(before, buffer, reference, tolerance))
        .isPresent()) {
      suspects.add(checked);
    } else {
      doubt(checked);
    }
  }

  /** A check of the user's own is taken to be of the buffers that were read for it. */
  private synchronized void doubtTheRest() {
    if (expects && (mode == Mode.TIME || mode == Mode.RUN)) {
      stale.readBack().stream().filter(_ -> checksItself).forEach(this::doubt);
      suspects.addAll(stale.unprovedElsewhere());
    }
  }

  private void doubt(StaleOutputs.Range checked) {
    judge(
        !stale.isLeftAlone(checked),
        "the buffer that is checked holds an earlier launch's result, and no launch of this variant writes it.");
    suspects.addAll(stale.unprovedIn(checked));
  }

  private static boolean heldTheAnswer(
      Allocation before, DeviceBuffer buffer, Elements reference, Tolerance tolerance) {
    ElementType type = buffer.type();
    try (Arena arena = Arena.ofConfined()) {
      LongPredicate agrees =
          count -> {
            Elements held =
                Elements.read(
                    type.format(), before.memory(), buffer.offset(), count * type.bytes(), arena);
            return Mismatches.of(held, reference.first(count), tolerance).count() == 0
                && (count < buffer.length() || !held.isAllZeros());
          };
      return agrees.test(Math.min(buffer.length(), GLANCE)) && agrees.test(buffer.length());
    }
  }

  @Override
  public synchronized void expect(boolean holds, String otherwise) {
    digests.addOwnCheck();
    checksItself = true;
    judge(holds, otherwise);
  }

  private void judge(boolean holds, String otherwise) {
    expects = true;
    requireNoFinding();
    String cleared =
        "\nAn output that held an earlier launch's result was cleared first; if the kernel needs what it held, set it in the body.";
    if (!holds) {
      throw new WavebookException(
          "Wrong result: " + otherwise + (stale.hasCleared() ? cleared : ""));
    }
  }

  /**
   * The emulator's waves take turns, so there a racy kernel can give the right result each time.
   */
  synchronized void requireNoFinding() {
    if (finding != null) {
      Finding first = finding.findings().getFirst();
      String kind =
          first.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ').replace("lds", "LDS");
      throw new WavebookException("Not correct on a GPU (%s): %s".formatted(kind, first.message()));
    }
  }

  /** Whether the code held its output to something. */
  synchronized boolean expects() {
    return expects;
  }

  /** Whether a launch ran on the emulator without its checks. */
  synchronized boolean ranUnchecked() {
    return unchecked;
  }

  /** The outputs that were right before the launches, wholly or in part, and so prove nothing. */
  synchronized List<StaleOutputs.Range> suspects() {
    return suspects;
  }

  /** The time of each launch. */
  synchronized List<Trial.Outcome> times() {
    return times;
  }

  /** The largest {@link Launch#size} of its launches, or 0. */
  synchronized long size() {
    return size;
  }
}
