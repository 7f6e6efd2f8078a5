package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.wavebook.runtime.Check;
import org.wavebook.runtime.Device;
import org.wavebook.runtime.Finding.Kind;
import org.wavebook.runtime.Program;

/**
 * Litmus tests, each with the verdict of the memory model in LLVM's AMDGPU guide. All of a target's
 * are in one cell, so that a verdict is seen not to depend on the other kernels.
 */
class MemoryModelTest {
  static final String PRELUDE =
      """
      #define GROUP __HIP_MEMORY_SCOPE_WORKGROUP
      #define AGENT __HIP_MEMORY_SCOPE_AGENT
      #define PUT(p, v, order, scope) __hip_atomic_store(p, v, __ATOMIC_##order, scope)
      #define GET(p, order, scope) __hip_atomic_load(p, __ATOMIC_##order, scope)
      #define ADD(p, order, scope) __hip_atomic_fetch_add(p, 1, __ATOMIC_##order, scope)
      #define FENCE(order, scope) __builtin_amdgcn_fence(__ATOMIC_##order, scope)
      #define KERNEL(name) __global__ void name(int* f, int* d, int* o) { \\
        __shared__ int s[130]; int t = threadIdx.x, b = blockIdx.x, i = b * 128 + t;
      #define CLEARED if (t == 0) s[128] = s[129] = 0; __syncthreads();
      """;

  /** A name, the finding or OK, and a body for four blocks of 128, with zeroed f, d and o. */
  static final String TESTS =
      """
      ldsMessage OK CLEARED if (t == 0) { s[1] = 42; PUT(s + 128, 1, RELEASE, GROUP); } if (t == 64) { while (!GET(s + 128, ACQUIRE, GROUP)); o[b] = s[1]; }
      ldsMessageOnce OK CLEARED if (t == 0) { s[1] = 42; PUT(s + 128, 1, RELEASE, GROUP); } if (t == 64 && GET(s + 128, ACQUIRE, GROUP)) o[b] = s[1];
      ldsWriteAfterFlag LDS_RACE CLEARED if (t == 0) { PUT(s + 128, 1, SEQ_CST, GROUP); FENCE(SEQ_CST, "workgroup"); s[1] = 42; } if (t == 64) { while (!GET(s + 128, ACQUIRE, GROUP)); o[b] = s[1]; }
      ldsOtherFlag LDS_RACE CLEARED if (t == 0) { PUT(s + 129, 1, SEQ_CST, GROUP); FENCE(SEQ_CST, "workgroup"); s[1] = 42; PUT(s + 128, 1, RELEASE, GROUP); } if (t == 64) { while (!GET(s + 129, ACQUIRE, GROUP)); o[b] = s[1]; }
      ldsPlainFlag LDS_RACE CLEARED if (t == 0) s[128] = b + 1; if (t == 64) o[b] = s[128];
      ldsLock OK CLEARED if (t % 64 == 0) { while (atomicCAS(s + 128, 0, 1)); __threadfence_block(); s[129] += t + 1; __threadfence_block(); atomicExch(s + 128, 0); } __syncthreads(); o[i] = s[129];
      ldsOutsideLock LDS_RACE CLEARED if (t % 64 == 0) { while (atomicCAS(s + 128, 0, 1)); __threadfence_block(); atomicExch(s + 128, 0); __threadfence_block(); s[129] += t + 1; } __syncthreads(); o[i] = s[129];
      ldsReadDuringAtomics LDS_RACE CLEARED atomicAdd(s + 128, t); __threadfence_block(); o[i] = s[128];
      ldsOneOfManyReaders LDS_RACE CLEARED int x = s[128]; if (t == 127) { __threadfence_block(); s[128] = 5; } __syncthreads(); o[i] = x + s[128];
      groupMessage OK if (t == 0) { d[b] = 42; PUT(f + b, 1, RELEASE, GROUP); } if (t == 64) { while (!GET(f + b, ACQUIRE, GROUP)); o[b] = d[b + t - 64]; }
      groupMessageByLds OK CLEARED if (t == 0) { d[b] = 42; PUT(s + 128, 1, RELEASE, GROUP); } if (t == 64) { while (!GET(s + 128, ACQUIRE, GROUP)); o[b] = d[b + t - 64]; }
      barrierMessage OK int x = d[i ^ 64]; __syncthreads(); d[i] = x + t; __syncthreads(); o[i] = d[i ^ 64];
      message OK if (i == 0) { d[0] = 42; PUT(f, 1, RELEASE, AGENT); } if (i == 128) { while (!GET(f, ACQUIRE, AGENT)); o[0] = d[t]; }
      messageByFences OK if (i == 0) { d[0] = 42; FENCE(RELEASE, "agent"); PUT(f, 1, RELAXED, AGENT); } if (i == 128) { while (!GET(f, RELAXED, AGENT)); FENCE(ACQUIRE, "agent"); o[0] = d[t]; }
      messageByVolatile OK volatile int* v = f; if (i == 0) { d[0] = 42; __threadfence(); *v = 1; } if (i == 128) { while (!*v); __threadfence(); o[0] = d[t]; }
      noRelease GLOBAL_RACE if (i == 0) { d[0] = 42; PUT(f, 1, RELAXED, AGENT); } if (i == 128) { while (!GET(f, ACQUIRE, AGENT)); o[0] = d[t]; }
      noAcquire GLOBAL_RACE if (i == 0) { d[0] = 42; PUT(f, 1, RELEASE, AGENT); } if (i == 128) { while (!GET(f, RELAXED, AGENT)); o[0] = d[t]; }
      narrowAcquire GLOBAL_RACE if (i == 0) { d[0] = 42; PUT(f, 1, RELEASE, AGENT); } if (i == 128) { while (!GET(f, RELAXED, AGENT)); FENCE(ACQUIRE, "workgroup"); o[0] = d[t]; }
      narrowBoth GLOBAL_RACE if (i == 0) { d[0] = 42; PUT(f, 1, RELEASE, GROUP); } if (i == 128) { while (!GET(f, ACQUIRE, GROUP)); o[0] = d[t]; }
      thirdBlock GLOBAL_RACE if (i == 0) { d[0] = 42; PUT(f, 1, RELEASE, AGENT); } if (i == 128) while (!GET(f, ACQUIRE, AGENT)); if (i == 256) o[0] = d[t];
      otherWave GLOBAL_RACE if (i == 0) { d[64] = 42; PUT(f, 1, RELEASE, AGENT); } if (i == 128) while (!GET(f, ACQUIRE, AGENT)); if (i == 192) o[0] = d[t];
      transitive OK if (i == 0) d[0] = 42; if (t == 0) { while (GET(f, ACQUIRE, AGENT) != b); if (b == 3) o[0] = d[t]; PUT(f, b + 1, RELEASE, AGENT); }
      byWayOfAnotherBlock OK if (i == 0) { d[0] = 42; PUT(f, 1, RELEASE, AGENT); } if (i == 128) { while (!GET(f, ACQUIRE, AGENT)); PUT(f + 1, 1, RELEASE, AGENT); } if (i == 64) { while (!GET(f + 1, ACQUIRE, AGENT)); o[0] = d[t - 64]; }
      tasks OK if (t == 0) for (int n; (n = ADD(f, RELAXED, AGENT)) < 3;) { while (GET(f + 1, ACQUIRE, AGENT) < n); d[n + 1] = d[n] + 1; PUT(f + 1, n + 1, RELEASE, AGENT); }
      tasksWithoutRelease GLOBAL_RACE if (t == 0) for (int n; (n = ADD(f, RELAXED, AGENT)) < 3;) { while (GET(f + 1, ACQUIRE, AGENT) < n); d[n + 1] = d[n] + 1; PUT(f + 1, n + 1, RELAXED, AGENT); }
      throughBarriers OK d[i] = i; __syncthreads(); if (t == 0) s[0] = ADD(f, ACQ_REL, AGENT); __syncthreads(); if (s[0] == 3) o[t] = d[t] + d[t + 128] + d[t + 256] + d[t + 384];
      lastBlock OK if (t == 0) { d[b] = b + 1; __threadfence(); s[0] = atomicAdd(f, 1); } __syncthreads(); if (s[0] == 3) { o[t] = d[t % 4]; if (t == 0) *f = 0; }
      eachWaveFences OK d[i] = i; __threadfence(); __syncthreads(); if (t == 0) s[0] = atomicAdd(f, 1); __syncthreads(); if (s[0] == 3) { __threadfence(); o[t] = d[t] + d[t + 128] + d[t + 256]; }
      storeAfterBarrier GLOBAL_RACE __threadfence(); __syncthreads(); d[i] = i; if (t == 0) s[0] = atomicAdd(f, 1); __syncthreads(); if (s[0] == 3) { __threadfence(); o[t] = d[t] + d[t + 128] + d[t + 256]; }
      lastButOne GLOBAL_RACE if (t == 0) { d[b] = b + 1; __threadfence(); s[0] = atomicAdd(f, 1); } __syncthreads(); if (s[0] == 0) o[t] = d[t % 4];
      lock OK if (t % 64 == 0) { while (atomicCAS(f, 0, 1)); __threadfence(); d[t % 64] += i; __threadfence(); atomicExch(f, 0); }
      lockWithoutFences GLOBAL_RACE if (t == 0) { while (atomicCAS(f, 0, 1)); d[t] += i + 1; atomicExch(f, 0); }
      twoLocks GLOBAL_RACE if (t == 0) { while (atomicCAS(f + b % 2, 0, 1)); __threadfence(); d[t] += i + 1; __threadfence(); atomicExch(f + b % 2, 0); }
      ticket GLOBAL_RACE if (t == 0) o[0] = atomicAdd(f, 1) + 1;
      queue OK o[atomicAdd(f, 1)] = i;
      guess OK if (t % 64 == 0) { int old = d[t % 64], seen; do old = atomicCAS(d, seen = old, old * 3 + 1); while (old != seen); }
      lostUpdate GLOBAL_RACE if (i < 32) o[d[t]]++;
      ldsLostUpdate LDS_RACE CLEARED if (t < 32) s[128 + d[t]]++; __syncthreads(); o[i] = s[128];
      uniformUpdate GLOBAL_RACE if (i < 32) o[0]++;
      uniformSum GLOBAL_RACE if (i < 32) { float sum = ((float*)o)[1]; for (int j = 0; j <= f[0] + 2; j++) sum = sum * 2 + j; ((float*)o)[1] = sum; }
      uniformUpdateOfOne OK if (i == 5) o[0]++;
      uniformCopy OK if (i < 32) o[1] = o[0] + 1;
      readThenReset OK CLEARED if (t == 0) s[0] = 7; __syncthreads(); if (t < 32) { int x = s[0]; __builtin_amdgcn_wave_barrier(); s[0] = b; o[i] = x; } __syncthreads(); d[i] = s[0];
      volatileUpdate GLOBAL_RACE if (t == 0) *(volatile int*)o += b + 1;
      volatileUpdateInBlock GLOBAL_RACE if (t % 64 == 0) ((volatile int*)o)[b] += t + 1;
      volatileUpdateInWave GLOBAL_RACE if (i < 32) *(volatile int*)o += 1;
      volatileOwnElement OK volatile int* v = o; v[i] += t; __syncthreads(); v[i ^ 64] += 1;
      volatileUnderLock OK if (t == 0) { while (atomicCAS(f, 0, 1)); *(volatile int*)o += b + 1; __threadfence(); atomicExch(f, 0); }
      volatileInTurn OK volatile int* v = f; if (t == 0) { while (*v != b); *v += 1; }
      volatileInTurnByValue OK volatile int* v = f; if (t == 0) { int x; while ((x = *v) != b); *v = x + 1; }
      volatileMax GLOBAL_RACE volatile int* v = o; if (t == 0) { int old = *v; *v = max(old, b + 1); }
      volatileIfGreater GLOBAL_RACE volatile int* v = o + b; int x = b & 1 ? t + 1 : 65 - t; if (t % 64 == 0 && d[i] + x > *v) *v = d[i] + x;
      volatileIfGreaterUnderLock OK volatile int* v = o; if (t == 0) { while (atomicCAS(f, 0, 1)); if (b + 1 > *v) *v = b + 1; __threadfence(); atomicExch(f, 0); }
      volatileIfGreaterOneValue OK volatile int* v = o; if (t % 64 == 0 && 7 > *v) *v = 7;
      volatileIfUnset GLOBAL_RACE volatile int* v = o; if (t == 0 && *v == 0) *v = b + 1;
      volatileIfUnsetOneValue OK volatile int* v = o; if (t == 0 && *v == 0) *v = 1;
      volatileLock GLOBAL_RACE volatile int* v = f; if (t == 0) { while (*v); *v = 1; __threadfence(); o[0]++; __threadfence(); *v = 0; }
      volatileTestBeforeLock OK volatile int* v = f; if (t == 0) { while (*v || atomicExch(f, 1)); __threadfence(); o[0]++; __threadfence(); *v = 0; }
      volatileTestedAgainUnderLock OK volatile int* v = o; if (t == 0 && 9 - b > *v) { while (atomicCAS(f, 0, 1)); __threadfence(); if (9 - b > *v) *v = 9 - b; __threadfence(); atomicExch(f, 0); }
      volatileAcrossBarrier GLOBAL_RACE volatile int* v = o; int x = *v; __syncthreads(); if (t == 0) *v = x + 1;
      volatileAcrossBarrierInBlock OK volatile int* v = o + b; int x = *v; __syncthreads(); *v = x + 1;
      volatileBeforeExchange GLOBAL_RACE if (t == 0) { if (b == 0) *(volatile int*)o += 5; else if (b == 3) d[0] = atomicExch(o, 9); }
      volatileByte GLOBAL_RACE if (t == 0) ((volatile signed char*)o)[1] -= 1;
      volatileBeforeAtomics GLOBAL_RACE if (t == 0) { if (b == 0) *(volatile int*)o += 5; else atomicAdd(o, 1); }
      volatileAfterAtomics GLOBAL_RACE if (t == 0) { if (b == 3) *(volatile int*)o += 5; else atomicAdd(o, 1); }
      volatileBeforeTickets GLOBAL_RACE if (t == 0) { if (b == 0) *(volatile int*)o += 5; else d[b] = atomicAdd(o, 1); }
      volatileThenAtomics OK if (t == 0) *(volatile int*)(o + b) += 5; __syncthreads(); atomicAdd(o + b, 1);
      volatileAfterLastAtomic OK if (t == 0 && atomicAdd(o, 1) == 3) *(volatile int*)o += 5;
      volatileReadByAtomics OK if (t == 0) { if (b == 2) *(volatile int*)o += 5; else d[b] = atomicAdd(o, f[0]); }
      volatileTestedOnce OK volatile int* v = f; if (t == 0) { atomicAdd(f, 1); int x = *v; if (b == 3 && x == 4) *v = x - 4; }
      volatileOpensLock OK if (t == 0) { while (atomicCAS(f, 0, 1)); *(volatile int*)f -= 1; }
      unsetInOtherLanes OK int first; if (t % warpSize == 0) first = atomicAdd(f, warpSize); o[__shfl(first, 0) + t % warpSize] = i;
      sameValue OK o[0] = 1;
      readByAll GLOBAL_RACE o[i] = d[t]; if (i == 511) PUT(d + 3, 1, RELAXED, AGENT);
      """;

  /** The source of the tests whose verdict passes a filter. */
  static String source(Predicate<String> verdicts) {
    return PRELUDE
        + rows()
            .filter(row -> verdicts.test(row[1]))
            .map(row -> "KERNEL(%s) %s }\n".formatted(row[0], row[2]))
            .collect(Collectors.joining());
  }

  private static Stream<String[]> rows() {
    return TESTS.lines().map(line -> line.split(" ", 3));
  }

  @ParameterizedTest
  @CsvSource({
    "gfx906, -O3",
    "gfx90a, -O3",
    "gfx942, -O3",
    "gfx942, -O1",
    "gfx1030, -O3",
    "gfx1100, -O3",
    "gfx1100, -mcumode",
    "gfx1201, -O3"
  })
  void verdictsAreThoseOfTheMemoryModel(String target, String flag) {
    assertVerdicts(target, flag, "");
  }

  @ParameterizedTest
  @CsvSource({"gfx942", "gfx1100"})
  void volatileUpdatesAreJudgedWithoutOptimisation(String target) {
    assertVerdicts(target, "-O0", "volatile");
  }

  @Test
  void volatileUpdatesAreJudgedAsHostCode() {
    try (var _ = new InTier(Machine.of("gfx942").hostTier())) {
      assertVerdicts("gfx942", "-O3", "volatileRead");
      assertVerdicts("gfx942", "-O3", "volatileBefore");
    }
  }

  /** Runs the tests whose names have a prefix. */
  private static void assertVerdicts(String target, String flag, String prefix) {
    Device gpu = Machine.of(target).device();
    Program program = Program.hip(source(_ -> true), gpu.target(), flag);
    List<String> wrong = new ArrayList<>();
    rows()
        .filter(row -> row[0].startsWith(prefix))
        .forEach(
            row -> {
              Check check =
                  program
                      .kernel(row[0])
                      .grid(4)
                      .block(128)
                      .check(gpu.ints(4), gpu.ints(512), gpu.ints(512));
              if (row[1].equals("OK")
                  ? !check.isClean()
                  : check.findings().stream().noneMatch(f -> f.kind() == Kind.valueOf(row[1]))) {
                wrong.add(row[1] + " was expected of " + check);
              }
            });
    assertThat(wrong).isEmpty();
  }

  /** Of 100 blocks that read a word, one does so after it has released. The last then writes it. */
  @ParameterizedTest
  @CsvSource({"-1, true", "3, false", "60, false"})
  void everyReaderIsRemembered(int late, boolean clean) {
    Device gpu = Machine.of("gfx942").device();
    String body =
        """
        KERNEL(k) if (b != o[0]) o[b + 1] = d[t];
          int ticket = ADD(f, ACQ_REL, AGENT);
          if (b == o[0]) o[b + 1] = d[t];
          if (b == 99) { while (GET(f, ACQUIRE, AGENT) < 100); d[0] = 5; } }
        """;
    Check check =
        Program.hip(PRELUDE + body, gpu.target())
            .kernel("k")
            .grid(100)
            .block(1)
            .check(
                gpu.ints(1), gpu.ints(1), gpu.upload(IntStream.range(late, late + 101).toArray()));
    assertThat(check.isClean()).as("%s", check).isEqualTo(clean);
  }

  /** The first wave reads the count before the second has set it, and then never gets to it. */
  @Test
  void aLaunchThatHangsOnItsRaceStillGetsAVerdict() {
    Device gpu = Machine.of("gfx942").device();
    String body =
        "KERNEL(k) if (t == 64) s[0] = 2; volatile int end = s[0] == 2 ? 2 : 1; for (unsigned j = 0; j != end; j += 2) atomicAdd(o + j % 4, 1); }";
    Check check =
        Program.hip(PRELUDE + body, gpu.target())
            .kernel("k")
            .grid(1)
            .block(128)
            .check(gpu.ints(1), gpu.ints(1), gpu.ints(4));
    assertThat(check.toString()).contains("A race on byte 0 of LDS", "seemed to hang");
  }

  @Test
  void theVerdictSaysWhereItStopped() {
    String lines =
        IntStream.range(0, 70)
            .mapToObj(i -> "o[" + i * 64 + "] = blockIdx.x + 1;\n")
            .collect(Collectors.joining());
    Device gpu = Machine.of("gfx942").device();
    Check check =
        Program.hip("__global__ void k(int* o) {\n" + lines + "}", gpu.target())
            .kernel("k")
            .grid(2)
            .block(1)
            .check(gpu.ints(8192));
    assertThat(check.findings()).hasSize(50);
    assertThat(check.toString()).contains("20 more are left out", "Not looked for: ", "NaNs");
  }
}
