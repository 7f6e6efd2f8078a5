package org.wavebook.emulator;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.IrModule;
import org.wavebook.compiler.api.ReachableCode;
import org.wavebook.emulator.dispatch.DeviceMemory;
import org.wavebook.emulator.dispatch.Grid;
import org.wavebook.emulator.dispatch.LaunchDescriptions;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.isa.Target;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.Dim;
import org.wavebook.runtime.spi.Dispatch;
import org.wavebook.runtime.spi.Instrument;

/**
 * A kernel as machine code with no IR, in which an instruction has become a no-op. It takes an
 * input and an output, and runs as one block of 256 or as several of 128.
 */
record Mutant(Build.Amd build, String symbol, int blocks, @Nullable Instruction gone) {
  private static final Pattern MUTATED =
      Pattern.compile(
          "s_wait(cnt|cnt_vscnt|_\\w+cnt)|s_barrier(_wait|_signal)?|buffer_(gl._inv|inv.*|wbl2|wbinvl1.*)|global_(inv|wb)");
  private static final Map<Target, EmulatorBackend> GPUS = new ConcurrentHashMap<>();

  /** The words of the output, and how many of them are results and not work space. */
  private static final int WORDS = 2048;

  private static final int RESULTS = 512;

  /** One for each wait, barrier and fence of the code that the kernel may reach. */
  List<Mutant> mutants() {
    return code().stream()
        .filter(i -> MUTATED.matcher(i.mnemonic()).matches())
        .map(i -> new Mutant(build, symbol, blocks, i))
        .toList();
  }

  private List<Instruction> code() {
    return build.functions(symbol).stream().flatMap(f -> f.instructions().stream()).toList();
  }

  List<Finding> check() {
    return check(withoutIr());
  }

  /** The findings of the kernel as the compiler made it, with its IR. */
  List<Finding> checkCompiled() {
    return check(build);
  }

  @SuppressWarnings("unchecked")
  private List<Finding> check(Build.Amd loaded) {
    return launch(
        loaded,
        (gpu, dispatch, _) -> {
          var instrument =
              (Instrument<Instrument.CheckRequest, Instrument.Verdict<Finding>>)
                  gpu.instruments().stream()
                      .filter(i -> i.requestType() == Instrument.CheckRequest.class)
                      .findFirst()
                      .orElseThrow();
          return assertTimeoutPreemptively(
              Duration.ofSeconds(30),
              () ->
                  instrument
                      .work()
                      .apply(
                          new Instrument.CheckRequest(
                              false,
                              _ -> {
                                throw new WavebookException("a mutant has no source");
                              }),
                          () -> dispatch)
                      .findings(),
              this::toString);
        });
  }

  /** The results as the emulator has them. */
  int[] run() {
    return launch(
        withoutIr(),
        (gpu, dispatch, out) -> {
          gpu.run(dispatch, Watch.nothing(dispatch));
          return results(out);
        });
  }

  /** A schedule under which a hostile GPU gives other results, faults or hangs. */
  Optional<HostileGpu.Schedule> brokenBy(int[] expected) {
    Build.Amd loaded = withoutIr();
    return Stream.of(HostileGpu.Schedule.values())
        .filter(
            schedule ->
                launch(
                    loaded,
                    (gpu, dispatch, out) -> {
                      try {
                        start(gpu, dispatch, schedule, new ArrayList<>());
                      } catch (KernelFaultException | Fault | IllegalStateException broken) {
                        return true;
                      }
                      return !Arrays.equals(results(out), expected);
                    }))
        .findFirst();
  }

  /**
   * Starts the next block within the launch of the one before, so that all are resident at once.
   */
  private void start(
      EmulatorBackend gpu,
      Dispatch dispatch,
      HostileGpu.Schedule schedule,
      List<List<Wave>> waves) {
    int next = waves.size();
    if (next == blocks) {
      try (Grid grid = new Grid(dispatch, new DeviceMemory(gpu.info()))) {
        long gap = gone == null ? -1 : gone.address();
        new HostileGpu(LaunchDescriptions.of(grid), waves, schedule, i -> i.address() == gap).run();
      }
      return;
    }
    Observer starter =
        new Observer() {
          @Override
          public void begin(long block, List<Wave> started) {
            waves.add(started);
            start(gpu, dispatch, schedule, waves);
          }
        };
    gpu.run(dispatch, new Watch(_ -> starter, 1, _ -> next, _ -> true, 1));
  }

  private static int[] results(Backend.Memory out) {
    int[] results = new int[RESULTS];
    out.read(0, MemorySegment.ofArray(results));
    return results;
  }

  private Build.Amd withoutIr() {
    List<CodeObject.Disassembled> code =
        new ReachableCode(build, symbol)
            .flow().code.stream()
                .sorted(Comparator.comparingLong(Instruction::address))
                .map(
                    i ->
                        new CodeObject.Disassembled(
                            i.address(), i.size(), i.equals(gone) ? "s_nop 0" : i.text()))
                .toList();
    return new Build.Amd(
        Build.Origin.LOADED,
        build.declarations(),
        IrModule.NONE,
        new CodeObject(build.code().target(), build.image(), code),
        "",
        "",
        0);
  }

  private interface Work<T> {
    T apply(EmulatorBackend gpu, Dispatch dispatch, Backend.Memory out);
  }

  private <T> T launch(Build.Amd loaded, Work<T> work) {
    EmulatorBackend gpu = GPUS.computeIfAbsent(build.code().target(), EmulatorBackend::new);
    Backend.LoadedModule module = gpu.load(loaded);
    Backend.Memory in = gpu.allocate(4L * WORDS);
    Backend.Memory out = gpu.allocate(4L * WORDS);
    in.write(0, MemorySegment.ofArray(Arrays.copyOf(Corpus.X, WORDS)));
    out.write(0, MemorySegment.ofArray(new int[WORDS]));
    try {
      return work.apply(
          gpu,
          new Dispatch(
              symbol,
              module.function(symbol),
              new Dim(blocks, 1, 1),
              new Dim(blocks == 1 ? Corpus.N : 128, 1, 1),
              0,
              Stream.of(in, out)
                  .map(
                      b ->
                          ByteBuffer.allocate(8)
                              .order(ByteOrder.LITTLE_ENDIAN)
                              .putLong(b.address())
                              .array())
                  .toList(),
              Stream.of(in, out)
                  .map(b -> new Dispatch.Pointer("p", b.address(), 4, WORDS))
                  .toList()),
          out);
    } finally {
      in.free();
      out.free();
      module.unload();
    }
  }

  @Override
  public String toString() {
    List<Instruction> code = code();
    int at = gone == null ? 0 : code.indexOf(gone);
    return "%s at %x, line %d: %s"
        .formatted(
            symbol,
            code.get(at).address(),
            code.get(at).line(),
            code.subList(Math.max(at - 3, 0), Math.min(at + 4, code.size())).stream()
                .map(i -> i.equals(gone) ? "<" + i.text() + ">" : i.text())
                .toList());
  }
}
