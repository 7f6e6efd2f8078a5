package org.wavebook.emulator;

import com.sun.management.OperatingSystemMXBean;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Build;
import org.wavebook.emulator.check.CheckedCode;
import org.wavebook.emulator.check.CheckedLaunch;
import org.wavebook.emulator.check.MissingWaits;
import org.wavebook.emulator.count.ProfileRuns;
import org.wavebook.emulator.dispatch.BufferNames;
import org.wavebook.emulator.dispatch.DeviceMemory;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.Grid;
import org.wavebook.emulator.dispatch.GridRunner;
import org.wavebook.emulator.dispatch.LaunchDescriptions;
import org.wavebook.emulator.host.HostProgram;
import org.wavebook.emulator.host.Tier;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.emulator.observe.Watchable;
import org.wavebook.emulator.trace.InstructionCounter;
import org.wavebook.emulator.trace.Tracer;
import org.wavebook.isa.Target;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.isa.processor.Property;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.KernelInterruptedException;
import org.wavebook.runtime.Trace;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.DeviceInfo;
import org.wavebook.runtime.spi.Dispatch;
import org.wavebook.runtime.spi.Instrument;
import org.wavebook.runtime.spi.Profiler;

/** An emulated GPU. A launch returns when the kernel has ended. */
final class EmulatorBackend implements Backend, Watchable {
  private final DeviceInfo info;
  private final DeviceMemory memory;
  private final BufferNames names = new BufferNames();

  EmulatorBackend(Target target) {
    long hostMemory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    info =
        new DeviceInfo(
            "emulator:" + target,
            "Wavebook emulator",
            new Architecture.Amd(target),
            DeviceInfo.Kind.EMULATED,
            hostMemory / 2,
            target.subtarget().get(Property.LDS_BYTES));
    memory = new DeviceMemory(info);
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public Memory allocate(long bytes) {
    return unnamed(memory.allocate(bytes));
  }

  @Override
  public Memory allocateUnwritten(long bytes) {
    return unnamed(memory.allocateUnwritten(bytes));
  }

  @Override
  public boolean sharesMemory() {
    return true;
  }

  @Override
  public Memory share(MemorySegment contents, long bytes) {
    return unnamed(memory.share(contents, bytes));
  }

  private Memory unnamed(Memory block) {
    names.forget(block.address());
    return block;
  }

  @Override
  public LoadedModule load(Build build) {
    return new Executable((Build.Amd) build, memory);
  }

  @Override
  public void prepare(Function function) {
    ((Executable.Entry) function)
        .program(Tier.chosen(), false)
        .filter(HostProgram::isSmall)
        .ifPresent(program -> program.await(() -> false));
  }

  @Override
  public void launch(Dispatch dispatch) {
    try (Grid grid = new Grid(dispatch, memory)) {
      List<Finding> missing = runCheckingWaits(grid, dispatch);
      if (!missing.isEmpty()) {
        throw new KernelFaultException(describeWaits(dispatch, missing));
      }
    }
  }

  /** Runs a launch, and returns the waits that its handwritten assembly lacks. */
  private List<Finding> runCheckingWaits(Grid grid, Dispatch dispatch) {
    if (!grid.entry.hasAssembly() || !CheckedCode.of(grid.entry).mayLackWaits()) {
      GridRunner.run(grid, names, Watch.nothing(dispatch));
      return List.of();
    }
    MissingWaits checks = new MissingWaits(LaunchDescriptions.of(grid), CheckedCode.of(grid.entry));
    GridRunner.run(grid, names, Watch.all(dispatch, _ -> checks.observer()));
    return checks.findings();
  }

  private static String describeWaits(Dispatch dispatch, List<Finding> missing) {
    return missing.stream()
        .map(Finding::message)
        .collect(
            Collectors.joining(
                "\n", dispatch.kernelName() + " ran here, but would go wrong on a GPU.\n", ""));
  }

  @Override
  public List<Instrument<?, ?>> instruments() {
    return List.of(
        new Instrument<>(
            Instrument.CheckRequest.class,
            (request, launch) ->
                new CheckedLaunch(launch.get(), request, memory, info).run(this::faultOf)),
        new Instrument<>(
            Instrument.CountRequest.class,
            (request, launch) -> count(launch.get(), request.budget())),
        new Instrument<>(
            Instrument.LenientRequest.class,
            (request, launch) -> runLeniently(launch.get(), request)),
        new Instrument<>(Trace.Focus.class, (focus, launch) -> trace(launch.get(), focus)),
        new Instrument<>(
            Profiler.Request.class,
            (request, launch) -> new ProfileRuns(this, launch, request).run()));
  }

  private Dispatch runLeniently(Dispatch dispatch, Instrument.LenientRequest request) {
    try (Grid grid = new Grid(dispatch, memory)) {
      grid.tolerateLdsOverruns(names);
      try {
        List<Finding> missing = runCheckingWaits(grid, dispatch);
        if (!missing.isEmpty()) {
          request.missingWait().accept(describeWaits(dispatch, missing), missing.getFirst().line());
        }
      } finally {
        grid.ldsOverrun()
            .ifPresent(
                first ->
                    request.overrun().accept(String.valueOf(first.getMessage()), first.line()));
      }
    }
    return dispatch;
  }

  private Instrument.TracedWave<Trace.Register, Trace.Step, Trace.Value> trace(
      Dispatch dispatch, Trace.Focus focus) {
    try (Grid grid = new Grid(dispatch, memory)) {
      Tracer tracer = new Tracer(LaunchDescriptions.of(grid), focus);
      // The chosen block goes first, so that a fault elsewhere does not hide it.
      LongUnaryOperator order =
          index -> index == 0 ? focus.block() : index - (index <= focus.block() ? 1 : 0);
      return tracer.recorded(
          faultOf(
                  grid,
                  new Watch(
                      _ -> tracer,
                      dispatch.grid().count(),
                      order,
                      block -> block == focus.block(),
                      1))
              .map(Throwable::getMessage)
              .orElse(""));
    }
  }

  /** A fault ends the count, and is left for a check to report. */
  private Instrument.Executed count(Dispatch dispatch, long budget) {
    InstructionCounter counter =
        new InstructionCounter(code(dispatch).target().subtarget(), budget);
    try (Grid grid = new Grid(dispatch, memory)) {
      grid.discardOutput();
      Optional<KernelFaultException> _ = faultOf(grid, Watch.inTurn(dispatch, _ -> counter));
    }
    return counter.executed();
  }

  /** Runs a launch, and returns its fault. */
  private Optional<KernelFaultException> faultOf(Grid grid, Watch watch) {
    try {
      GridRunner.run(grid, names, watch);
      return Optional.empty();
    } catch (KernelInterruptedException interrupt) {
      throw interrupt;
    } catch (KernelFaultException fault) {
      return Optional.of(fault);
    }
  }

  @Override
  public void run(Dispatch dispatch, Watch watch) {
    try (Grid grid = new Grid(dispatch, memory)) {
      GridRunner.run(grid, names, watch);
    }
  }

  @Override
  public void rehearse(Dispatch dispatch, Watch watch) {
    try (Grid grid = new Grid(dispatch, memory)) {
      grid.discardOutput();
      GridRunner.run(grid, names, watch);
    }
  }

  @Override
  public CodeObject code(Dispatch dispatch) {
    return ((Executable.Entry) dispatch.function()).codeObject();
  }

  @Override
  public KernelMetadata metadata(Dispatch dispatch) {
    return ((Executable.Entry) dispatch.function()).metadata();
  }

  @Override
  public double[] time(Dispatch dispatch, List<Copy> before, int count) {
    double[] millis = new double[count];
    Optional<HostProgram> program =
        ((Executable.Entry) dispatch.function()).program(Tier.chosen(), false);
    for (int i = 0; i < count; i++) {
      // A sample is not to share the processor with the compiler.
      program.filter(HostProgram::isRequested).ifPresent(each -> each.await(() -> false));
      before.forEach(copy -> copy.target().copyFrom(copy.source()));
      long start = System.nanoTime();
      launch(dispatch);
      millis[i] = (System.nanoTime() - start) / 1e6;
    }
    return millis;
  }

  @Override
  public void synchronize() {
    // No launch outlives its call.
  }
}
