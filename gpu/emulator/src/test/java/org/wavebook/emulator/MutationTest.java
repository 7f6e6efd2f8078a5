package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.client.KernelCompiler;
import org.wavebook.isa.Target;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.hazard.Hazard;
import org.wavebook.isa.hazard.Hazard.Basis;
import org.wavebook.isa.hazard.Hazards;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Trait;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.isa.processor.Feature;
import org.wavebook.runtime.Finding;

/**
 * Takes one wait, no-op, barrier or fence at a time out of the compiler's output. A mutant must be
 * found, or shown to be harmless by something else than the checks. {@code -Dwavebook.mutants=N}
 * takes the kernels of the files in {@code -Dwavebook.mutated} instead, tries up to N of each
 * file's waits, barriers and fences on each target, prints the counts, and must find 99% of the
 * harmful ones.
 */
class MutationTest {
  private static final int MUTANTS = Integer.getInteger("wavebook.mutants", 0);
  private static final String FILES =
      System.getProperty(
          "wavebook.mutated", "within-block.hip,between-blocks.hip,between-blocks-fresh.hip");
  private static final String CORPUS = "corpus";
  private static final Map<String, Integer> TOTALS = new TreeMap<>();

  private static final String KERNELS =
      """
      #define K(name) __global__ void name(const int* in, int* out) { int t = threadIdx.x;
      K(reduce) __shared__ int s[256]; s[t] = in[t]; __syncthreads(); for (int d = 128; d; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); } out[t] = s[0]; }
      K(tiles) __shared__ int a[16][16], b[16][16]; int sum = 0;
        for (int r = 0; r < in[0] % 2 + 2; r++) { a[t / 16][t % 16] = in[t] + r; b[t / 16][t % 16] = in[255 - t] ^ r; __syncthreads();
          for (int k = 0; k < 16; k++) sum += a[t / 16][k] * b[k][t % 16]; __syncthreads(); } out[t] = sum; }
      K(throughGlobal) out[t] = in[t];
        for (int r = 0; r < 3; r++) { __syncthreads(); int v = out[t ^ 64 << r % 2]; __syncthreads(); out[t] = 3 * v + t; } }
      K(staleLine) int i = 2 * (t % 128), v = 0; if (t < 128) { v = out[i ^ 128]; out[i + 1] = in[t]; } __syncthreads(); if (t < 128) out[i] = out[(i ^ 128) + 1] + v; }
      K(histogram) __shared__ int s[64]; if (t < 64) s[t] = 0; __syncthreads(); atomicAdd(s + in[t] % 64, t); __syncthreads(); out[t] = s[t % 64]; }
      K(handOver) __shared__ int flag; if (t == 0) flag = 0; __syncthreads();
        if (t == 200) { out[0] = in[t]; __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP); }
        if (t == 1) { while (!__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)); out[t] = out[t - 1] + 1; } }
      """;

  /** Each matrix instruction's result is used at once in some way, which LLVM must guard. */
  private static final String MATRICES =
      """
      template <class T, int N> using V = T __attribute__((ext_vector_type(N)));
      #define M(name, A, C) __global__ void name(A* a, C* c) { int t = threadIdx.x; A x = a[t]; C r = __builtin_amdgcn_##name(x, x, c[t], 0, 0, 0); \\
        c[t] = r; asm volatile("" ::: "memory"); r = __builtin_amdgcn_##name(x + x, x, r + r, 0, 0, 0); c[t + 64] = __builtin_amdgcn_##name(x, x, r, 0, 0, 0) + r; }
      typedef V<_Float16, 4> H4; typedef V<_Float16, 8> H8; typedef V<float, 4> F4; typedef V<float, 16> F16; typedef V<float, 32> F32; typedef V<double, 4> D4; typedef V<int, 4> I4;
      #if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
      M(mfma_f32_4x4x1f32, float, F4) M(mfma_f32_16x16x4f32, float, F4) M(mfma_f32_32x32x1f32, float, F32) M(mfma_f32_4x4x4f16, H4, F4)
      M(mfma_f32_16x16x16f16, H4, F4) M(mfma_f32_16x16x4f16, H4, F16) M(mfma_f32_32x32x8f16, H4, F16)
      #ifndef __gfx908__
      M(mfma_f64_16x16x4f64, double, D4) M(mfma_f64_4x4x4f64, double, double)
      #endif
      #endif
      #if defined(__gfx942__) || defined(__gfx950__)
      M(mfma_i32_16x16x32_i8, long, I4) M(mfma_f32_32x32x16_fp8_fp8, long, F16)
      #endif
      #ifdef __gfx950__
      M(mfma_f32_16x16x32_f16, H8, F4) M(mfma_f32_32x32x16_f16, H8, F16)
      #endif
      """;

  static Stream<Arguments> sets() {
    return MUTANTS > 0
        ? Stream.of(FILES.split(",", -1))
            .flatMap(file -> Machine.all().map(machine -> Arguments.of(file, machine)))
        : Stream.of(
            Arguments.of(CORPUS, Machine.of("gfx942")),
            Arguments.of(CORPUS, Machine.of("gfx1100")),
            Arguments.of("between-blocks-fresh.hip", Machine.of("gfx1201")));
  }

  @AfterAll
  static void nearlyAllHarmfulMutantsAreFound() {
    if (MUTANTS > 0) {
      TOTALS.forEach((what, count) -> System.out.println(what + ": " + count));
      assertThat(100 * total("harmful, not found")).isLessThanOrEqualTo(total("harmful, "));
    }
  }

  private static int total(String outcome) {
    return TOTALS.entrySet().stream()
        .filter(e -> e.getKey().contains(outcome))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }

  private static Build.Amd compile(Machine machine, String text) {
    // With XNACK off, LLVM itself leaves out the no-ops that only a replay needs.
    Target target =
        Target.of(
            machine.target() + (machine.subtarget().has(Feature.XNACK_SUPPORT) ? ":xnack-" : ""));
    return (Build.Amd)
        KernelCompiler.shared()
            .compile(
                new Source("cell", text, ".", List.of("-mwavefrontsize" + machine.wave())),
                new Architecture.Amd(target));
  }

  private static Build.Amd mutated(String file, Machine machine) throws IOException {
    return file.equals(CORPUS)
        ? corpus(machine)
        : compile(machine, Resources.text("mutated.h") + "#line 1\n" + Resources.text(file));
  }

  private static Build.Amd corpus(Machine machine) {
    String corpus =
        new Corpus(machine.wave())
            .cases(true).stream()
                .map(
                    c ->
                        "%s\nK(%s) int x = in[t], u = in[0], result; { %s } out[t] = result; }\n"
                            .formatted(c.declarations(), c.name(), c.body()))
                .collect(Collectors.joining());
    return compile(machine, KERNELS + corpus + MATRICES);
  }

  /** LLVM's output has no hazard that it knows of, and gains one without any needed no-op. */
  @ParameterizedTest
  @MethodSource("sets")
  void noOps(String file, Machine machine) throws IOException {
    Build.Amd build = mutated(file, machine);
    Set<Basis> kept =
        build.llvmMajor() > 20
            ? EnumSet.of(Basis.REQUIRED, Basis.NEWER_LLVM)
            : EnumSet.of(Basis.REQUIRED);
    Set<Basis> all = EnumSet.of(Basis.ACROSS_CALLS, kept.toArray(Basis[]::new));
    List<String> missed = new ArrayList<>();
    for (KernelMetadata kernel : build.code().kernels()) {
      List<CodeObject.Function> functions = build.functions(kernel.symbol());
      ControlFlowGraph flow = new ControlFlowGraph(functions, machine.wave());
      assertThat(Hazards.of(flow, machine.subtarget(), kept)).as(kernel.symbol()).isEmpty();
      List<Hazard> left = Hazards.of(flow, machine.subtarget(), all);
      BitSet entries = new BitSet();
      functions.stream()
          .skip(1)
          .forEach(f -> entries.set(flow.code.indexOf(f.instructions().getFirst())));
      IdleNoOps idle = new IdleNoOps(flow, entries);
      for (int i = 0; i < flow.code.size(); i++) {
        int gone = i;
        Instruction noOp = flow.code.get(i);
        if (noOp.is(Trait.WAITS_FOR_ALU) || (noOp.is(Trait.NOP) && !idle.isPadding(i))) {
          List<Hazard> found =
              Hazards.of(without(functions, noOp, machine), machine.subtarget(), all);
          String outcome =
              fixes(found).equals(fixes(left)) ? idle.reason(gone).orElse("missed") : "found";
          TOTALS.merge(file + ", no-ops, " + outcome, 1, Integer::sum);
          if (outcome.equals("missed")) {
            missed.add(new Mutant(build, kernel.symbol(), 1, noOp).toString());
          }
        }
      }
    }
    assertThat(missed.size()).as(String.join("\n", missed)).isZero();
  }

  private static List<List<String>> fixes(List<Hazard> hazards) {
    return hazards.stream().map(Hazard::fix).toList();
  }

  /** The instruction after it takes over the branches to it. */
  private static ControlFlowGraph without(
      List<CodeObject.Function> functions, Instruction gone, Machine machine) {
    ControlFlowGraph whole = new ControlFlowGraph(functions, machine.wave());
    int position = whole.code.indexOf(gone);
    return new ControlFlowGraph(
        functions.stream()
            .map(
                f ->
                    new CodeObject.Function(
                        f.symbol(), f.instructions().stream().filter(i -> i != gone).toList()))
            .toList(),
        machine.wave(),
        i -> {
          int target = whole.jumps[i < position ? i : i + 1];
          return target > position ? target - 1 : target;
        });
  }

  /** A mutant is harmful if a hostile GPU breaks it. The long run asks that of those found too. */
  @ParameterizedTest
  @MethodSource("sets")
  void waitsBarriersAndFences(String file, Machine machine) throws IOException {
    Build.Amd build = mutated(file, machine);
    int blocks = file.startsWith("between") ? 4 : 1;
    List<Mutant> mutants = new ArrayList<>();
    build.code().kernels().stream()
        .filter(kernel -> !kernel.symbol().contains("mfma"))
        .forEach(
            kernel -> mutants.addAll(new Mutant(build, kernel.symbol(), blocks, null).mutants()));
    Collections.shuffle(mutants, new Random(15));
    List<String> wrong = new ArrayList<>();
    Map<String, Optional<int[]>> right = new HashMap<>();
    int found = 0;
    for (Mutant mutant : mutants.subList(0, Math.min(MUTANTS > 0 ? MUTANTS : 15, mutants.size()))) {
      Optional<int[]> expected =
          right.computeIfAbsent(
              mutant.symbol(),
              symbol -> resultsIfClean(new Mutant(build, symbol, blocks, null), wrong));
      if (expected.isPresent()) {
        boolean isFound = !mutant.check().isEmpty();
        Optional<HostileGpu.Schedule> broken =
            isFound && MUTANTS == 0 ? Optional.empty() : mutant.brokenBy(expected.get());
        TOTALS.merge(
            "%s, waits, barriers and fences, %s, %s"
                .formatted(
                    file,
                    broken.isPresent() ? "harmful" : "same results",
                    isFound ? "found" : "not found"),
            1,
            Integer::sum);
        found += isFound ? 1 : 0;
        if (broken.isPresent() && !isFound) {
          String missed = "Missed on %s, %s: %s".formatted(machine, broken.get(), mutant);
          if (MUTANTS > 0) {
            System.out.println(missed);
          } else {
            wrong.add(missed);
          }
        }
      }
    }
    assertThat(wrong.size()).as(String.join("\n", wrong)).isZero();
    assertThat(found).isPositive();
  }

  /** Neither the checks nor the hostile GPU may take the kernel itself for wrong. */
  private static Optional<int[]> resultsIfClean(Mutant whole, List<String> wrong) {
    int[] results = whole.run();
    List<String> complaints =
        Stream.of(
                whole.brokenBy(results).stream(),
                whole.checkCompiled().stream(),
                whole.check().stream())
            .flatMap(
                each -> each.map(complaint -> "Correct, yet " + whole.symbol() + ": " + complaint))
            .toList();
    wrong.addAll(complaints);
    return Optional.of(results).filter(_ -> complaints.isEmpty());
  }

  /** Without this, "harmless" could be said of everything. */
  @Test
  void theHostileGpuBreaksMutants() {
    Build.Amd build = corpus(Machine.of("gfx1100"));
    Mutant whole = new Mutant(build, "_Z9staleLinePKiPi", 1, null);
    int[] expected = whole.run();
    assertThat(whole.brokenBy(expected)).isEmpty();
    assertThat(
            whole.mutants().stream()
                .filter(m -> m.brokenBy(expected).isPresent())
                .map(m -> m.gone().mnemonic()))
        .contains("s_waitcnt", "s_waitcnt_vscnt", "s_barrier", "buffer_gl0_inv");
  }

  /**
   * A message between blocks needs each step that the guide lists for an agent's release and
   * acquire. The checks and the hostile GPU must both see that.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gfx90a  | s_waitcnt buffer_wbinvl1_vol
      gfx942  | buffer_wbl2 s_waitcnt buffer_inv
      gfx1100 | s_waitcnt_vscnt buffer_gl1_inv buffer_gl0_inv
      gfx1201 | s_wait_storecnt global_inv
      """)
  void fencesBetweenBlocks(String target, String needed) {
    Build.Amd build =
        compile(
            Machine.of(target),
            """
        __global__ void k(const int* in, int* out) {
          int t = threadIdx.x;
          if (t == 0 && blockIdx.x == 0) { out[64] = 42; __hip_atomic_store(out, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT); }
          if (t == 1 && blockIdx.x == 1) { out[129] = out[64 + t]; while (!__hip_atomic_load(out, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)); out[128] = out[64 + in[t] / (1 << 20)]; }
        }
        """);
    Mutant whole = new Mutant(build, build.code().kernels().getFirst().symbol(), 2, null);
    int[] expected = whole.run();
    assertThat(whole.check()).isEmpty();
    assertThat(whole.brokenBy(expected)).isEmpty();
    assertThat(
            whole.mutants().stream()
                .filter(m -> m.check().stream().anyMatch(f -> f.kind() == Finding.Kind.GLOBAL_RACE))
                .filter(m -> m.brokenBy(expected).isPresent())
                .map(m -> m.gone().mnemonic()))
        .contains(needed.split(" ", -1));
  }
}
