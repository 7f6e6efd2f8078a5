package org.wavebook.runtime;

import static java.util.Objects.requireNonNullElse;

import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.base.Internal;
import org.wavebook.base.text.Figures;
import org.wavebook.base.text.Suggestions;
import org.wavebook.compiler.Toolchain;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.cache.Digests;
import org.wavebook.model.GpuProduct;
import org.wavebook.runtime.internal.measure.Distribution;
import org.wavebook.runtime.internal.sweep.SavedTrial;

/**
 * One row of {@link Results}: what was tried, on what, and how long it took or why it failed. It
 * holds no kernel and no device, so it can be saved.
 */
public final class Trial {
  /** Where a time comes from. Times of two kinds are never compared. */
  public enum Kind {
    /** By the events of a GPU. */
    MEASURED,
    /** For a named GPU, by the model. */
    ESTIMATED,
    /** The host's time for running the emulator, which says nothing of a GPU. */
    EMULATED;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Only a bench's trials have a problem and work-items; others have "" and 0. */
  record Setting(
      String label, long size, Map<String, String> parameters, String problem, long workItems) {
    Setting {
      parameters = Collections.unmodifiableMap(new LinkedHashMap<>(parameters));
    }
  }

  record Origin(
      Kind kind,
      String device,
      String target,
      String kernel,
      List<String> flags,
      String hash,
      String toolchain) {
    static Origin timed(Device device, Kernel kernel) {
      return device.isEmulated()
          ? of(Kind.EMULATED, device.name(), device.info().architecture(), kernel)
          : of(Kind.MEASURED, device.description(), device.info().architecture(), kernel);
    }

    static Origin estimated(GpuProduct gpu, Kernel kernel) {
      return of(Kind.ESTIMATED, gpu.name(), new Architecture.Amd(gpu.target()), kernel);
    }

    static Origin of(Kind kind, String device, Architecture target, Kernel kernel) {
      Source source = kernel.program().source(target);
      String hash =
          Digests.of(source.text() + Base64.getEncoder().encodeToString(source.content().bytes()));
      return new Origin(
          kind,
          device,
          target.toString(),
          kernel.name(),
          source.flags(),
          hash,
          new Toolchain(source.on(target).toolchain()).toString());
    }

    /** Of the same source with these flags added, which can choose another toolchain. */
    Origin with(List<String> more, String compiler) {
      List<String> all = Stream.concat(flags.stream(), more.stream()).toList();
      return new Origin(kind, device, target, kernel, all, hash, compiler);
    }
  }

  /** With no samples if there is a failure. The limit and the note are those of an estimate. */
  record Outcome(
      List<Double> millis, Work work, String limit, boolean checked, String failure, String note) {
    static Outcome failed(String failure) {
      return new Outcome(List.of(), Work.UNKNOWN, "", false, failure, "");
    }
  }

  /** Each figure is 0 if it is not known. */
  record Work(double bytes, double flops, double memoryBytes, double peakGbs, double peakGflops) {
    static final Work UNKNOWN = new Work(0, 0, 0, 0, 0);

    Work plus(Work other) {
      return new Work(
          bytes + other.bytes,
          flops + other.flops,
          memoryBytes + other.memoryBytes,
          Math.max(peakGbs, other.peakGbs),
          Math.max(peakGflops, other.peakGflops));
    }
  }

  private final Setting setting;
  private final Origin origin;
  private final Outcome outcome;
  private final Distribution times;

  /** In a sweep, what its code, its launches and its reference were. Else it is empty. */
  private final Map<String, String> digests;

  private final boolean resumed;

  Trial(Setting setting, Origin origin, Outcome outcome) {
    this(setting, origin, outcome, Map.of(), false);
  }

  Trial(
      Setting setting,
      Origin origin,
      Outcome outcome,
      Map<String, String> digests,
      boolean resumed) {
    this.setting = setting;
    this.origin = origin;
    this.outcome = outcome;
    this.digests = digests;
    this.resumed = resumed;
    times = new Distribution(outcome.millis());
  }

  static Trial of(SavedTrial saved) {
    Kind kind = Kind.valueOf(saved.kind().toUpperCase(Locale.ROOT));
    Work work =
        new Work(
            saved.bytes(),
            saved.flops(),
            saved.memoryBytes(),
            saved.peakGbPerSecond(),
            saved.peakGflopPerSecond());
    return new Trial(
        new Setting(
            saved.label(),
            saved.size(),
            saved.parameters(),
            requireNonNullElse(saved.problem(), ""),
            requireNonNullElse(saved.workItems(), 0L)),
        new Origin(
            kind,
            saved.device(),
            saved.target(),
            saved.kernel(),
            List.copyOf(saved.flags()),
            saved.sourceSha256(),
            requireNonNullElse(saved.toolchain(), "")),
        new Outcome(
            List.copyOf(saved.samplesMillis()),
            work,
            saved.limit(),
            saved.checked(),
            saved.failure(),
            requireNonNullElse(saved.note(), "")),
        requireNonNullElse(saved.digests(), Map.of()),
        false);
  }

  SavedTrial saved() {
    Work work = outcome.work();
    return new SavedTrial(
        label(),
        size(),
        parameters(),
        kind().word(),
        device(),
        target(),
        kernel(),
        flags(),
        sourceHash(),
        toolchain().isEmpty()
            ? samplesMillis()
            : samplesMillis().stream().map(ms -> Math.max(ms, 0)).toList(),
        work.bytes(),
        work.flops(),
        work.memoryBytes(),
        work.peakGbs(),
        work.peakGflops(),
        limit(),
        isChecked(),
        outcome.failure(),
        orNull(toolchain()),
        orNull(note()),
        orNull(setting.problem()),
        setting.workItems() > 0 ? setting.workItems() : null,
        digests.isEmpty() ? null : digests);
  }

  private static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }

  /** What tells it from the other trials of its size, such as {@code TILE=16}. */
  public String label() {
    return setting.label();
  }

  /** The size of its problem, in what {@link Results#sizeName} says; 0 if it has none. */
  public long size() {
    return setting.size();
  }

  /** The value of each parameter, in the order in which the sweep names them. */
  public Map<String, String> parameters() {
    return setting.parameters();
  }

  /** The value of a parameter that is a number. */
  public int get(String parameter) {
    return number(setting.parameters(), parameter);
  }

  /** Whether its time is measured, estimated or emulated. */
  public Kind kind() {
    return origin.kind();
  }

  /** The GPU that it was measured on or estimated for, or the emulator. */
  public String device() {
    return origin.device();
  }

  /** What the kernel was compiled for, such as {@code gfx942} or {@code sm_90}. */
  public String target() {
    return origin.target();
  }

  /** The name of the kernel. */
  public String kernel() {
    return origin.kernel();
  }

  /** The compiler's flags. */
  public List<String> flags() {
    return origin.flags();
  }

  /** The compiler and its version; "" in results that were saved without it. */
  public String toolchain() {
    return origin.toolchain();
  }

  /** Equal for the trials that solve the same problem. Only those are compared with each other. */
  @Internal
  public String problem() {
    return setting.problem().isEmpty() ? "size " + size() : setting.problem();
  }

  /** Whether a sweep took it over from an earlier run. */
  public boolean isResumed() {
    return resumed;
  }

  /** What limits the trust in an estimate, such as that it is from a sample; else "". */
  public String note() {
    return outcome.note();
  }

  /** The SHA-256 of the kernel's source, without the files that it includes. */
  public String sourceHash() {
    return origin.hash();
  }

  /** Why it did not compile, run or agree with the reference. It then has no times. */
  public Optional<String> failure() {
    return Optional.of(outcome.failure()).filter(text -> !text.isEmpty());
  }

  /** Whether its output was held to a reference, and agreed. */
  public boolean isChecked() {
    return outcome.checked();
  }

  /** The time of each repeat. An estimate has one. */
  public List<Double> samplesMillis() {
    return outcome.millis();
  }

  /** The median of the repeats. */
  public double medianMillis() {
    return times().median();
  }

  /** A quantile of the repeats, from 0 for the fastest to 1 for the slowest. */
  public double quantileMillis(double fraction) {
    return times().quantile(fraction);
  }

  /** The 95% confidence interval of the median. */
  public Interval confidenceMillis() {
    Distribution times = times();
    return new Interval(times.confidenceLow(), times.confidenceHigh());
  }

  /** Whether the median is too short for the timer to tell. */
  public boolean isBelowResolution() {
    return medianMillis() < Timing.RESOLUTION_MILLIS;
  }

  /** The bytes of {@link Launch#work}, or else those that a profile counted, over the median. */
  public OptionalDouble gigabytesPerSecond() {
    return billionsPerSecond(outcome.work().bytes());
  }

  /** The FLOPs of {@link Launch#work}, or else those that a profile counted, over the median. */
  public OptionalDouble gigaflopsPerSecond() {
    return billionsPerSecond(outcome.work().flops());
  }

  /**
   * FLOPs for each byte beyond the L2 cache in an estimate, else for each of {@link Launch#work}.
   */
  public OptionalDouble flopsPerByte() {
    Work work = outcome.work();
    return work.flops() > 0 && work.memoryBytes() > 0
        ? OptionalDouble.of(work.flops() / work.memoryBytes())
        : OptionalDouble.empty();
  }

  /** The published memory bandwidth of the GPU that it is estimated for. */
  public OptionalDouble peakGigabytesPerSecond() {
    return known(outcome.work().peakGbs());
  }

  /** The peak of the GPU that it is estimated for, with the kind of arithmetic that it does. */
  public OptionalDouble peakGigaflopsPerSecond() {
    return known(outcome.work().peakGflops());
  }

  /** What limits an estimated time, in a word or two; else "". */
  public String limit() {
    return outcome.limit();
  }

  /** How this stands to a baseline whose time is of the same kind. */
  public Comparison against(Trial baseline) {
    return new Comparison(kind(), times(), baseline.kind(), baseline.times());
  }

  /** "measured on", "estimated for" or "emulated on", and the device. */
  public String provenance() {
    return switch (kind()) {
      case MEASURED -> "measured on " + device();
      case ESTIMATED -> "estimated for " + device() + " by a model, not measured";
      case EMULATED -> "emulated on " + device() + " (host time, not GPU time)";
    };
  }

  @Override
  public String toString() {
    String name = label() + (size() > 0 ? " at " + Figures.count(size()) : "");
    return name
        + ": "
        + failure()
            .map(why -> "failed: " + why)
            .orElseGet(() -> Figures.round(medianMillis()) + " ms, " + provenance());
  }

  static String text(Map<String, String> parameters, String name) {
    String value = parameters.get(name);
    if (value == null) {
      throw new WavebookException(
          "There is no parameter \"%s\".%s The parameters are %s."
              .formatted(
                  name, Suggestions.didYouMean(name, parameters.keySet()), parameters.keySet()));
    }
    return value;
  }

  static int number(Map<String, String> parameters, String name) {
    String value = text(parameters, name);
    try {
      return Integer.parseInt(value);
    } catch (NumberFormatException e) {
      throw new WavebookException("%s is \"%s\", which is no int.".formatted(name, value), e);
    }
  }

  Trial at(Setting other) {
    return new Trial(other, origin, outcome);
  }

  Trial resumed() {
    return new Trial(setting, origin, outcome, digests, true);
  }

  Setting setting() {
    return setting;
  }

  Map<String, String> digests() {
    return digests;
  }

  Origin origin() {
    return origin;
  }

  Outcome outcome() {
    return outcome;
  }

  private Distribution times() {
    if (failure().isPresent()) {
      throw new WavebookException(label() + " has no time, as it failed: " + outcome.failure());
    }
    return times;
  }

  private OptionalDouble billionsPerSecond(double amount) {
    return failure().isPresent() || kind() == Kind.EMULATED || isBelowResolution()
        ? OptionalDouble.empty()
        : known(amount / medianMillis() / 1e6);
  }

  private static OptionalDouble known(double value) {
    return value > 0 ? OptionalDouble.of(value) : OptionalDouble.empty();
  }
}
