package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.wavebook.compiler.Language;
import org.wavebook.isa.Target;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.runtime.Check;
import org.wavebook.runtime.Device;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.Finding.Kind;
import org.wavebook.runtime.Program;

/**
 * What the checks, and a definition, say of assembly. The wait states are those of the ISA manuals.
 */
class AssemblyChecksTest {
  private static Program bare(String target, String body, String... flags) {
    String start =
        "s_load_dwordx4 s[4:7], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\nv_mov_b32 v2, 1\nv_mov_b32 v3, 2\n"
            + (target.startsWith("gfx12") ? "s_wait_kmcnt 0" : "s_waitcnt lgkmcnt(0)")
            + "\ns_nop 4\n";
    return Program.of(
        Language.GCN,
        start + body.replace("; ", "\n"),
        Target.of(target),
        Stream.concat(Stream.of("--signature=k(int* in, int* out)"), Stream.of(flags))
            .toArray(String[]::new));
  }

  private static Check check(String target, Program program) {
    Device gpu = Machine.of(target).device();
    return program.kernel("k").grid(1).block(128).shared(1024).check(gpu.ints(256), gpu.ints(256));
  }

  /** The body is wrong without the fix at GAP, and the finding names the fix. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gfx942  | HAZARD | s_nop 1 | v_add_u32 v2, v0, v0; GAP; v_mov_b32_dpp v3, v2 row_mirror row_mask:0xf bank_mask:0xf
      gfx942  | HAZARD | s_nop 0 | v_rcp_f32 v2, v3; GAP; v_add_f32 v3, v2, v2
      gfx906  | HAZARD | s_nop 4 | v_mov_b32 v2, s4; v_readfirstlane_b32 s4, v2; GAP; global_load_dword v2, v1, s[4:5]
      gfx906  | HAZARD | s_nop 3 | v_cmp_eq_u32 vcc, v2, v3; GAP; v_div_fmas_f32 v2, v2, v3, v3
      gfx906  | HAZARD | s_nop 2 | s_cmp_eq_u32 s2, 0; v_readfirstlane_b32 s8, v2; s_cbranch_scc1 far; s_nop 7; far:; GAP; v_readlane_b32 s9, v3, s8
      gfx942  | HAZARD | s_nop 6 | v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0; GAP; v_mov_b32 v2, v4
      gfx950  | HAZARD | s_nop 7 | v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0; GAP; v_mov_b32 v2, v4
      gfx90a  | HAZARD | s_nop 4 | v_mfma_f32_4x4x1f32 v[4:7], v2, v3, 0; GAP; ds_write_b32 v1, v4
      gfx908  | HAZARD | s_nop 3 | v_mfma_f32_4x4x1f32 a[0:3], v2, v3, a[0:3]; GAP; v_accvgpr_read_b32 v2, a0
      gfx1100 | HAZARD | s_waitcnt_depctr 0xfff | v_rcp_f32 v2, v3; GAP; v_add_f32 v3, v2, v2
      gfx1100 | HAZARD | v_nop | v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[16:23], 0; GAP; v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], 0
      gfx1010 | HAZARD | s_waitcnt_depctr 0xffe3 | global_load_dword v2, v1, s[4:5]; GAP; s_mov_b32 s4, 0
      gfx1010 | HAZARD | s_waitcnt_vscnt null, 0 | ds_write_b32 v1, v0; s_branch on; on:; v_mov_b32 v2, s6; v_mov_b32 v3, s7; GAP; flat_load_dword v4, v[2:3]
      gfx1201 | HAZARD | s_nop 0 | global_store_b32 v1, v2, s[6:7]; GAP; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
      gfx906  | HAZARD | s_nop 0 | s_mov_b32 m0, 0; GAP; s_ttracedata
      gfx950  | HAZARD | s_nop 0 | v_cvt_scalef32_pk_fp4_f16 v2, v3, v3; GAP; v_mov_b32 v3, v2
      gfx942  | HAZARD | s_nop 0 | s_mov_b32 s6, 0; s_mov_b32 s8, 0; buffer_store_dwordx4 v[0:3], off, s[4:7], s8; GAP; v_mov_b32 v2, 0
      gfx942  | MISSING_WAIT | s_waitcnt lgkmcnt(0) | ds_write_b32 v1, v0; GAP; s_barrier; v_xor_b32 v3, 256, v1; ds_read_b32 v2, v3
      gfx942  | MISSING_WAIT | s_waitcnt vmcnt(0) | s_lshl_b32 m0, s2, 0; v_cmpx_gt_u32 vcc, 64, v0; s_nop 4; global_load_lds_dword v1, s[4:5]; GAP; ds_read_b32 v2, v1
      gfx942  | MISSING_WAIT | s_waitcnt vmcnt(1) | s_mov_b32 m0, 0; v_cmpx_gt_u32 vcc, 64, v0; s_nop 4; global_load_lds_dword v1, s[4:5]; global_load_dword v3, v1, s[4:5]; GAP; ds_read_b32 v2, v1
      gfx1100 | MISSING_WAIT | s_waitcnt_vscnt null, 0 | global_store_b32 v1, v0, s[6:7]; GAP; s_barrier; v_xor_b32 v2, 128, v1; global_load_b32 v3, v2, s[6:7]
      gfx1201 | MISSING_WAIT | s_wait_dscnt 0 | ds_store_b32 v1, v0; GAP; s_barrier_signal -1; s_wait_dscnt 0; s_barrier_wait -1; v_xor_b32 v3, 256, v1; ds_load_b32 v2, v3
      gfx1100 | MISSING_WAIT | s_waitcnt vmcnt(0) | global_load_b32 v2, v1, s[4:5]; s_barrier; GAP; v_mov_b32 v3, v2
      gfx942  | MISSING_WAIT | s_waitcnt vmcnt(0) | s_cmp_eq_u32 s2, 0; s_cbranch_scc0 never; s_endpgm; never:; global_load_dword v2, v1, s[4:5]; GAP; v_mov_b32 v3, v2
      gfx1201 | MISSING_WAIT | s_barrier_wait -1 | s_barrier_signal -1; GAP; s_barrier_signal -1
      gfx1100 | GLOBAL_RACE | buffer_gl0_inv | v_xor_b32 v2, 128, v1; global_load_b32 v3, v2, s[6:7]; s_waitcnt vmcnt(0); s_barrier; global_store_b32 v1, v0, s[6:7]; s_waitcnt_vscnt null, 0; s_barrier; GAP; global_load_b32 v3, v2, s[6:7]
      """)
  void aFindingNamesItsFix(String target, Kind kind, String fix, String body) {
    Program wrong = bare(target, body.replace("GAP", ""));
    assertThat(check(target, wrong).findings())
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.kind()).isEqualTo(kind);
              assertThat(finding.message()).contains("Put " + fix + " ");
              assertThat(finding.line()).isEqualTo(6 + body.split("; ", -1).length);
            });
    assertThat(wrong.warnings().contains("Put " + fix)).isEqualTo(kind == Kind.HAZARD);
    Program mended = bare(target, body.replace("GAP", fix));
    assertThat(check(target, mended).findings()).isEmpty();
    assertThat(mended.warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      v_cmpx_gt_u32 vcc, 1, v0; s_barrier |
      v_cmp_gt_u32 vcc, 1, v0; s_and_saveexec_b64 s[8:9], vcc; s_mov_b32 exec_lo, s8; v_mov_b32 v2, 0 | EXEC_MASK
      v_cmp_gt_u32 vcc, 1, v0; s_and_saveexec_b64 s[8:9], vcc; s_mov_b32 exec_lo, s8; s_mov_b32 exec_hi, s9; v_mov_b32 v2, 0 |
      s_mov_b64 exec, 0; s_mov_b32 exec_lo, -1; v_mov_b32 v2, 0 |
      s_movk_i32 s8, 16; s_load_dword s9, s[0:1], s8 | OUT_OF_BOUNDS
      s_load_dwordx4 s[8:11], s[0:1], 8; s_waitcnt lgkmcnt(0); v_mov_b32 v2, s9; ds_write_b32 v1, v2 |
      s_load_dwordx4 s[8:11], s[0:1], 8; s_waitcnt lgkmcnt(0); v_mov_b32 v2, s10; ds_write_b32 v1, v2 | OUT_OF_BOUNDS
      """)
  void execAndArguments(String body, @Nullable Kind kind) {
    assertThat(check("gfx942", bare("gfx942", body)).findings())
        .map(Finding::kind)
        .isEqualTo(Stream.ofNullable(kind).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "gfx90a, v7, v4, true",
    "gfx90a, v7, v8, false",
    "gfx90a, v6, v7, false",
    "gfx942, v7, v4, false"
  })
  void aShiftByTheLastVgpr(String target, String amount, String other, boolean wrong) {
    Program program =
        bare(
            target,
            "v_mov_b32 %s, 1; v_mov_b32 %s, 1; v_lshlrev_b64 v[2:3], %1$s, v[2:3]"
                .formatted(amount, other));
    assertThat(program.warnings().contains("v7 is the wave's last VGPR")).isEqualTo(wrong);
    assertThat(check(target, program).isClean()).isEqualTo(!wrong);
  }

  @ParameterizedTest
  @CsvSource({"s_nop 0, false", "s_nop 2, true"})
  void waitStatesCountAcrossACall(String gap, boolean clean) {
    Program program =
        Program.hip(
            """
            __device__ __noinline__ int f(int x) { asm volatile("s_nop 4\\nv_readfirstlane_b32 s8, %%0\\n%s" :: "v"(x) : "s8"); return x; }
            __global__ void k(int* p) { int x = f(threadIdx.x); asm volatile("v_readlane_b32 s9, %%0, s8" :: "v"(x) : "s9"); }
            """
                .formatted(gap),
            Target.of("gfx906"));
    assertThat(program.warnings().contains("s8 comes from a vector instruction")).isEqualTo(!clean);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ds_write_b32 v1, v0 offset:first; ds_write_b32 v1, v0 offset:second |
      ds_write2st64_b32 v1, v0, v0 offset1:2 |
      ds_write_b32 v1, v0 offset:first+4 | at byte 512 of first; first has 512 bytes
      ds_read_b32 v2, v1 offset:second-4 | at byte -4 of second
      ds_read_b32 v2, v1 offset:first+256 | at byte 512 of first
      """)
  void symbolsGiveArraysInLdsTheirBounds(String body, @Nullable String words) {
    String arrays = ".set first, 0; .size first, 512; .set second, 512; .size second, 512; ";
    Check check = check("gfx942", bare("gfx942", arrays + body));
    assertThat(check.findings()).hasSize(words == null ? 0 : 1);
    assertThat(check.toString()).contains(words == null ? "no findings" : words);
  }

  /** The wave that sets the lock up happens to take it first, and so to release it to the other. */
  @ParameterizedTest
  @CsvSource({"s_barrier, true", "s_nop 0, false"})
  void aLockMustBeSetUpBeforeAnyWaveTriesIt(String barrier, boolean clean) {
    String body =
        "v_mov_b32 v4, 0; v_readfirstlane_b32 s8, v0; s_mov_b64 exec, 1; s_cmp_eq_u32 s8, 0; s_cbranch_scc0 set; ds_write_b32 v4, v4; "
            + "set:; s_waitcnt lgkmcnt(0); %s; lock:; ds_wrxchg_rtn_b32 v3, v4, v2; s_waitcnt lgkmcnt(0); v_cmp_eq_u32 vcc, 0, v3; s_cbranch_vccz lock; ds_write_b32 v4, v4";
    Check check = check("gfx942", bare("gfx942", body.formatted(barrier)));
    assertThat(check.isClean()).as("%s", check).isEqualTo(clean);
  }

  @Test
  void gfx1010CannotBranchBy63Words() {
    String gap = "s_nop 0; ".repeat(63);
    assertThat(bare("gfx1010", "s_cbranch_scc0 63; " + gap).warnings()).contains("63 words");
    assertThat(bare("gfx1010", "s_cbranch_scc0 on; " + gap + "on:").warnings()).isEmpty();
    assertThat(bare("gfx1030", "s_cbranch_scc0 63; " + gap).warnings()).isEmpty();
  }

  @Test
  void inlineAssemblyGetsItsHazardsAndWaitsChecked() {
    Device gpu = Machine.of("gfx942").device();
    Program program =
        Program.hip(
            """
        __global__ void early(int* p) { int x; asm volatile("global_load_dword %0, %1, off" : "=v"(x) : "v"(p)); p[1] = x + 1; }
        __global__ void waited(int* p) { int x; asm volatile("global_load_dword %0, %1, off\\ns_waitcnt vmcnt(0)" : "=v"(x) : "v"(p)); p[1] = x + 1; }
        __global__ void dpp(int* p) { int x; asm volatile("v_mov_b32 %0, 1\\nv_mov_b32_dpp %0, %0 row_mirror" : "=v"(x)); p[threadIdx.x] = x; }
        """,
            gpu.target());
    assertThat(program.warnings())
        .containsOnlyOnce("hazard")
        .contains("Put s_nop 1", "line 3: v_mov_b32_dpp");
    assertThatThrownBy(() -> program.kernel("early").grid(1).block(1).launch(gpu.ints(2)))
        .hasMessageContaining("Put s_waitcnt vmcnt(0)");
    program.kernel("waited").grid(1).block(1).launch(gpu.ints(2));
    assertThat(program.kernel("dpp").grid(1).block(64).check(gpu.ints(64)).findings())
        .map(Finding::kind)
        .containsExactly(Kind.HAZARD);
  }

  @Test
  void whatWouldRunWithAnotherMeaningIsRefused() {
    assertThatThrownBy(() -> bare("gfx942", "s_load_dword s8, s[0:1], 0x24"))
        .hasMessageContainingAll("byte 36", "hidden arguments");
    assertThatThrownBy(() -> bare("gfx1100", "v_dot4_i32_i8 v2, v2, v3, 0", "--toolchain=builtin"))
        .hasMessageContaining("neg_lo");
    assertThatThrownBy(
            () ->
                Program.hip(
                    "__global__ void k(int* p) { asm(\"v_dot8_i32_i4 %0, %0, %0, 0\" : \"+v\"(*p)); }",
                    Target.of("gfx1201"), "--toolchain=builtin"))
        .hasMessageContaining("neg_lo");
    assertThat(bare("gfx1030", "v_dot4_i32_i8 v2, v2, v3, 0").kernel("k").assembly())
        .contains("v_dot4_i32_i8");
    assertThatThrownBy(() -> bare("gfx1100", "v_nonsense")).hasMessageContaining("cell:7:");
  }

  /**
   * LLVM's user-sgpr-init16-bug, and the three cache lines that it leaves for instruction prefetch.
   */
  @Test
  void aBareBodyGetsSixteenSgprsAndPadding() {
    Machine machine = Machine.of("gfx1100");
    String body =
        "v_mov_b32 v1, s2\ns_load_b64 s[6:7], s[0:1], 0\nv_lshlrev_b32 v0, 2, v1\ns_waitcnt lgkmcnt(0)\nglobal_store_b32 v0, v1, s[6:7]";
    var out = machine.device().ints(3);
    machine
        .compile(Language.GCN, body, "--signature=k(int* out)")
        .kernel("k")
        .grid(3)
        .block(1)
        .launch(out);
    assertThat(out.toArray()).containsExactly(0, 1, 2);
    CodeObject code =
        machine.code(Language.GCN, body + "\ns_nop 0".repeat(50), "--signature=k(int* out)");
    int rsrc2 = code.descriptor("k").rsrc2();
    assertThat((rsrc2 >> 1 & 31) + Integer.bitCount(rsrc2 >> 7 & 15)).isGreaterThanOrEqualTo(16);
    assertThat(
            code.elf().section(".text").orElseThrow().remaining()
                - code.elf().functions().getFirst().size())
        .isGreaterThanOrEqualTo(384);
  }
}
