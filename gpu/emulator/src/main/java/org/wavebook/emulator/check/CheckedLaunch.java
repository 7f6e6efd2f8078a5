package org.wavebook.emulator.check;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.wavebook.WavebookException;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.IrModule.SourceTrait;
import org.wavebook.emulator.dispatch.DeviceMemory;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.Grid;
import org.wavebook.emulator.dispatch.LaunchDescriptions;
import org.wavebook.emulator.observe.LaunchDescription;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.emulator.rehearsal.BoundsRehearsal;
import org.wavebook.emulator.rehearsal.LaunchInput;
import org.wavebook.emulator.rehearsal.Rehearsal;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.spi.DeviceInfo;
import org.wavebook.runtime.spi.Dispatch;
import org.wavebook.runtime.spi.Instrument;

/**
 * Runs one launch under every check, with the rehearsals that its kernel needs, and gives the
 * verdict. Each instance is used once.
 */
public final class CheckedLaunch {
  /** The variable of wavebook/heap.h, which the checks see as one array. */
  private final Dispatch dispatch;

  private final Instrument.CheckRequest request;
  private final DeviceMemory memory;
  private final Executable.Entry entry;
  private final CheckedCode code;
  private final LaunchInput input;
  private final Findings findings = new Findings();

  /** Stores of garbage that may be a struct's padding. */
  private final Findings held = new Findings();

  public CheckedLaunch(
      Dispatch dispatch, Instrument.CheckRequest request, DeviceMemory memory, DeviceInfo device) {
    this.dispatch = dispatch;
    this.request = request;
    this.memory = memory;
    entry = (Executable.Entry) dispatch.function();
    code = CheckedCode.of(entry);
    input = new LaunchInput(dispatch, memory, device);
  }

  /** {@code runner} runs the launch itself, and returns its fault. */
  public Instrument.Verdict<Finding> run(
      BiFunction<Grid, Watch, Optional<KernelFaultException>> runner) {
    try (input;
        Grid grid = new Grid(dispatch, memory)) {
      Rehearsal.Outcome bounds = rehearseBounds(BoundsRehearsal::canFindWithoutFault);
      Optional<Rehearsal.Outcome> unset = rehearseUnsetVariables();
      List<Finding> interleaved = InterleavedRehearsal.run(input, entry, dispatch.grid().count());
      // Where the source has shown which variables are unset, other garbage is the compiler's own.
      boolean followsLocals =
          code.hasAssembly || !unset.orElse(Rehearsal.Outcome.NOTHING).isComplete();
      boolean holds = has(SourceTrait.AGGREGATES);
      if (code.mayUpdateVolatile()
          || (holds && unset.isEmpty() && (followsLocals || input.hasUnwrittenMemory()))) {
        input.save();
      }
      GarbagePolicy policy = new GarbagePolicy(followsLocals, holds ? held : null, null);
      LaunchDescription subject = LaunchDescriptions.of(grid);
      SharedState shared = new SharedState(subject, code, findings);
      long start = System.nanoTime();
      Optional<Finding> fault =
          runner
              .apply(
                  grid,
                  Watch.all(
                      dispatch, _ -> new BlockChecker(subject, shared, policy, request.nan())))
              .map(f -> new Finding(Finding.Kind.FAULT, f.line(), String.valueOf(f.getMessage())));
      Duration took = Duration.ofNanos(System.nanoTime() - start);
      if (fault.isPresent()) {
        findings.note("anything after the fault");
        findings.addAll(nameOverruns(bounds));
        unset.ifPresent(outcome -> findings.addAll(outcome.findings()));
      } else {
        take(
            bounds,
            entry.isMachineCode()
                ? "overruns between arrays that have no symbols"
                : "overruns from one array into the next");
        takeUnwritten(unset);
        takeLostUpdates(shared.contention, took);
      }
      if (findings.all().stream().noneMatch(InterleavedRehearsal::isRace)) {
        findings.addAll(interleaved);
      }
      addStaticFindings();
      if (!request.nan()) {
        findings.note("NaNs and infinities (--nan)");
      }
      return findings.verdict(fault);
    }
  }

  private boolean has(SourceTrait trait) {
    return entry.build().ir().has(entry.metadata().symbol(), trait);
  }

  private Rehearsal.Outcome rehearseBounds(Predicate<BoundsRehearsal> isNeeded) {
    if (entry.isMachineCode()) {
      long bytes = input.ldsBytes() + entry.metadata().scratchBytes();
      return bytes > 0 || dispatch.sharesBuffers()
          ? new Rehearsal.Outcome(List.of(), "machine code does not say where they lie")
          : Rehearsal.Outcome.NOTHING;
    }
    return !has(SourceTrait.ARRAYS) && !dispatch.sharesBuffers()
        ? Rehearsal.Outcome.NOTHING
        : withBuild(
                Flags.RECORD_BOUNDS + largestBlock(),
                build ->
                    Optional.of(new BoundsRehearsal(input, build))
                        .filter(isNeeded)
                        .map(BoundsRehearsal::run))
            .orElse(Rehearsal.Outcome.NOTHING);
  }

  /**
   * An overrun of an array that is all of LDS is a fault. It is rehearsed only then, for its name.
   */
  private List<Finding> nameOverruns(Rehearsal.Outcome before) {
    return before.equals(Rehearsal.Outcome.NOTHING)
        ? rehearseBounds(rehearsal -> rehearsal.canFindAny() && !rehearsal.canFindWithoutFault())
            .findings()
        : before.findings();
  }

  /** Empty if the kernel sets each variable before it reads it. */
  private Optional<Rehearsal.Outcome> rehearseUnsetVariables() {
    return !has(SourceTrait.UNSET_VARIABLES)
        ? Optional.empty()
        : withBuild(
            Flags.MARK_UNWRITTEN,
            build ->
                Optional.of(build)
                    .filter(UnwrittenRehearsal::hasUnsetVariables)
                    .map(marking -> UnwrittenRehearsal.run(input, marking)));
  }

  /** Rounded up to powers of two, so that few builds serve all launches. */
  private String largestBlock() {
    return IntStream.range(0, 3)
        .mapToObj(axis -> "" + Long.highestOneBit(2 * dispatch.block().along(axis) - 1))
        .collect(Collectors.joining(","));
  }

  private Optional<Rehearsal.Outcome> withBuild(
      String flag, Function<Executable.Entry, Optional<Rehearsal.Outcome>> rehearse) {
    Executable.Entry build;
    try {
      build = (Executable.Entry) request.builds().apply(flag);
    } catch (WavebookException unable) {
      if (Thread.currentThread().isInterrupted()) {
        throw unable;
      }
      return Optional.of(
          new Rehearsal.Outcome(
              List.of(),
              String.valueOf(unable.getMessage())
                  .lines()
                  .findFirst()
                  .orElse("")
                  .replaceFirst("(\\. It said)?[.:]$", "")));
    }
    return rehearse.apply(build);
  }

  /** A finding that was held keeps its words, which name the instructions that the user sees. */
  private void takeUnwritten(Optional<Rehearsal.Outcome> unset) {
    unset
        .or(
            () ->
                held.isEmpty() || findings.isCutShort()
                    ? Optional.empty()
                    : withBuild(
                        Flags.MARK_UNWRITTEN,
                        build -> Optional.of(UnwrittenRehearsal.run(input, build))))
        .ifPresent(
            outcome -> {
              findings.addAll(
                  held.all().stream()
                      .filter(
                          one ->
                              outcome.findings().stream()
                                  .anyMatch(
                                      other ->
                                          one.kind() == other.kind() && one.line() == other.line()))
                      .toList());
              take(outcome, "unset variables, and unwritten values that are only copied");
            });
  }

  private void takeLostUpdates(Contention contention, Duration took) {
    take(
        LostUpdates.find(input, entry, contention, findings.isCutShort(), took),
        "volatile updates that are lost");
    if (contention.isIncomplete) {
      findings.note("volatile updates that are lost, after 2 million addresses");
    }
  }

  private void take(Rehearsal.Outcome outcome, String sought) {
    findings.addAll(outcome.findings());
    if (!outcome.isComplete()) {
      findings.note(sought + ", since " + outcome.incomplete());
    }
  }

  private void addStaticFindings() {
    code.addStaticFindings(findings);
    int precautions = code.precautions();
    if (precautions > 0) {
      findings.note(
          "hazards that need XNACK, that only one source names, or that a compiler left (%s place%s)"
              .formatted(precautions, precautions == 1 ? "" : "s"));
    }
  }
}
