package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.Build;
import org.wavebook.isa.Target;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.Kernel;
import org.wavebook.runtime.Program;

/**
 * Hazards whose two ends lie in different functions. The fixes are those of the ISA manuals and of
 * LLVM's rules, with a call or a return as one instruction. {@code -Dtargets} tries the compilers'
 * output on those targets, with both toolchains and at -O0 too.
 */
class HazardsAcrossCallsTest {
  private static final String CALLS =
      """
      #define F __device__ __noinline__ float
      F inverse(float x) { return __builtin_amdgcn_rcpf(x); }
      F root(float x) { return x > 2 ? __builtin_amdgcn_sqrtf(x) : -x; }
      F tail(float x) { return inverse(x + 1); }
      F through(float (*f)(float), float x) { return f(x); }
      F deep(float x, int n) { return n <= 0 ? inverse(x) : deep(x / 2, n - 1) * deep(x + 1, n - 2); }
      F shared(float* p, int i) { __shared__ float s[64]; s[i] = p[i]; __syncthreads(); return i & 1 ? s[63 - i] : p[0]; }
      __global__ void k(float* p) {
        int i = threadIdx.x;
        float x = inverse(p[i] + 1) + 1, y = x > 1 ? root(x) : tail(x);
        y += shared(p, i) + through(i & 2 ? inverse : root, y) + deep(y, i % 4);
        __syncthreads();
        p[i] = y;
      }
      """;

  private static Program bare(String machine, String body) {
    return Program.of(
        Language.GCN,
        body.replace("CALL ", "s_call_b64 s[20:21], ")
            .replace("RETURN", "s_setpc_b64 s[20:21]")
            .replace("DPP", "v_mov_b32_dpp v3, v2 row_mirror row_mask:0xf bank_mask:0xf")
            .replaceAll(
                "ADDRESS (\\d+) (\\w+)",
                "s_getpc_b64 s[$1:$1+1]; at_$2:; s_add_u32 s$1, s$1, $2-at_$2; s_addc_u32 s[$1+1], s[$1+1], 0")
            .replace("; ", "\n"),
        Target.of(machine.split("/", -1)[0]),
        "--signature=k(int* p)",
        "-mwavefrontsize" + (machine.contains("/") || machine.startsWith("gfx9") ? 64 : 32));
  }

  /** The body is wrong without the fix at GAP. A row with no fix is right as it is. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gfx942  | s_nop 0 | v_mov_b32 v2, 1; CALL f; s_endpgm; f:; GAP; DPP; RETURN
      gfx942  | s_nop 0 | CALL f; GAP; DPP; s_endpgm; f:; v_mov_b32 v2, 1; RETURN
      gfx942  |         | v_mov_b32 v2, 1; CALL f; DPP; s_endpgm; f:; RETURN
      gfx942  |         | v_mov_b32 v2, 1; CALL f; s_endpgm; f:; s_waitcnt 0; DPP; RETURN
      gfx942  | s_nop 3 | v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0; CALL f; GAP; v_mov_b32 v2, v4; s_endpgm; f:; s_waitcnt 0; RETURN
      gfx1010 | s_waitcnt_depctr 0xffe3 | global_load_dword v2, v1, s[4:5]; CALL f; s_endpgm; f:; GAP; s_mov_b32 s4, 0; RETURN
      gfx1010 |         | global_load_dword v2, v1, s[4:5]; CALL f; s_endpgm; f:; s_waitcnt 0; s_mov_b32 s4, 0; RETURN
      gfx1010 |         | s_load_dword s8, s[4:5], 0; CALL f; s_endpgm; f:; v_readfirstlane_b32 s4, v0; RETURN
      gfx1100 | s_waitcnt_depctr 0xfff | v_rcp_f32 v2, v3; CALL f; s_endpgm; f:; s_waitcnt 0; GAP; v_add_f32 v3, v2, v2; RETURN
      gfx1100 | s_waitcnt_depctr 0xfff | CALL f; GAP; v_add_f32 v3, v2, v2; s_endpgm; f:; s_branch g; g:; v_rcp_f32 v2, v3; RETURN
      gfx1100 |         | v_rcp_f32 v2, v3; CALL f; s_waitcnt_depctr 0xfff; CALL f; v_add_f32 v3, v2, v2; s_endpgm; f:; RETURN
      gfx1100 |         | v_rcp_f32 v2, v3; CALL f; v_add_f32 v3, v2, v2; s_endpgm; f:; ds_nop; RETURN
      gfx1100 | s_waitcnt_depctr 0xfff | v_rcp_f32 v2, v3; CALL f; GAP; v_add_f32 v3, v2, v2; s_endpgm; f:; s_cbranch_scc0 out; CALL f; out:; RETURN
      gfx1100 | s_waitcnt_depctr 0xfff | ADDRESS 8 f; ADDRESS 10 g; s_cselect_b64 s[8:9], s[8:9], s[10:11]; s_swappc_b64 s[20:21], s[8:9]; GAP; v_add_f32 v3, v2, v2; s_endpgm; f:; RETURN; g:; v_rcp_f32 v2, v3; RETURN
      gfx1100 |         | ADDRESS 8 f; ADDRESS 10 g; v_writelane_b32 v9, s8, 3; v_writelane_b32 v9, s10, 4; v_readlane_b32 s10, v9, 3; s_swappc_b64 s[20:21], s[10:11]; v_add_f32 v3, v2, v2; s_endpgm; f:; RETURN; g:; v_rcp_f32 v2, v3; RETURN
      gfx1100 | s_waitcnt_depctr 0xfff | ADDRESS 8 g; v_mov_b32 v9, s8; v_readfirstlane_b32 s8, v9; s_swappc_b64 s[20:21], s[8:9]; GAP; v_add_f32 v3, v2, v2; s_endpgm; g:; v_rcp_f32 v2, v3; RETURN
      gfx1100 | v_nop   | v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[16:23], 0; CALL f; s_endpgm; f:; GAP; v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], 0; RETURN
      gfx1100/64 | s_waitcnt_depctr 0xfffe | v_cndmask_b32 v2, v2, v3, s[8:9]; CALL f; s_mov_b32 s10, s8; s_endpgm; f:; s_mov_b64 s[8:9], 0; GAP; RETURN
      gfx1100/64 |      | v_cndmask_b32 v2, v2, v3, s[8:9]; CALL f; s_endpgm; f:; s_mov_b64 s[8:9], 0; RETURN
      gfx1201 | s_wait_alu 0xfffe | v_mov_b32 v2, s8; CALL f; s_endpgm; f:; s_mov_b32 s8, 0; GAP; s_mov_b32 s10, s8; RETURN
      gfx1201 | s_wait_alu 0xfffe | v_mov_b32 v2, s8; CALL f; s_mov_b32 s10, s8; s_endpgm; f:; s_mov_b32 s8, 0; GAP; RETURN
      gfx1201 | s_wait_alu 0xfffe | CALL f; s_mov_b32 s8, 0; GAP; s_mov_b32 s10, s8; s_endpgm; f:; v_mov_b32 v2, s8; RETURN
      gfx1201 |         | CALL f; s_mov_b32 s10, s8; v_mov_b32 v2, s8; s_endpgm; f:; s_mov_b32 s8, 0; RETURN
      gfx1201 |         | v_mov_b32 v2, s8; ds_nop; ds_nop; ds_nop; ds_nop; s_mov_b32 s8, 0; s_mov_b32 s10, s8
      """)
  void handwrittenCalls(String machine, @Nullable String fix, String body) {
    if (fix != null) {
      assertThat(bare(machine, body.replace("GAP", "")).warnings())
          .containsOnlyOnce("A hazard")
          .contains("Put " + fix + " ");
    }
    assertThat(bare(machine, body.replace("GAP", String.valueOf(fix))).warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"llvm23,inverse(p[0])", "builtin,(p[1] > 0 ? inverse : same)(p[0])"})
  void inlineAssemblyAtTheEndOfAFunction(String toolchain, String call) {
    String source =
        """
        __device__ __noinline__ float inverse(float x) { asm volatile("v_rcp_f32 %%0, %%0\\n%s" : "+v"(x)); return x; }
        __device__ __noinline__ float same(float x) { return -x; }
        __global__ void k(float* p) { p[2] = %s + 1; }
        """;
    Machine machine = Machine.of("gfx1100");
    String flag = "--toolchain=" + toolchain;
    Kernel wrong = machine.hip(source.formatted("", call), flag).kernel("k");
    assertThat(findings(machine, wrong))
        .map(Finding::message)
        .anyMatch(message -> message.matches("(?s).*Put s_waitcnt_depctr 0xfff .*line 3: .*"));
    assertThat(machine.compile(Language.GCN, wrong.edit().body()).warnings()).contains("A hazard");
    assertThat(machine.hip(source.formatted("s_waitcnt_depctr 0xfff", call), flag).warnings())
        .isEmpty();
  }

  static Stream<Arguments> compilers() {
    if (System.getProperty("targets") == null) {
      return Stream.of(
          Arguments.of(new Machine("gfx1100", 64), "llvm23", "-O3"),
          Arguments.of(Machine.of("gfx1201"), "builtin", "-O3"));
    }
    return Machine.all()
        .flatMap(
            machine ->
                Stream.of("llvm23", "builtin")
                    .flatMap(
                        toolchain ->
                            Stream.of("-O0", "-O3").map(o -> Arguments.of(machine, toolchain, o))));
  }

  @ParameterizedTest
  @MethodSource("compilers")
  void theCompilersOwnCodeHasNoFindingInAnyForm(
      Machine machine, String toolchain, String level, @TempDir Path folder) throws IOException {
    String[] flags = {"--toolchain=" + toolchain, level};
    Build.Amd build = machine.build(Language.HIP, CALLS, flags);
    String cell = machine.hip(CALLS, flags).kernel("k").edit().body();
    assertThat(machine.compile(Language.GCN, cell, flags[0]).warnings()).doesNotContain("hazard");
    assertThat(
            machine.compile(Language.GCN, asListing(cell, build.llvmMajor()), flags[0]).warnings())
        .doesNotContain("hazard");
    Path object = Files.write(folder.resolve("k.hsaco"), build.image());
    assertThat(findings(machine, Program.of(Language.GCN, object, null).kernels().getFirst()))
        .isEmpty();
  }

  @Test
  void anEditOfTheCompilersCodeIsHeldToEveryRule() {
    Machine machine = Machine.of("gfx1100");
    String cell = machine.hip(CALLS).kernel("k").edit().body();
    assertThat(cell).contains("; as compiled: v0 from v_rcp_f32");
    assertThat(
            machine
                .compile(Language.GCN, cell.replace("v_rcp_f32_e32 v", "v_exp_f32_e32 v"))
                .warnings())
        .contains("v0 comes from a transcendental", "v_exp_f32");
    String inline = cell.replaceAll("v_rcp_f32_e32 v.*", ";;#ASMSTART\n$0\n;;#ASMEND");
    assertThat(machine.compile(Language.GCN, asListing(inline, 23)).warnings())
        .contains("v0 comes from a transcendental");
  }

  /** As {@code clang -S} has it, with the compiler's name and with no waivers. */
  private static String asListing(String cell, int version) {
    return cell.replaceAll("; as compiled: .*", "")
        + "\n.ident \"clang version %d.1.0\"\n".formatted(version);
  }

  private static List<Finding> findings(Machine machine, Kernel kernel) {
    return kernel.grid(1).block(64).check(machine.device().floats(64)).findings().stream()
        .filter(finding -> finding.kind() == Finding.Kind.HAZARD)
        .toList();
  }
}
