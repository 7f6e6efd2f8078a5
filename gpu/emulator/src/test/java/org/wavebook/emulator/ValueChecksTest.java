package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.wavebook.compiler.Language;
import org.wavebook.runtime.Check;
import org.wavebook.runtime.Device;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.Finding.Kind;
import org.wavebook.runtime.Kernel;
import org.wavebook.runtime.Launch;
import org.wavebook.runtime.Program;

/**
 * Bounds, inactive lanes, padding, EXEC and NaNs in compiled code: each bug, and its mended twin.
 */
class ValueChecksTest {
  /** A name, the finding, its words, and a body for 64 work-items. {@code bad} is 1 or 0. */
  private static final String TESTS =
      """
      nextArray | OUT_OF_BOUNDS | read out of bounds, at first[64]; first has 64 elements | __shared__ int first[64], second[64]; first[t] = t; second[t] = -t; __syncthreads(); out[t] = first[t + bad] + second[63 - t];
      stencil | OUT_OF_BOUNDS | at row[-1] | __shared__ int pad[64], row[65]; pad[t] = row[t] = row[t + 1] = 1; __syncthreads(); out[t] = row[t - bad] + row[t + 1 - bad] + pad[63 - t];
      tile | OUT_OF_BOUNDS | write out of bounds, at tile[8][0]; tile has 8 x 8 elements | __shared__ int tile[8][8], more[64]; more[t] = 1; __syncthreads(); tile[t / 8 + bad][t % 8] = t; __syncthreads(); out[t] = tile[7][t % 8] + more[63 - t];
      helper | OUT_OF_BOUNDS | at a[64] | __shared__ int a[64], b[64]; a[t] = b[t] = t; __syncthreads(); out[t] = sum(a + t, 1 + bad) + sum(b + 63 - t, 1);
      notInlined | OUT_OF_BOUNDS | at a[64] | __shared__ int a[64], b[64]; a[t] = b[t] = t; __syncthreads(); struct F { static __device__ __noinline__ int at(int* p, int i) { return p[i]; } }; out[t] = F::at(a, t + bad) + F::at(b, 63 - t);
      swapped | OUT_OF_BOUNDS | at odd[64] | __shared__ int odd[64], even[65]; int *p = even, *q = odd; p[t] = q[t] = p[t + 1] = 1; for (int i = 0; i < in[3]; i++) { __syncthreads(); q[t] = p[t + (i == 1 ? bad : i == 2)]; int* r = p; p = q; q = r; } out[t] = p[t];
      chosen | OUT_OF_BOUNDS | at few[4] | int few[4] = {1, 2, 3, t}, many[6] = {t}; int* p = t & 1 ? few : many; out[t] = p[t & 1 ? 3 + bad : 5];
      ldsOrStack | OUT_OF_BOUNDS | at few[4] | __shared__ int s[64]; int few[4] = {1, 2, 3, t}; s[t] = t; __syncthreads(); int* p = t & 1 ? s : few; out[t] = p[t & 1 ? 63 - t : 3 + bad];
      stackOrLds | OUT_OF_BOUNDS | at s[-1] | __shared__ int s[64], more[64]; int few[4] = {1, 2, 3, t}; s[t] = more[t] = t; __syncthreads(); int* p = t & 1 ? few : s; out[t] = p[t & 1 ? 3 : t - bad] + more[63 - t];
      dynamic | OUT_OF_BOUNDS | at rest[-1] | __shared__ int a[64]; extern __shared__ int rest[]; a[t] = rest[t] = t; __syncthreads(); out[t] = a[63 - t] + rest[t - bad];
      inRegisters | OUT_OF_BOUNDS | at small[4]; small has 4 elements | int small[4] = {t, 2, 3, in[t]}; out[t] = small[t % 4 + bad];
      inScratch | OUT_OF_BOUNDS | at big[300] | int big[300], other[300]; for (int i = 0; i < 300; i++) big[i] = other[i] = in[i % 64]; big[299 + bad] = 1; out[t] = big[in[t]] + other[in[63 - t]];
      member | OUT_OF_BOUNDS | [64]; s. | __shared__ struct { int a[64], b[64]; } s; s.a[t] = s.b[t] = t; __syncthreads(); out[t] = s.a[t + bad] + s.b[63 - t];
      deviceArray | OUT_OF_BOUNDS | at low[64]; low has 64 elements | out[t] = low[t + bad] + high[t];
      constantIndex | OUT_OF_BOUNDS | at v[4] | int v[4] = {1, 2, 3, t}; out[t] = bad ? next(v, 3) : next(v, 2);
      vectorAsArray | OUT_OF_BOUNDS | byte 16 of v; v has 16 bytes | int4 v = ((int4*)in)[t % 4]; out[t] = ((int*)&v)[t % 4 + bad];
      vectorElement | OUT_OF_BOUNDS | vector[4]; vector has 4 elements | typedef int V __attribute__((ext_vector_type(4))); V v = ((V*)in)[t % 4]; out[t] = v[t % 4 + bad];
      scalar | OUT_OF_BOUNDS | byte 4 of x; x has 4 bytes | int x = t; out[t] = bad ? next(&x, 0) : next(&x, -1);
      literal | OUT_OF_BOUNDS | at string[4] | const char* p = "abc"; out[t] = p[t % 4 + bad];
      unionMember | OUT_OF_BOUNDS | [2]; u. | union { long wide[4]; int few[2]; } u = {{t, 1, 2, 3}}; out[t] = u.few[t % 2 + bad];
      heapBlock | OUT_OF_BOUNDS | byte 12 of a block from malloc or new; it has 12 bytes | int* volatile p = new int[3]{t, 1, 2}; out[t] = p[2 + bad]; delete[] p;
      heapBlockFreed | OUT_OF_BOUNDS | that has been freed | int* volatile p = new int(t); delete p; int* volatile q = new int(1); out[t] = *(bad ? p : q); delete q;
      heapBlockUnset | UNWRITTEN_GLOBAL | a block from malloc or new | Tagged* volatile p = new Tagged[2]; p[0].tag = p[0].value = t; ((Tagged*)out)[t] = p[bad]; delete[] p;
      twoFlags | UNWRITTEN_LDS | Nothing has written | __shared__ bool p[64], q[64]; if (t >= bad) p[t] = q[t] = t & 1; __syncthreads(); out[t] = p[63 - t] != q[63 - t];
      recursive | OUT_OF_BOUNDS | at v[4]; v has 4 elements | int v[4] = {1, 2, 3, t}, w[4] = {t}; out[t] = walk(v, 3 + bad) + walk(w, 2);
      callersFrame | OUT_OF_BOUNDS | at own[4] | int v[4] = {1, 2, 3, t}; out[t] = descend(v, 3, 3 + bad);
      indirect | OUT_OF_BOUNDS | at a[64] | __shared__ int a[64], b[64]; a[t] = b[t] = t; __syncthreads(); out[t] = (in[t] & 1 ? next : walk)(a, t == 1 ? 62 + bad : 0) + b[63 - t];
      stored | OUT_OF_BOUNDS | at v[-1] | int w[4] = {t}, v[4] = {1, 2, 3, t}; int* volatile p = v; int* volatile q = w; out[t] = p[-bad] + q[3];
      tableInLds | OUT_OF_BOUNDS | at b[64] | __shared__ int a[64], b[64], c[64], *all[3]; all[0] = a; all[1] = b; all[2] = c; a[t] = b[t] = c[t] = t; __syncthreads(); out[t] = all[t % 3][t == 1 ? 63 + bad : t];
      tableOfVariables | OUT_OF_BOUNDS | at left[16] | int s = 0; for (int* p = left; p != leftEnd; p++) s += *p; out[t] = s + sides[t & 1][t & 1 ? 15 : 15 + bad];
      spanOverLds | OUT_OF_BOUNDS | at rest[-1] | __shared__ int a[64]; extern __shared__ int rest[]; struct S { int* p; int n; } both[2] = {{a, 64}, {rest, 64}}; a[t] = rest[t] = t; __syncthreads(); out[t] = both[t & 1].p[t & 1 ? -bad : 63];
      asInteger | OUT_OF_BOUNDS | write out of bounds, at a[64] | __shared__ int a[64], b[64]; b[t] = 1; *(int*)((size_t)a + 4 * (t + bad)) = t; __syncthreads(); out[t] = a[5] + b[63 - t];
      inAssembly | OUT_OF_BOUNDS | at a[64] | __shared__ int a[64], b[64]; a[t] = b[t] = t; __syncthreads(); int v; asm volatile("ds_read_b32 %0, %1\\n s_waitcnt lgkmcnt(0)" : "=v"(v) : "v"((unsigned)(size_t)(a + t + bad))); out[t] = v + b[63 - t];
      deviceArrayInCall | OUT_OF_BOUNDS | at high[64] | out[t] = walk(high + 60, 3 + bad);
      row | OUT_OF_BOUNDS | element 8 of a row of tile; a row has 8 elements | __shared__ int tile[9][8]; tile[0][t] = tile[8][t % 8] = 1; __syncthreads(); out[t] = tile[t / 8][t % 8 + bad] + (&tile[1][0])[t];
      memberInBuffer | OUT_OF_BOUNDS | v[3] | struct P { int v[3], w; }; out[t] = ((P*)in)[t % 8].v[2 + bad];
      equal | UNWRITTEN_LDS | Nothing has written | __shared__ int s[64]; if (t >= bad) s[t] = t; __syncthreads(); out[t] = s[63 - t] * in[t] + t == 123456;
      equalDouble | UNWRITTEN_LDS | Nothing has written | __shared__ double s[64]; if (t >= bad) s[t] = t; __syncthreads(); if (s[63 - t] == 2.5) out[t] = 1;
      inRange | UNWRITTEN_LDS | Nothing has written | __shared__ int s[64]; if (t >= bad) s[t] = t; __syncthreads(); if (s[63 - t] > 1000 && s[63 - t] < 2000) out[t] = 1;
      difference | UNWRITTEN_LDS | Nothing has written | __shared__ int s[128]; if (t >= bad) s[t] = s[t + 64] = t; __syncthreads(); out[t] = s[63 - t] - s[127 - t];
      lessThanGarbage | UNWRITTEN_LDS | Nothing has written | __shared__ float s[128]; if (t >= bad) s[t] = s[t + 64] = t; __syncthreads(); if (s[63 - t] < s[127 - t]) out[t] = 1;
      negative | UNWRITTEN_LDS | Nothing has written | __shared__ float s[64]; if (t >= bad) s[t] = t; __syncthreads(); out[t] = fminf(s[63 - t], -3.f);
      boolAtOddAddress | UNWRITTEN_LDS | Nothing has written | __shared__ bool s[64]; if (t != 1 || !bad) s[t] = t & 1; __syncthreads(); if (s[63 - t]) out[t] = 1;
      timesZero | UNWRITTEN_LDS | Nothing has written | __shared__ float s[64]; if (t >= bad) s[t] = t; __syncthreads(); ((float*)out)[t] = s[63 - t] * in[63 - t];
      throughMaths | UNWRITTEN_LDS | decides a value that is stored | __shared__ float s[64]; if (t < 40) s[t] = t; __syncthreads(); float y = tanhf(s[t ^ 1]) + sinf(s[t ^ 1]); if (t < 40 + bad) out[t] = y;
      branchOnMaths | UNWRITTEN_LDS | Nothing has written | __shared__ float s[64]; if (t >= bad) s[t] = t; __syncthreads(); if (fabsf(s[63 - t]) == 77) out[t] = in[t];
      pureVirtualInFrame | OUT_OF_BOUNDS | [3] | struct A { __device__ virtual int at(int) = 0; }; struct B : A { int v[3] = {}, w = 0; __device__ int at(int i) { return v[i]; } } x; out[t] = x.at(t % 3 + bad);
      mergedStores | UNWRITTEN_LDS | Nothing has written | __shared__ __align__(16) int s[128]; __shared__ Tagged g[64]; g[t].tag = g[t].value = s[2 * t] = t; if (t >= bad) s[2 * t + 1] = t; __syncthreads(); for (int j = 0; j < 2; j++) out[2 * t + j] = s[126 - 2 * t + j]; ((Tagged*)out)[64 + t] = g[63 - t];
      vectorOfTile | UNWRITTEN_LDS | Nothing has written | __shared__ __align__(16) int s[256]; for (int j = t; j < 256 - bad; j += 64) s[j] = j; __syncthreads(); ((int4*)out)[t] = ((int4*)s)[t];
      packed | UNWRITTEN_LDS | Nothing has written | __shared__ struct { unsigned char r, g; } s[64]; s[t].r = t; if (t >= bad) s[t].g = t; __syncthreads(); out[t] = s[63 - t].r | s[63 - t].g << 8;
      paddingAsWords | UNWRITTEN_LDS | Nothing has written | __shared__ Wide s[64]; s[t].tag = t; if (t >= bad) s[t].value = t; __syncthreads(); for (int j = t; j < 256; j += 64) out[j] = ((int*)s)[j];
      countedList | UNWRITTEN_LDS | Nothing has written | struct L { int n, id[3]; }; __shared__ L s[64]; if (t >= bad) s[t].n = t % 4; for (int j = 0; j < t % 4; j++) s[t].id[j] = j; __syncthreads(); ((L*)out)[t] = s[63 - t];
      unsetScalar | UNWRITTEN_LOCAL | Nothing has written total, yet | int total; if (!bad) total = 0; for (int j = 0; j < in[t]; j++) total += in[j]; out[t] = total;
      unsetStruct | UNWRITTEN_LOCAL | a member of x | Tagged x; if (t >= bad) x.value = t; ((Tagged*)out)[t] = x;
      computedMember | UNWRITTEN_LOCAL | a member of r | int4 r; r.x = r.y = t; if (!bad) r.z = 0; r.z += in[t] * 77; ((int4*)out)[t] = r;
      spareMemberReadBack | UNWRITTEN_LOCAL | a member of r | int2 r; r.x = t; if (!bad) r.y = 0; ((int2*)out)[t] = r; __syncthreads(); out[128 + t] = ((int2*)out)[63 - t].y;
      staleStructs | UNWRITTEN_LOCAL | an element of v | for (int r = 0; r < 2; r++) { Tagged v[40]; for (int j = 0; j < 40 - r * bad; j++) v[j].value = in[j]; out[t] += v[in[t] % 40].value; }
      unsetInRegisters | UNWRITTEN_LOCAL | an element of v, yet it decides a value that is stored | int v[4]; v[0] = t; v[1] = 2; v[2] = in[t]; out[t] = v[t % (3 + bad)];
      unsetByUniformIndex | UNWRITTEN_LOCAL | an element of v | float v[16]; for (int i = 0; i < 15; i++) v[i] = in[i + t / 2]; out[t] = v[in[14] + bad];
      unsetSum | UNWRITTEN_LOCAL | an element of sums | float sums[2]; sums[0] = 0; if (!bad) sums[1] = 0; for (int i = 0; i < in[4]; i++) for (int j = 0; j < 2; j++) sums[j] += in[i + j]; out[t] = sums[0] * sums[1];
      unsetInScratch | UNWRITTEN_LOCAL | an element of big | int big[300]; for (int i = 0; i < 300 - bad; i++) big[i] = in[i % 64]; out[t] = big[236 + in[t]];
      unsetMember | UNWRITTEN_LOCAL | an element of big | Tagged big[200]; for (int i = 0; i < 200 - bad; i++) big[i].value = in[i % 64]; out[t] = big[136 + in[t]].value;
      unsetThroughLds | UNWRITTEN_LOCAL | an element of v | __shared__ int s[128]; int v[2]; for (int j = 0; j < 2; j++) if (in[t] + 64 * j < 100) v[j] = t; for (int j = 0; j < 2; j++) s[t + 64 * j] = v[j] * 3; __syncthreads(); if (t < 50) out[t] = s[2 * t] + s[2 * t + 1 + bad];
      ldsThroughScratch | UNWRITTEN_LDS | of LDS, yet it decides a value | __shared__ int s[64]; if (t < 60) s[t] = t; __syncthreads(); int big[300]; for (int i = 0; i < 300; i++) big[i] = s[i % 64]; out[t] = big[in[t] % (60 + bad)];
      shuffle | INACTIVE_LANE | from an inactive lane, yet it decides a value that is stored | int v = in[t]; if (t < 16) out[t] = v + __shfl_down(v, bad * 16);
      constantShuffle | INACTIVE_LANE | from an inactive lane | int v = in[t]; if (t < 16) out[t] = v + (bad ? __shfl(v, 20) : __shfl(v, 10));
      butterfly | INACTIVE_LANE | from an inactive lane | int v = in[t]; if (t < 8) out[t] = v + (bad ? __shfl_xor(v, 8) : __shfl_xor(v, 4));
      discarded | INACTIVE_LANE | work-item (1, 0, 0) | int v = in[t]; if (t < 16) { for (int d = 8; d > 0; d /= 2) v += __shfl_down(v, d); if (t == bad) out[0] = v; }
      padding | UNWRITTEN_LDS | Nothing has written | __shared__ Tagged tile[64]; tile[t].value = in[t]; if (!bad) tile[t].tag = t; __syncthreads(); ((Tagged*)out)[t] = tile[63 - t];
      bitField | UNWRITTEN_LDS | Nothing has written | __shared__ struct { unsigned p : 3, q : 7, r : 9; } s[64]; s[t].q = in[t]; __syncthreads(); out[t] = bad ? s[63 - t].r : s[63 - t].q;
      bitFieldCopy | UNWRITTEN_LDS | Nothing has written | struct F { unsigned p : 3, q : 7, r : 9; }; __shared__ F s[64]; if (t >= bad) { s[t].p = 1; s[t].q = in[t]; s[t].r = t; } __syncthreads(); ((F*)out)[t] = s[63 - t];
      bitFieldBesideMember | UNWRITTEN_LDS | Nothing has written | struct F { unsigned p : 3; int w; }; __shared__ F s[64]; if (t >= bad) { s[t].p = 1; s[t].w = in[t]; } __syncthreads(); ((F*)out)[t] = s[63 - t];
      widePadding | UNWRITTEN_LDS | Nothing has written | __shared__ Wide tile[64]; if (t >= bad) { tile[t].value = in[t]; tile[t].tag = t; } __syncthreads(); ((Wide*)out)[t] = tile[63 - t];
      narrowed | EXEC_MASK | never restores it | Mask saved; asm volatile("s_and_saveexec_b" BITS " %0, 5" : "=s"(saved) :: "scc"); if (!bad) asm volatile("s_mov_b" BITS " " EXEC ", %0" :: "s"(saved)); out[t] = 1;
      overflow | NOT_FINITE | an infinity from finite values, which reaches out[ | float x = in[t] * 1e19f; ((float*)out)[t] = fminf(x * x, bad ? INFINITY : 1.f) + 1;
      throughLds | NOT_FINITE | reaches out[ | __shared__ float s[64]; s[t] = __builtin_sqrtf(in[t] - 2.f); __syncthreads(); ((float*)out)[t] = t < 62 + 2 * bad ? 2 * s[63 - t] : 0;
      doubles | NOT_FINITE | reaches out[ | ((double*)out)[t] = 3 / (in[t] + 1. - bad);
      given | NOT_FINITE | a NaN from numbers | float x = __int_as_float(in[1] * 0x7f800000); ((float*)out)[t] = x * (in[t] + 1 - bad);
      """;

  private static final String PRELUDE =
      """
      __device__ int low[64], high[64]; struct Tagged { char tag; int value; }; struct Wide { short tag; double value; }; __device__ int sum(const int* p, int n) { int s = 0; while (n--) s += *p++; return s; }
      __device__ int left[16], right[16], *sides[2] = {left, right}, *leftEnd = left + 16;
      __device__ int next(int* p, int n) { return p[n + 1]; }
      __device__ int walk(int* p, int n) { return n ? walk(p, n - 1) * walk(p, n / 2) + p[n] : 1; }
      __device__ int descend(int* up, int depth, int j) { int own[4] = {depth}; return depth ? descend(own, depth - 1, j) * descend(own, depth / 2, 0) + *up : up[j]; }
      #ifdef __GFX9__
      #define BITS "64"
      #define EXEC "exec"
      typedef long Mask;
      #else
      #define BITS "32"
      #define EXEC "exec_lo"
      typedef int Mask;
      #endif
      """;

  @Test
  void rehearsalHasThePointersThatEarlierLaunchesLeftInVariables() {
    Machine machine = Machine.of("gfx942");
    Program program =
        machine.hip(
            """
            __device__ int whole(int* p, int i) { return p[i]; }
            __device__ int halved(int* p, int i) { return p[i / 2]; }
            __device__ int (*at)(int*, int) = whole;
            __global__ void choose() { at = halved; }
            __global__ void k(int* out, int i) { int v[4] = {1, 2, 3, i}; *out = at(v, i); }""");
    program.kernel("choose").grid(1).block(1).launch();
    Launch launch = program.kernel("k").grid(1).block(1);
    assertThat(launch.check(machine.device().ints(1), 7).findings()).isEmpty();
    assertThat(launch.check(machine.device().ints(1), 8).toString()).contains("at v[4]");
  }

  @Test
  void blockFromAnEarlierLaunchCanBeFreedUnderTheChecks() {
    Machine machine = Machine.of("gfx942");
    Program program =
        machine.hip(
            """
            __global__ void make(long* p) { *p = (long)malloc(8); }
            __global__ void drop(long* p) { free((void*)*p); }""");
    var pointer = machine.device().longs(1);
    program.kernel("make").grid(1).block(1).launch(pointer);
    Launch drop = program.kernel("drop").grid(1).block(1);
    assertThat(drop.check(pointer).toString()).contains("no findings").doesNotContain("since");
    assertThat(drop.check(pointer).findings()).map(Finding::kind).containsExactly(Kind.FAULT);
  }

  @Test
  void arrayIsFollowedThroughVariablesAndCallsWithoutOptimisation() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.hip(
                """
                __device__ void fill(int* p, int n) { while (n--) p[n] = n; }
                __global__ void k(int* out, int n) {
                  int few[6], many[30];
                  int* p = few;
                  fill(many, 30);
                  fill(p, n);
                  *out = few[1] + many[2];
                }""",
                "-O0")
            .kernel("k")
            .grid(1)
            .block(1);
    assertThat(launch.check(gpu.ints(1), 6).findings()).isEmpty();
    assertThat(launch.check(gpu.ints(1), 7).toString()).contains("at few[6]; few has 6 elements");
  }

  @Test
  void arrayInALoopStartsUnwrittenEachTimeWithoutOptimisation() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.hip(
                """
                __global__ void k(int* out, int n) {
                  for (int round = 0; round < 2; round++) {
                    int v[20];
                    for (int i = 0; i < (round ? n : 20); i++) v[i] = i;
                    *out += v[10];
                  }
                }""",
                gpu.target(),
                "-O0")
            .kernel("k")
            .grid(1)
            .block(1);
    assertThat(launch.check(gpu.ints(1), 11).findings()).isEmpty();
    assertThat(launch.check(gpu.ints(1), 10).toString()).contains("an element of v");
  }

  @ParameterizedTest
  @CsvSource({
    "gfx942, -O3, .*",
    "gfx1100, -O3, .*",
    "gfx90a, -O0, .*(Frame|stored|Padding|Field|Struct|Words).*"
  })
  void eachBugIsFoundAndItsTwinIsClean(String target, String level, String names) {
    Device gpu = Machine.of(target).device();
    List<String[]> rows =
        TESTS
            .lines()
            .map(line -> line.split(" \\| ", 4))
            .filter(row -> row[0].matches(names))
            .toList();
    Program program =
        Program.hip(
            PRELUDE
                + rows.stream()
                    .map(
                        row ->
                            "__global__ void %s(const int* in, int* out, int bad) { int t = threadIdx.x; %s }\n"
                                .formatted(row[0], row[3]))
                    .collect(Collectors.joining()),
            gpu.target(),
            level);
    var in = gpu.upload(IntStream.range(0, 64).toArray());
    List<String> wrong = new ArrayList<>();
    for (String[] row : rows) {
      Launch launch = program.kernel(row[0]).grid(1).block(64).shared(256);
      long line = PRELUDE.lines().count() + rows.indexOf(row) + 1;
      Check planted = launch.checkWithNan(in, gpu.ints(256), 1);
      if (planted.findings().stream()
          .noneMatch(
              f ->
                  f.kind() == Kind.valueOf(row[1])
                      && f.message().contains(row[2])
                      && (f.line() == line || f.line() == helperLine(row[3])))) {
        wrong.add(row[2] + " was expected of " + planted);
      }
      Check mended = launch.checkWithNan(in, gpu.ints(256), 0);
      wrong.addAll(
          mended.isClean() && mended.unchecked().size() == 1
              ? List.of()
              : List.of("mended " + mended));
    }
    assertThat(wrong).isEmpty();
  }

  /** The line of the prelude's function that a body calls first, or -1. */
  private static int helperLine(String body) {
    List<String> lines = PRELUDE.lines().toList();
    return Pattern.compile("(sum|next|walk|descend)\\b")
        .matcher(body)
        .results()
        .flatMapToInt(
            call ->
                IntStream.range(0, lines.size())
                    .filter(i -> lines.get(i).contains("int " + call.group(1) + "(")))
        .map(index -> index + 1)
        .findFirst()
        .orElse(-1);
  }

  @Test
  void sliceIsFollowedThroughMemory() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.hip(
                "__global__ void k(int* a, int* b, int n) { int* volatile p = a; p[n] = 7; b[5] = 1; }",
                gpu.target())
            .kernel("k")
            .grid(1)
            .block(1);
    var all = gpu.ints(64);
    assertThat(launch.check(all.slice(0, 16), all.slice(16, 32), 15).findings()).isEmpty();
    assertThat(launch.check(all.slice(0, 16), all.slice(16, 32), 16).toString())
        .contains("at a[16]; a has 16 elements");
  }

  @Test
  void loadIntoLdsStaysInItsArray() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.hip(
                """
                __global__ void k(int* in, int n) {
                  __shared__ int a[64], b[64];
                  b[threadIdx.x] = 1;
                  __builtin_amdgcn_global_load_lds(in + threadIdx.x, (__attribute__((address_space(3))) int*)a + n, 4, 0, 0);
                  __syncthreads();
                  in[threadIdx.x] = a[1] + b[63 - threadIdx.x];
                }""",
                gpu.target())
            .kernel("k")
            .grid(1)
            .block(64);
    assertThat(launch.check(gpu.ints(64), 0).findings()).isEmpty();
    assertThat(launch.check(gpu.ints(64), 1).toString()).contains("at a[64]; a has 64 elements");
  }

  @Test
  void rehearsalReachesALargeBufferThroughAStoredPointer() {
    Device gpu = Machine.of("gfx942").device();
    Program program =
        Program.hip(
            """
            __device__ int* kept;
            __global__ void keep(int* p) { kept = p; }
            __global__ void k(int n) { int v[4] = {1, 2, 3, n}; kept[0] += 1; kept[1] = v[n + kept[2]]; }""",
            gpu.target());
    try (var large = gpu.ints(3 << 20)) {
      program.kernel("keep").grid(1).block(1).launch(large);
      Launch launch = program.kernel("k").grid(1).block(1);
      assertThat(launch.check(3).toString()).contains("no findings").doesNotContain("since");
      assertThat(launch.check(4).toString()).contains("at v[4]");
      assertThat(large.slice(0, 1).toArray()).containsExactly(2);
    }
  }

  @Test
  void slicesHaveTheirOwnBoundsAndTheRehearsalLeavesNoTrace() {
    Device gpu = Machine.of("gfx942").device();
    Kernel add =
        Program.hip(
                "__device__ int runs; __global__ void add(int* a, int* b, int n) { a[threadIdx.x] += 1; if (!threadIdx.x) { b[n] += 1; runs++; } }",
                gpu.target())
            .kernel("add");
    var all = gpu.ints(64);
    assertThat(add.grid(1).block(16).check(all.slice(0, 16), all.slice(16, 32), 15).findings())
        .isEmpty();
    assertThat(IntStream.of(all.toArray()).sum()).isEqualTo(17);
    assertThat(add.grid(1).block(17).check(all.slice(0, 16), gpu.ints(1), 0).toString())
        .contains("at a[16]; a has 16 elements");
    assertThat(add.grid(1).block(17).check(all.slice(0, 16), all.slice(16, 32), 5).toString())
        .contains("at a[16]; a has 16 elements");
  }

  @Test
  void unoptimisedCodeShowsAVariableThatIsUnset() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.hip(
                "__global__ void k(int* o, int n) { int x; if (threadIdx.x < n) x = 1; o[threadIdx.x] = x; }",
                gpu.target(),
                "-O0")
            .kernel("k")
            .grid(1)
            .block(64);
    assertThat(launch.check(gpu.ints(64), 64).findings()).isEmpty();
    assertThat(launch.check(gpu.ints(64), 63).findings())
        .map(Finding::kind)
        .containsExactly(Kind.UNWRITTEN_LOCAL);
  }

  @Test
  void theOnlyArrayIsNamedBesideTheFault() {
    Device gpu = Machine.of("gfx942").device();
    Check check =
        Program.hip(
                "__global__ void k(int* o) { __shared__ int s[64]; s[threadIdx.x + 1] = 1; __syncthreads(); o[0] = s[o[1]]; }",
                gpu.target())
            .kernel("k")
            .grid(1)
            .block(64)
            .check(gpu.ints(2));
    assertThat(check.findings()).map(Finding::kind).containsExactly(Kind.OUT_OF_BOUNDS, Kind.FAULT);
    assertThat(check.toString()).contains("at s[64]; s has 64 elements");
  }

  @Test
  void openClArraysAndLocalParametersAreNamed() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.of(
                Language.OPENCL,
                "__kernel void k(__global int* out, __local int* p, __local int* q, int i, int j) { __local int own[8]; own[i] = p[j] = q[0] = 1; out[0] = own[0] + p[0] + q[0]; }",
                gpu.target())
            .kernel("k")
            .grid(1)
            .block(1);
    assertThat(launch.check(gpu.ints(1), 32, 32, 0, 0).findings()).isEmpty();
    assertThat(launch.check(gpu.ints(1), 32, 32, 8, 0).toString()).contains("at own[8]");
    assertThat(launch.check(gpu.ints(1), 32, 32, 0, 8).toString()).contains("at byte 32 of p");
  }

  @Test
  void arrayIsFollowedIntoTheDeviceLibrary() {
    Device gpu = Machine.of("gfx942").device();
    Launch launch =
        Program.of(
                Language.OPENCL,
                "__kernel void k(__global int* out, int i) { __local int a[8], b[8]; b[out[1]] = 1; vstore4((int4)(i), i, a); out[0] = a[4 + out[1]] + b[out[2]]; }",
                gpu.target())
            .kernel("k")
            .grid(1)
            .block(1);
    assertThat(launch.check(gpu.ints(3), 1).findings()).isEmpty();
    assertThat(launch.check(gpu.ints(3), 2).toString())
        .containsPattern("at a.(8|9|10|11).; a has 8 elements");
  }
}
