package org.wavebook.host.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.wavebook.host.TestPrograms;
import org.wavebook.runtime.Check;
import org.wavebook.runtime.Devices;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.Program;
import org.wavebook.runtime.ProgramRun;

/** Runs the cases of mistakes.hip. In an expected text, @NAME is the place of the line so named. */
class MistakesTest {
  private static final String SOURCE = TestPrograms.source(MistakesTest.class, "mistakes.hip");

  private Program program;

  @BeforeEach
  void compile() {
    Devices.select("emulator:gfx942");
    program = Program.hip(SOURCE);
  }

  private static int line(String name) {
    List<String> lines = SOURCE.lines().toList();
    return 1
        + IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).endsWith("// " + name))
            .findFirst()
            .orElseThrow();
  }

  private static String[] placed(String texts) {
    return Pattern.compile("@([a-z-]+)")
        .matcher(texts)
        .replaceAll(name -> "cell:" + line(name.group(1)))
        .split("\\.\\.\\.", -1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long-copy    | hipMemcpy at @long-copy writes 256 bytes at byte 4 of the 256 bytes from hipMalloc at @a.
          long-fill    | hipMemset at @long-fill writes 4 bytes at byte 400 of the 256 bytes from hipMalloc at @a.
          long-symbol  | hipMemcpyToSymbol at @long-symbol copies 20 bytes at byte 0 of the 16 bytes of table.
          direction    | hipMemcpy at @direction is told that its target is on the device, but that is host memory
          inner-free   | hipFree at @inner-free is given a pointer to byte 8 of the 256 bytes from hipMalloc at @a,
          host-free    | hipFree at @host-free is given 0x...which HIP did not allocate
          double-free  | hipFree at @double-free is a double free of the 256 bytes from hipMalloc at @a, which hipFree at @free has freed
          freed-copy   | hipMemcpy at @freed-copy reads 4 bytes...which hipFree at @free has freed
          freed-launch | The launch at @freed-launch gives v of fill a pointer into...which hipFree at @free has freed
          host-pointer | The launch at @host-pointer gives v of fill a host pointer
          refused      | The launch at @refused was refused with hipErrorInvalidConfiguration, so fill did not run
          no-stream    | The launch at @no-stream was refused with hipErrorInvalidHandle...stream was destroyed
          member       | launched at @member...span.first is a host pointer
          null         | hipMemcpy at @null writes through a null pointer
          assert       | 2 findings...insist stopped on a trap...The launch at @assert was refused
          no-lds       | has 0 bytes, and the launch's sharedMemBytes, third in <<<...>>>, gives it more
          unwritten    | Nothing has written from[0]...from is the 256 bytes from hipMalloc at @b
          fault        | at v[64]; v has 64 elements...v is the 256 bytes from hipMalloc at @a
          """)
  void aCheckNamesTheCallAndTheAllocation(String name, String texts) {
    assertThatThrownBy(() -> Check.run(() -> program.run(name)))
        .isInstanceOf(KernelFaultException.class)
        .hasMessageContainingAll(placed(texts));
  }

  @Test
  void aKernelThatACheckStopsStillPrints() {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream console = System.out;
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      assertThatThrownBy(() -> Check.run(() -> program.run("assert")))
          .isInstanceOf(KernelFaultException.class);
    } finally {
      System.setOut(console);
    }
    assertThat(printed.toString(UTF_8)).containsSubsequence("n is 1", "assertion failed: n > 5");
  }

  @Test
  void innerPointersAnUnusedHostPointerAndAHandledErrorAreNoMistakes() {
    Check.run(() -> assertThat(program.run("clean").exitStatus()).isZero());
  }

  @ParameterizedTest
  @CsvSource({
    "long-copy, 1",
    "long-symbol, 1",
    "direction, 0",
    "inner-free, 1",
    "double-free, 1",
    "freed-copy, 1"
  })
  void aPlainRunOnlyGivesHipsErrorCode(String name, int code) {
    assertThat(program.run(name)).isEqualTo(new ProgramRun(code, "", List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          refused      | 0   | REFUSED_LAUNCH   | The launch at @refused...never asked hipGetLastError()...2048
          unsupported  | 0   | UNSUPPORTED_CALL | hipIpcCloseMemHandle at @unsupported is not a function that Wavebook has
          host-pointer | 0   | FAULT            | launched at @host-pointer...v is a host pointer
          hasty        | 0   | MISSING_WAIT     | hasty ran here, but would go wrong on a GPU...global_load_dword
          no-lds       | 0   | OUT_OF_BOUNDS    | has 0 bytes, and the launch's sharedMemBytes, third in <<<...>>>, gives it more
          libc-free    | 139 | HOST_CRASH       | before the 256 bytes from hipMalloc at @a, as free, delete...Only hipFree can
          delete       | 139 | HOST_CRASH       | before the 64 bytes from hipHostMalloc at @delete...Only hipHostFree can
          small-host   | 139 | HOST_CRASH       | segmentation fault in hipMemcpy at @small-host
          """)
  void aPlainRunPrintsWhatNoErrorCodeHasTold(
      String name, int status, Finding.Kind kind, String texts) {
    ProgramRun run = program.run(name);
    assertThat(run.output()).contains(placed(texts));
    assertThat(run.exitStatus()).isEqualTo(status);
    assertThat(run.findings()).extracting(Finding::kind).containsExactly(kind);
  }

  @Test
  void hostCodeReachesTheMemoryOfAnInstinctButCrashesOnARadeon() {
    Check.run(
        () -> {
          ProgramRun run = program.run("touch");
          assertThat(run.exitStatus()).isEqualTo(21);
          assertThat(run.output())
              .containsOnlyOnce("Instinct")
              .contains(placed("host code at @touch touches the 256 bytes from hipMalloc at @a"));
        });
    Devices.select("emulator:gfx1100");
    ProgramRun run = program.run("touch");
    assertThat(run.exitStatus()).isEqualTo(139);
    assertThat(run.output())
        .contains(
            placed(
                "segmentation fault at @touch...byte 4 of the 256 bytes from hipMalloc at @a...device memory"));
  }

  @Test
  void aFaultIsTheErrorOfTheNextWaitAndOfEveryCallAfter() {
    assertThat(program.run("fault").output())
        .contains(placed("v[64]...v is the 256 bytes from hipMalloc at @a...launched at @fault"))
        .endsWith("0 700 700 700 700\n");
  }

  /** gfx942 allots 512 bytes, so word 20 keeps its value, and word 1,260 reads as zero. */
  @Test
  void aPlainRunGoesOnPastAnLdsOverrunAndReportsItOnce() {
    ProgramRun run = program.run("overrun");
    assertThat(run.output()).containsOnlyOnce("of LDS; the block has 64 bytes").endsWith("0 7 0\n");
    assertThat(run.findings()).extracting(Finding::line).containsExactly(line("overrun"));
  }
}
