package org.wavebook.emulator;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.wavebook.base.Settings;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.DeviceLibraries;
import org.wavebook.isa.Target;
import org.wavebook.runtime.Device;
import org.wavebook.runtime.Devices;
import org.wavebook.runtime.HipHeader;
import org.wavebook.runtime.Kernel;
import org.wavebook.runtime.KernelView;
import org.wavebook.runtime.Program;

class LanguagesTest {
  private static final Device CDNA = Devices.open("emulator:gfx942");
  private static final Device RDNA = Devices.open("emulator:gfx1100");

  @TempDir Path folder;

  private static Path file(String name) throws Exception {
    return Path.of(LanguagesTest.class.getResource(name).toURI());
  }

  private static void requireLibraries() {
    HipHeader.require(
        !DeviceLibraries.find().amd().isEmpty(),
        "needs the device libraries in WAVEBOOK_DEVICE_LIBS");
  }

  private static void assertDoubles(Kernel kernel, Device gpu) {
    var out = gpu.upload(IntStream.range(0, 128).toArray());
    kernel.grid(2).block(64).launch(out, 100);
    assertThat(out.toArray())
        .isEqualTo(IntStream.range(0, 128).map(i -> i < 100 ? 2 * i : i).toArray());
  }

  @ParameterizedTest
  @CsvSource({"HIP, twice.hip, 3", "OPENCL, twice.cl, 3", "LLVM, twice.ll, 12", "GCN, twice.s, 20"})
  void oneKernelInEveryLanguageGivesTheSameResult(
      Language language, String name, int lineOfTheStore) throws Exception {
    if (language == Language.OPENCL) {
      requireLibraries();
    }
    Kernel twice = Program.of(language, file(name), CDNA.target()).kernel("twice");
    assertDoubles(twice, CDNA);
    assertThat(twice.view().assembly())
        .filteredOn(line -> line.text().contains("global_store"))
        .map(KernelView.Line::sourceLine)
        .containsExactly(lineOfTheStore);
    if (language == Language.GCN) {
      assertThatThrownBy(() -> assertDoubles(twice, RDNA))
          .hasMessageContaining("for gfx942, so it cannot run on gfx1100");
      assertThatThrownBy(() -> twice.specialize("count", 1)).hasMessageContaining("has IR");
    } else {
      assertDoubles(twice, RDNA);
      Kernel fixed = twice.specialize("n", 100);
      assertDoubles(fixed, RDNA);
      assertThat(fixed.ir()).containsPattern("icmp \\w+( \\w+)? i32 %\\S+, 100");
    }
  }

  @Test
  void aKernelsOwnIrCompilesAgainForAnotherTarget() throws Exception {
    String ir = Program.of(Language.HIP, file("twice.hip"), CDNA.target()).kernel("twice").ir();
    assertDoubles(Program.of(Language.LLVM, ir, RDNA.target()).kernel("twice"), RDNA);
  }

  @Test
  void badIrIsAnErrorInTheUsersTerms() {
    assertThatThrownBy(
            () -> Program.of(Language.LLVM, "\ndefine void @f() {\n  ret i32 %x\n}", CDNA.target()))
        .hasMessageContaining("cell:3:");
    assertThatThrownBy(
            () -> Program.of(Language.LLVM, "target triple = \"x86_64-pc-linux\"", CDNA.target()))
        .hasMessageContaining("is for x86_64");
    String mfma =
        "define amdgpu_kernel void @k(ptr addrspace(1) %o) {\n%r = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float 1.0, float 1.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)\nstore <4 x float> %r, ptr addrspace(1) %o\nret void\n}";
    assertThatThrownBy(() -> Program.of(Language.LLVM, mfma, RDNA.target()))
        .hasMessageContainingAll("llvm.amdgcn.mfma.f32.16x16x4f32", "gfx1100");
  }

  @Test
  void aBareBodyGetsItsDescriptorAndItsCounts() {
    String body =
        """
        s_load_b64 s[6:7], s[0:1], 0
        s_load_b32 s8, s[0:1], 8
        v_lshl_add_u32 v0, s2, 6, v0
        s_waitcnt lgkmcnt(0)
        v_cmpx_gt_i32 s8, v0
        s_cbranch_execz done
        v_lshlrev_b32 v0, 2, v0
        global_load_b32 v41, v0, s[6:7]
        s_waitcnt vmcnt(0)
        v_lshlrev_b32 v41, 1, v41
        global_store_b32 v0, v41, s[6:7]
        s_endpgm
        done:
        """;
    Kernel twice =
        Program.of(Language.GCN, body, RDNA.target(), "--signature=twice(int* out, int n)")
            .kernel("twice");
    assertDoubles(twice, RDNA);
    assertThat(twice.resources().vgprs()).isEqualTo(42);
    assertThat(twice.signature()).isEqualTo("twice(int* out, int n)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"gfx700", "gfx803", "gfx908", "gfx90a", "gfx1030", "gfx1201", "gfx11-generic"})
  void aBareBodyAssemblesForEveryGeneration(String target) {
    assertThat(
            Program.of(
                    Language.GCN, "v_mov_b32 v5, 1\ns_endpgm", Target.of(target), "--signature=k()")
                .kernel("k")
                .assembly())
        .isEqualTo(
            "k:\n"
                + (target.equals("gfx11-generic")
                    ? "  s_mov_b32 s2, s13\n  s_mov_b32 s3, s14\n  s_mov_b32 s4, s15\n"
                    : "")
                + "  v_mov_b32_e32 v5, 1\n  s_endpgm\n");
  }

  @Test
  void assemblyThatCannotBeUsedSaysWhatToWriteInstead() {
    assertThatThrownBy(
            () ->
                Program.of(
                    Language.GCN,
                    "k:\n  .amd_kernel_code_t\n  .end_amd_kernel_code_t",
                    CDNA.target()))
        .hasMessageContainingAll("code object v2", ".amdhsa_kernel");
    assertThatThrownBy(() -> Program.of(Language.GCN, "s_endpgm", CDNA.target()))
        .hasMessageContaining("after a signature");
  }

  @Test
  void aCodeObjectAndABundleLoadAndRun() throws Exception {
    Kernel twice = Program.of(Language.HIP, file("twice.hip"), CDNA.target()).kernel("twice");
    byte[][] objects = {twice.codeObject(), twice.forTarget(RDNA.target()).codeObject()};
    Kernel loaded =
        Program.of(Language.GCN, Files.write(folder.resolve("twice.hsaco"), objects[1]), null)
            .kernel("twice");
    assertDoubles(loaded, RDNA);
    assertThat(loaded.assembly()).isEqualTo(twice.forTarget(RDNA.target()).assembly());

    ByteBuffer bundle =
        ByteBuffer.allocate(4096 + objects[0].length + objects[1].length)
            .order(ByteOrder.LITTLE_ENDIAN);
    bundle
        .put("__CLANG_OFFLOAD_BUNDLE__".getBytes(US_ASCII))
        .putLong(3)
        .putLong(4096)
        .putLong(0)
        .putLong(4)
        .put("host".getBytes(US_ASCII));
    for (int i = 0, at = 4096; i < 2; at += objects[i++].length) {
      bundle
          .putLong(at)
          .putLong(objects[i].length)
          .putLong(3)
          .put("hip".getBytes(US_ASCII))
          .put(at, objects[i]);
    }
    Kernel both =
        Program.of(Language.HIP, Files.write(folder.resolve("twice.co"), bundle.array()), null)
            .kernel("twice");
    assertDoubles(both, CDNA);
    assertDoubles(both, RDNA);
    Path cut = Files.write(folder.resolve("cut.co"), Arrays.copyOf(objects[0], 900));
    assertThatThrownBy(() -> Program.of(Language.GCN, cut, null))
        .hasMessageContaining("damaged or cut short");
  }

  private record Float4(float x, float y, float z, float w) {}

  @ParameterizedTest
  @ValueSource(strings = {"-O0", "-O3"})
  void openClHasItsBuiltInsVectorsAndLocalParameters(String level) {
    requireLibraries();
    String source =
        """
        __kernel void k(__global float* out, __local float* a, float4 v, __local int* b) {
          __local int fixed[3];
          int t = get_local_id(0), n = get_local_size(0);
          a[t] = sin((float)t); b[t] = t; fixed[t % 3] = 100;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = a[n - 1 - t] + b[n - 1 - t] + fixed[2] + dot(v, (float4)(1, 2, 3, 4)) + get_num_groups(0);
        }
        """;
    for (Device gpu : new Device[] {CDNA, RDNA}) {
      var out = gpu.floats(200);
      Program.of(Language.OPENCL, source, gpu.target(), level)
          .kernel("k")
          .grid(2)
          .block(100)
          .launch(out, 400, new Float4(1, 0, 0, 1), 400);
      float[] got = out.toArray();
      IntStream.range(0, 200)
          .forEach(
              i ->
                  assertThat(got[i])
                      .isCloseTo(
                          (float) Math.sin(99 - i % 100) + 99 - i % 100 + 107, within(1e-4f)));
    }
  }

  @Test
  void openClBuiltInsTakeGenericPointers() {
    requireLibraries();
    var data = CDNA.upload(new float[] {1.5f, 2.25f, 3, 12, 0, 0, 0, 0});
    var count = CDNA.ints(1);
    Program.of(
            Language.OPENCL,
            """
            __kernel void k(__global float* data, __global atomic_int* count) {
              float4 whole, part = modf(vload4(0, data), &whole);
              int exponent, expected = 0;
              frexp(data[3], &exponent);
              vstore4(10 * whole + part, 1, data);
              atomic_compare_exchange_strong_explicit(
                  count, &expected, exponent, memory_order_relaxed, memory_order_relaxed);
            }""",
            CDNA.target())
        .kernel("k")
        .grid(1)
        .block(1)
        .launch(data, count);
    assertThat(data.toArray()).endsWith(10.5f, 20.25f, 30, 120);
    assertThat(count.toArray()).containsExactly(4);
  }

  @Test
  void withoutTheLibrariesOnlyAKernelThatNeedsThemFails() throws Exception {
    System.setProperty(Settings.DEVICE_LIBS.property(), folder.toString());
    try {
      assertDoubles(
          Program.of(Language.HIP, file("twice.hip"), CDNA.target()).kernel("twice"), CDNA);
      assertThatThrownBy(() -> Program.of(Language.OPENCL, file("twice.cl"), CDNA.target()))
          .hasMessageContainingAll(
              "twice.cl:2: error: the function get_global_id", "WAVEBOOK_DEVICE_LIBS");
    } finally {
      System.clearProperty(Settings.DEVICE_LIBS.property());
    }
  }

  @Test
  void aFixedBlockSizeIsFoldedAndVariablesReachTheSpecialisedKernel() {
    Kernel plain =
        Program.hip(
                "__constant__ int add; __global__ void k(int* o) { *o = blockDim.x * blockDim.y + add; }",
                CDNA.target())
            .kernel("k");
    plain.variable("add").set(5);
    Kernel fixed = plain.specialize("blockDim", new int[] {7, 11});
    var out = CDNA.ints(1);
    fixed.grid(1).launch(out);
    assertThat(out.toArray()).containsExactly(82);
    assertThat(fixed.ir()).containsPattern("add .*, 77");
  }

  @Test
  void rdnaRunsWave64Too() {
    var out = RDNA.ints(1);
    Program.hip(
            "__global__ void k(int* o) { if (threadIdx.x % 3) atomicAdd(o, threadIdx.x + warpSize); }",
            RDNA.target(), "-mwavefrontsize64")
        .kernel("k")
        .grid(1)
        .block(100)
        .launch(out);
    assertThat(out.toArray())
        .containsExactly(IntStream.range(0, 100).filter(t -> t % 3 != 0).map(t -> t + 64).sum());
  }
}
