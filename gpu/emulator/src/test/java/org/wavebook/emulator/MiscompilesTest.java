package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.wavebook.compiler.Language;
import org.wavebook.runtime.Program;

/** Code that one of the two code generators gets wrong by itself, against Java's arithmetic. */
@ParameterizedClass
@ValueSource(strings = {"llvm23", "builtin"})
class MiscompilesTest {
  private static final int[] X = {
    0xfffffe, 0x90a0b0c0, 0xffff8000, -128, -1, 0x0203, 0xfffffa, 0x7f80ff01
  };
  private static final int[] Y = {3, 0x0405, -1, -1, 1, 0x80ff7f81, 7, 0x01ff8002};

  private interface Meaning {
    long of(int x, int y, int lane);
  }

  /** The body of a function of x, y, the lane t, and u, which is 1 in all lanes. */
  private record Case(String body, Meaning meaning) {}

  private static final List<Case> CASES =
      List.of(
          new Case("return (signed char) x / (signed char) y;", (x, y, _) -> (byte) x / (byte) y),
          new Case(
              "return (x & 0xffffffu) % ((y & 255) | 1);",
              (x, y, _) -> (x & 0xffffff) % ((y & 255) | 1)),
          new Case(
              "return (x & 0xffffffu) % (unsigned long) (y & 7 | 1);",
              (x, y, _) -> (x & 0xffffff) % ((y & 7) | 1)),
          new Case(
              "return (unsigned _BitInt(24)) x % (unsigned _BitInt(24)) (y & 7 | 1);",
              (x, y, _) -> (x & 0xffffff) % ((y & 7) | 1)),
          new Case("return (short) x / (short) y;", (x, y, _) -> (short) x / (short) y),
          new Case(
              "return (unsigned) (short) x / (unsigned) (short) y;",
              (x, y, _) -> Integer.toUnsignedLong(Integer.divideUnsigned((short) x, (short) y))),
          new Case(
              "return (int) (((unsigned) x >> 16 & 255u) | (x >> 8 & 255u) << 8 | (x >> 24 & 65535u) << 16);",
              (x, _, _) -> (x >> 16 & 255) | (x >> 8 & 255) << 8 | (x >> 24) << 16),
          new Case(
              "return 5000000000 * u + (long) B(x, 0) * B(y, 0) + (long) B(x, 1) * B(y, 1);",
              (x, y, _) -> 5_000_000_000L + product(x, y, 0) + product(x, y, 1)),
          new Case(
              "return max(B(x, 0) * B(y, 0), 100 * u) + B(x, 1) * B(y, 1);",
              (x, y, _) -> Math.max(product(x, y, 0), 100) + product(x, y, 1)),
          new Case(
              "return B(x, 0) * B(y, 0) + B(x, 1) * B(y, 1) + (x >> 16 & 511) * B(y, 2) + B(x, 3) * B(y, 3);",
              (x, y, _) ->
                  product(x, y, 0)
                      + product(x, y, 1)
                      + (x >> 16 & 511) * (y >> 16 & 255)
                      + product(x, y, 3)),
          new Case(
              "return B(x, 0) * B(y, 0) + B(x, 1) * B(y, 1) - B(x, 2) * B(y, 2) + B(x, 3) * B(y, 3);",
              (x, y, _) ->
                  product(x, y, 0) + product(x, y, 1) - product(x, y, 2) + product(x, y, 3)),
          new Case(
              "return (int) ((unsigned short) ((short) x / 3) << 16 | 0x1433);",
              (x, _, _) -> (short) x / 3 << 16 | 0x1433),
          new Case(
              "return (long) x * y | ~(unsigned long) (unsigned) y;",
              (x, y, _) -> (long) x * y | ~Integer.toUnsignedLong(y)),
          new Case(
              "int a[4] = {}; for (int i = 0; i <= t; i++) a[t & 2] += i, a[1] = i; return a[u];",
              (_, _, lane) -> lane),
          new Case(
              "long a[5] = {}; for (int i = 0; i <= t; i++) a[i % 5] ^= (long) i << 32 | t, a[4] = (long) i << 32 | t, a[0] = i; return a[4 * u] + a[t & 0];",
              (_, _, lane) -> ((long) lane << 32 | lane) + lane),
          new Case(
              "int a[8] = {x}, last = 0; for (int i = 0; i <= t; i++) a[6] = last = i * i, a[y & 7] = i; return (short) last + (a[u] & u - 1);",
              (_, _, lane) -> lane * lane),
          new Case(
              "return -__builtin_amdgcn_fmed3f((u - 1.f) / (t >> 9), u, t + 2);", (_, _, _) -> -1),
          new Case("return __float_as_int((0.f - (t >> 9)) * (t + 1));", (_, _, _) -> 0),
          new Case(
              "int copy; asm volatile(\"s_mov_b32 %0, %1\" : \"=s\"(copy) : \"s\"(u ? 16 : 0)); return copy;",
              (_, _, _) -> 16));

  private static final String KERNEL =
      """
      __device__ __forceinline__ long f%1$s(int x, int y, int t, int u) { %2$s }
      __global__ void k%1$s(int* x, int* y, int u, long* out) { int t = threadIdx.x; out[t] = f%1$s(x[t], y[t], t, u); }
      """;

  private final String toolchain;

  MiscompilesTest(String toolchain) {
    this.toolchain = "--toolchain=" + toolchain;
  }

  private static int product(int x, int y, int part) {
    return (x >> 8 * part & 255) * (y >> 8 * part & 255);
  }

  private Program compile(Machine machine, List<String> bodies, String level) {
    String source =
        IntStream.range(0, bodies.size())
            .mapToObj(i -> KERNEL.formatted(i, bodies.get(i)))
            .collect(
                Collectors.joining(
                    "", "#define B(v, n) (int) ((unsigned) v >> 8 * n & 255)\n", ""));
    return machine.hip(source, toolchain, level, "-w");
  }

  @ParameterizedTest
  @CsvSource({"gfx942, -O3", "gfx1100, -O3", "gfx950, -O0"})
  void integersAreRight(String target, String level) {
    Machine machine = Machine.of(target);
    var gpu = machine.device();
    // Without optimisation a parameter is not known to be uniform, as the last case needs.
    List<Case> cases = CASES.subList(0, CASES.size() - (level.equals("-O0") ? 1 : 0));
    Program program = compile(machine, cases.stream().map(Case::body).toList(), level);
    for (int i = 0; i < cases.size(); i++) {
      Meaning meaning = cases.get(i).meaning();
      var out = gpu.longs(X.length);
      program.kernel("k" + i).grid(1).block(X.length).launch(gpu.upload(X), gpu.upload(Y), 1, out);
      assertThat(out.toArray())
          .as(cases.get(i).body())
          .isEqualTo(
              IntStream.range(0, X.length).mapToLong(t -> meaning.of(X[t], Y[t], t)).toArray());
    }
  }

  @Test
  void aRealDotProductKeepsItsInstruction() {
    List<String> bodies =
        List.of(
            "return B(x, 0) * B(y, 0) + B(x, 1) * B(y, 1) + B(x, 2) * B(y, 2) + B(x, 3) * B(y, 3) + t * u;",
            "return __dp4a(x, y, u);",
            "return __dp4a((unsigned) x, (unsigned) y, 0u);",
            "auto a = __builtin_bit_cast(char4, x), b = __builtin_bit_cast(char4, y); return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;",
            "return __builtin_amdgcn_sdot4(x, y, t * u, false);");
    Program program = compile(Machine.of("gfx942"), bodies, "-O3");
    for (int i = 0; i < bodies.size(); i++) {
      assertThat(program.kernel("k" + i).assembly()).as(bodies.get(i)).contains("v_dot4");
    }
  }

  @Test
  void aBarrierWaitsForALoadIntoLds() {
    String source =
        """
        __global__ void k(int* in, int* out) {
          __shared__ int tile[128];
          int t = threadIdx.x;
          __builtin_amdgcn_global_load_lds((__attribute__((address_space(1))) void*) (in + t), (__attribute__((address_space(3))) void*) (tile + (t & 64)), 4, 0, 0);
          __syncthreads();
          out[t] = tile[t ^ 64];
        }""";
    assertThat(Machine.of("gfx942").hip(source, toolchain).kernel("k").assembly())
        .containsSubsequence("global_load_lds", "vmcnt(0)", "s_barrier");
  }

  @Test
  void aReleaseWaitsForItsWriteBack() {
    String source =
        """
        __global__ void k(int* p) {
          if (threadIdx.x == 64) p[64] = 1;
          __syncthreads();
          if (threadIdx.x == 0) __hip_atomic_store(p, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        }""";
    assertThat(Machine.of("gfx942").hip(source, toolchain).kernel("k").assembly())
        .containsSubsequence("s_barrier", "buffer_wbl2 sc1", "vmcnt(0)", "global_store");
  }

  @Test
  void aBarrierAtTheHeadOfALoopWaitsForTheLastTurn() {
    String source =
        """
        __global__ void k(int* p, int turns) {
          __shared__ int s[256];
          int t = threadIdx.x, from = 0;
          s[t] = p[t] = t;
          __syncthreads();
          do {
            __syncthreads();
            int x = p[from + 127 - t] + s[from + 127 - t];
            from ^= 128;
            s[from + t] = p[from + t] = x;
          } while (--turns);
        }""";
    for (String target : new String[] {"gfx942", "gfx1030"}) {
      Machine machine = Machine.of(target);
      var launch = machine.hip(source, toolchain).kernel("k").grid(1).block(128);
      assertThat(launch.check(machine.device().ints(256), 5).findings()).isEmpty();
    }
  }

  @Test
  void logicThatSharesATermIsRight() {
    Machine machine = Machine.of("gfx950");
    var values = machine.device().upload(new int[] {0xf0, 0xcc, 0xaa, 0});
    String source =
        """
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr <4 x i32>, ptr addrspace(1) %p, i32 %lane
          %all = load <4 x i32>, ptr addrspace(1) %at
          %x = extractelement <4 x i32> %all, i32 0
          %y = extractelement <4 x i32> %all, i32 1
          %z = extractelement <4 x i32> %all, i32 2
          %a = xor i32 %z, %y
          %b = or i32 %a, %x
          %c = and i32 %b, %a
          %d = xor i32 %c, -1
          %e = or i32 %d, %a
          %f = xor i32 %c, %e
          store i32 %f, ptr addrspace(1) %p
          ret void
        }""";
    machine
        .compile(Language.LLVM, source, toolchain, "-O0")
        .kernel("k")
        .grid(1)
        .block(1)
        .launch(values);
    assertThat(values.toArray()[0]).isEqualTo(~(0xcc ^ 0xaa));
  }

  @Test
  void powersHaveTheirSigns() {
    Machine machine = Machine.of("gfx942");
    var out = machine.device().floats(4);
    String ir =
        """
        define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
          %first = insertelement <2 x float> splat (float -3.0), float %x, i32 0
          %powers = insertelement <2 x float> splat (float 4.0), float %y, i32 0
          %both = call <2 x float> @llvm.pow.v2f32(<2 x float> %first, <2 x float> %powers)
          store <2 x float> %both, ptr addrspace(1) %out
          %small = fptrunc float %y to half
          %ten = call half @llvm.exp10.f16(half %small)
          %wide = fpext half %ten to float
          %third = getelementptr float, ptr addrspace(1) %out, i32 2
          store float %wide, ptr addrspace(1) %third
          ret void
        }""";
    machine.compile(Language.LLVM, ir, toolchain).kernel("k").grid(1).block(1).launch(out, -2f, 3f);
    String opencl = "kernel void k(global float* out, float x) { out[3] = isnan(powr(x, 2.0f)); }";
    machine
        .compile(Language.OPENCL, opencl, toolchain)
        .kernel("k")
        .grid(1)
        .block(1)
        .launch(out, -5f);
    assertThat(out.toArray()).containsExactly(new float[] {-8, 81, 1000, 1}, within(1e-4f));
  }
}
