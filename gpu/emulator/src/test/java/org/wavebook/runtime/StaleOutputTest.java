package org.wavebook.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Earlier output that is not in a checked argument: between kernels, behind pointers, in variables.
 */
class StaleOutputTest {
  private static final String SOURCE =
      """
      #ifndef SKIP
      #define SKIP skip
      #endif
      struct Out { int* y; };
      __device__ int total, least = 99, between[64], table[64];
      #define SKIPS (SKIP == 2 || (SKIP == 1 && threadIdx.x % 2))
      __global__ void raise(int* y, int skip) { if (!SKIPS) atomicMax(y + threadIdx.x, 2); }
      __global__ void fill(int* y, int skip) { if (!SKIPS) y[threadIdx.x] = 2; }
      __global__ void copy(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x]; }
      __global__ void link(Out* out, int* y) { out->y = y; }
      __global__ void follow(const Out* out, int skip) { if (!SKIPS) out->y[threadIdx.x] = 2; }
      __global__ void gather(const Out* in, int* y) { y[threadIdx.x] = in->y[threadIdx.x]; }
      __global__ void sum(int skip) { if (!SKIP && threadIdx.x == 0) total = 2; }
      __global__ void lower(int skip) { if (!SKIP) atomicMin(&least, 2); }
      __global__ void stage(int* y, int skip) { if (!SKIPS) between[threadIdx.x] = 2; __syncthreads(); y[threadIdx.x] = between[63 - threadIdx.x]; }
      __global__ void tabulate() { table[threadIdx.x] = 2; }
      __global__ void look(int* y, int skip) { y[threadIdx.x] = table[threadIdx.x]; }
      __global__ void maybe(int* x, int* y, int back) { y[threadIdx.x] = x[threadIdx.x]; if (back) x[threadIdx.x] = 0; }
      """;
  private static final int[] TWOS = IntStream.generate(() -> 2).limit(64).toArray();

  static Stream<Device> devices() {
    return RestoredDataTest.devices();
  }

  private static Launch wave(Kernel kernel) {
    return kernel.grid(1).block(64);
  }

  /**
   * Runs the right code once, and then sweeps over it and two ways of skipping work, set in two
   * ways.
   */
  private static void onlyTheRightOnesPass(
      Device device, Kernel kernel, BiConsumer<Kernel, Integer> launches, BooleanSupplier right) {
    launches.accept(kernel, 0);
    for (Sweep sweep :
        List.of(Sweep.of(kernel).vary("SKIP", 1, 0, 2), Sweep.of(kernel).define("SKIP", 1, 0, 2))) {
      Results results =
          sweep
              .on(device)
              .run(
                  v -> {
                    launches.accept(v.kernel(), v.get("SKIP"));
                    v.expect(right.getAsBoolean(), "differs");
                  });
      assertThat(results.trials())
          .as(kernel.name())
          .map(trial -> trial.failure().orElse("none").split(":", 2)[0])
          .containsExactly("Wrong result", "none", "Wrong result");
      assertThat(right.getAsBoolean()).as("the earlier output is put back").isTrue();
    }
  }

  @ParameterizedTest
  @MethodSource("devices")
  void aBufferBetweenTwoKernels(Device device) {
    Program program = Program.hip(SOURCE, device.target());
    for (String first : List.of("raise", "fill")) {
      var between = device.ints(64);
      var y = device.ints(64);
      onlyTheRightOnesPass(
          device,
          program.kernel(first),
          (kernel, skip) -> {
            wave(kernel).launch(between, skip);
            wave(program.kernel("copy")).launch(between, y);
          },
          () -> Arrays.equals(y.toArray(), TWOS));
    }
  }

  /** With the macro at 2, fill has no store left, and would be the fastest. */
  @ParameterizedTest
  @MethodSource("devices")
  void aBufferBetweenTwoKernelsThatAnotherKernelHadFilled(Device device) {
    Program program = Program.hip(SOURCE, device.target());
    var between = device.ints(64);
    var y = device.ints(64);
    wave(program.kernel("raise")).launch(between, 0);
    Results results =
        Sweep.of(program.kernel("fill"))
            .define("SKIP", 2, 0)
            .on(device)
            .run(
                v -> {
                  wave(v.kernel()).launch(between, 0);
                  wave(program.kernel("copy")).launch(between, y);
                  v.expect(y, TWOS);
                });
    assertThat(results.trials()).map(Trial::isChecked).containsExactly(false, true);
    assertThat(between.toArray()).isEqualTo(TWOS);
  }

  @ParameterizedTest
  @MethodSource("devices")
  void aBufferBetweenTwoKernelsThatJavaHadFilled(Device device) {
    Program program = Program.hip(SOURCE, device.target());
    var between = device.upload(IntStream.range(5, 69).toArray());
    var y = device.ints(64);
    onlyTheRightOnesPass(
        device,
        program.kernel("fill"),
        (kernel, skip) -> {
          wave(kernel).launch(between, skip);
          wave(program.kernel("copy")).launch(between, y);
        },
        () -> Arrays.equals(y.toArray(), TWOS));
  }

  @ParameterizedTest
  @MethodSource("devices")
  void aBufferBehindAStoredPointer(Device device) {
    Program program = Program.hip(SOURCE, device.target());
    for (var y : List.of(device.ints(64), device.upload(new int[64]))) {
      var out = device.bytes(8);
      program.kernel("link").grid(1).block(1).launch(out, y);
      onlyTheRightOnesPass(
          device,
          program.kernel("follow"),
          (kernel, skip) -> wave(kernel).launch(out, skip),
          () -> Arrays.equals(y.toArray(), TWOS));
    }
  }

  @ParameterizedTest
  @MethodSource("devices")
  void aVariable(Device device) {
    try (DeviceStream stream = device.stream()) {
      for (List<String> names : List.of(List.of("sum", "total"), List.of("lower", "least"))) {
        Kernel kernel = Program.hip(SOURCE, device.target()).kernel(names.getFirst());
        onlyTheRightOnesPass(
            device,
            kernel,
            (variant, skip) -> wave(variant).on(stream).launch(skip),
            () -> kernel.variable(names.getLast()).get(int.class, device) == 2);
      }
    }
    var y = device.ints(64);
    onlyTheRightOnesPass(
        device,
        Program.hip(SOURCE, device.target()).kernel("stage"),
        (kernel, skip) -> wave(kernel).launch(y, skip),
        () -> Arrays.equals(y.toArray(), TWOS));
  }

  @ParameterizedTest
  @MethodSource("devices")
  void whatTheHostOrAnotherKernelMadeIsAnInput(Device device) {
    Program program = Program.hip(SOURCE, device.target());
    var made = device.ints(64);
    var given = device.upload(TWOS);
    var pointer = device.bytes(8);
    var y = device.ints(64);
    wave(program.kernel("fill")).launch(made, 0);
    wave(program.kernel("tabulate")).on(device.stream()).launch();
    program.kernel("link").grid(1).block(1).launch(pointer, made);
    List<Runnable> bodies =
        List.of(
            () -> wave(program.kernel("maybe")).launch(made, y, 0),
            () -> wave(program.kernel("maybe")).launch(given, y, 0),
            () -> wave(program.kernel("gather")).launch(pointer, y),
            () -> wave(program.kernel("look")).launch(y, 0));
    for (Runnable body : bodies) {
      body.run();
      Results results =
          Sweep.of(program.kernel("copy"))
              .on(device)
              .vary("turn", 1, 2)
              .run(
                  v -> {
                    body.run();
                    v.expect(Arrays.equals(y.toArray(), TWOS), "differs");
                  });
      assertThat(results.trials()).as(results.toString()).hasSize(2).allMatch(Trial::isChecked);
    }
  }
}
