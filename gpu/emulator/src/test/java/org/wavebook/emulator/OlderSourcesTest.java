package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.Toolchain;
import org.wavebook.compiler.api.Content;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.api.Specialization;
import org.wavebook.compiler.client.OlderCompiler;
import org.wavebook.isa.Target;
import org.wavebook.runtime.Devices;
import org.wavebook.runtime.Kernel;
import org.wavebook.runtime.KernelPasses;
import org.wavebook.runtime.Program;

/** Sources and flags that were written for LLVM 20 give the same results by default. */
class OlderSourcesTest {
  private static final Target CDNA = Target.of("gfx942");
  private static final Target RDNA = Target.of("gfx1100");

  @BeforeEach
  void requireTheDefaultToolchain() {
    assumeTrue(Toolchain.current().name().equals("llvm23"));
  }

  /** A kernel that runs a statement on v; in IR, the statement makes %y of %x, which is v[0]. */
  private static String kernel(Language language, String statement) {
    return switch (language) {
      case OPENCL -> "kernel void k(global float* v) {\n" + statement + "\n}";
      case LLVM ->
          """
          define amdgpu_kernel void @k(ptr addrspace(1) %v) {
            %x = load float, ptr addrspace(1) %v
            STATEMENT
            store float %y, ptr addrspace(1) %v
            ret void
          }"""
              .replace("STATEMENT", statement);
      default -> "__global__ void k(float* v) {\n" + statement + "\n}";
    };
  }

  /** What the kernel leaves in the first of the floats 2 and 3. */
  private static float run(Kernel kernel, Target target) {
    var v = Devices.open("emulator:" + target).upload(new float[] {2, 3});
    kernel.grid(1).block(1).launch(v);
    return v.toArray()[0];
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          OPENCL | global float2* p = v; v[0] = p->y;                                     | -O3                     | 3 | incompatible pointer
          OPENCL | float x = v[1]; private float* p = (float*) &x; v[0] = *p;             | -cl-std=CL3.0           | 3 | address space
          OPENCL | v[0] = 0 < v[1] < 2;                                                   | -O3                     | 1 | chained comparison
          OPENCL | v[0] = v[1];                                                           | -mllvm -enable-pre      | 3 | -enable-pre
          LLVM   | %y = uitofp i64 mul (i64 ptrtoint (ptr getelementptr (float, ptr null, i32 1) to i64), i64 3) to float | -O3 | 12 | mul constexprs
          """)
  void whatOnlyLlvm20TakesRunsWithANote(
      Language language, String statement, String flags, float expected, String reason) {
    Program program = Program.of(language, kernel(language, statement), CDNA, flags.split(" "));
    assertThat(program.warnings()).contains("compiled by builtin", reason);
    assertThat(run(program.kernel("k"), CDNA)).isEqualTo(expected);
  }

  @Test
  void anIntrinsicMayHaveChangedItsTypesOrBeGone() {
    String resized =
        "declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1), i16, i32, i32)\n"
            + kernel(
                Language.LLVM,
                """
                %b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) %v, i16 0, i32 8, i32 131072)
                %y = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %b, i32 4, i32 0, i32 0)""");
    assertThat(run(Program.of(Language.LLVM, resized, CDNA).kernel("k"), CDNA)).isEqualTo(3);
    String gone =
        "declare i32 @llvm.amdgcn.global.atomic.csub.p1(ptr addrspace(1), i32)\n"
            + kernel(
                Language.LLVM,
                """
                %old = call i32 @llvm.amdgcn.global.atomic.csub.p1(ptr addrspace(1) %v, i32 1)
                %y = uitofp i32 %old to float""");
    assertThat(run(Program.of(Language.LLVM, gone, RDNA).kernel("k"), RDNA))
        .isEqualTo((float) Float.floatToIntBits(2));
    assertThatThrownBy(() -> Program.of(Language.LLVM, gone, RDNA, "--toolchain=llvm23"))
        .hasMessageContaining("is no intrinsic of LLVM 23");
  }

  @Test
  void theLibrarysOwnNamesAreDeclared() {
    String sum = "v[0] = __ocml_exp2_f32(v[1]) + __ocml_logb_f32(v[0]) + __ocml_exp_f64(v[0] - 2);";
    Kernel kernel = Program.hip(kernel(Language.HIP, sum), CDNA).kernel("k");
    assertThat(run(kernel, CDNA)).isEqualTo(8 + 1 + 1);
  }

  @Test
  void theSecondTryIsAlsoForAnotherTargetOrOtherFlags() {
    // On gfx11, LLVM 23 wants half a register for this result.
    String toHalf =
        "int h; asm(\"v_cvt_f16_f32 %0, %1\" : \"=v\"(h) : \"v\"(v[1])); v[0] = h & 0xffff;";
    Kernel kernel = Program.hip(kernel(Language.HIP, toHalf), CDNA).kernel("k");
    assertThat(run(kernel, RDNA)).isEqualTo(Float.floatToFloat16(3));
    assertThat(kernel.toolchain().name()).isEqualTo("llvm23");
    Kernel other = kernel.forTarget(RDNA);
    assertThat(other.toolchain().name()).isEqualTo("builtin");
    assertThat(KernelPasses.of(other).passes()).isNotEmpty();
    assertThatThrownBy(() -> other.withToolchain("llvm23")).hasMessageContaining("inline assembly");
    assertThat(kernel.withFlags("--offload-arch=gfx1100").toolchain().name()).isEqualTo("builtin");
    assertThatThrownBy(() -> kernel.withFlags("--offload-arch=gfx1100", "--toolchain=llvm23"))
        .hasMessageContaining("inline assembly");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          OPENCL | v[0] = w;
          OPENCL | v[0] = 1
          OPENCL | flaot x;
          LLVM   | %y = fadd float %z, 1.0
          LLVM   | %y = fadd float %x 1.0
          """)
  void anEverydayMistakeGetsNoSecondTry(Language language, String statement) {
    String text = kernel(language, statement);
    var failure =
        catchThrowableOfType(CompileException.class, () -> Program.of(language, text, CDNA));
    var cell =
        new Source(
            "cell",
            new Content.Text(language, text),
            ".",
            List.of(),
            Specialization.NONE,
            Toolchain.current().installation());
    assertThat(failure.diagnostics()).isNotEmpty();
    assertThat(OlderCompiler.after(cell, failure)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "OPENCL, v[0] *= v[0];, -Os, optsize",
    "LLVM, '%y = fmul float %x, %x', -Oz, minsize"
  })
  void theDefaultToolchainOptimisesForSize(
      Language language, String statement, String level, String attribute) {
    Kernel kernel = Program.of(language, kernel(language, statement), CDNA, level).kernel("k");
    assertThat(kernel.toolchain().name()).isEqualTo("llvm23");
    assertThat(kernel.ir()).contains(attribute).doesNotContain("alloca");
    assertThat(run(kernel, CDNA)).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({"llvm23, gfx942, 64", "llvm23, gfx1100, 32", "builtin, gfx942, 64"})
  void openClHasTheMacrosOfTheWaveSize(String toolchain, String processor, int size) {
    String source =
        kernel(
            Language.OPENCL,
            "#if __AMDGCN_WAVEFRONT_SIZE__\nv[0] = __AMDGCN_WAVEFRONT_SIZE;\n#endif");
    Target target = Target.of(processor);
    Program program = Program.of(Language.OPENCL, source, target, "--toolchain=" + toolchain);
    assertThat(program.warnings()).doesNotContain("redefined");
    assertThat(run(program.kernel("k"), target)).isEqualTo(size);
  }

  @ParameterizedTest
  @CsvSource({"preserve-sign, 0", "ieee, 0x1p-128"})
  void theDenormalModeOfIrTextHolds(String mode, float expected) {
    String source =
        kernel(Language.LLVM, "%y = call float @llvm.ldexp.f32.i32(float %x, i32 -129)")
            .replace(") {", ") \"denormal-fp-math-f32\"=\"" + mode + "\" {");
    assertThat(run(Program.of(Language.LLVM, source, CDNA).kernel("k"), CDNA)).isEqualTo(expected);
  }
}
