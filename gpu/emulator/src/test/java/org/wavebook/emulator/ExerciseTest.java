package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.wavebook.isa.Target;
import org.wavebook.runtime.Exercise;
import org.wavebook.runtime.InstructionKind;
import org.wavebook.runtime.Kernel;
import org.wavebook.runtime.Program;

class ExerciseTest {
  private static final Program PROGRAM =
      Program.hip(
"""
__global__ void twice(float* v) { v[threadIdx.x] *= 2; }
__global__ void endless(volatile int* v) { while (v[threadIdx.x] != -1) __syncthreads(); }
__global__ void dead(int n, float* v) { if (n == 12345) v[threadIdx.x] = v[threadIdx.x] * v[0] + 3; }
""",
          Target.of("gfx942"));
  private static final Kernel TWICE = PROGRAM.kernel("twice");

  @Test
  void aLaunchChangesItsBuffersOnceAndOneAnswerGetsTheSameFreshInputs() {
    List<Float> seen = new ArrayList<>();
    for (int time = 0; time < 2; time++) {
      Exercise.check(
              TWICE,
              e -> {
                var values = e.floats(128, 1, 2);
                float[] before = values.toArray();
                seen.add(before[0]);
                Exercise.Run run = e.run(TWICE.grid(1).block(128), values);
                e.expect("v", values, i -> 2 * before[i]);
                assertThat(
                        List.of(
                            run.waves(),
                            run.count(InstructionKind.VECTOR_LOAD),
                            run.count("global_store_b32"),
                            run.count("s_endpgm")))
                    .containsOnly(2L);
                assertThat(run.instructions()).isEqualTo(2L * TWICE.view().instructions().size());
                return "";
              })
          .orFail();
    }
    assertThat(seen.subList(0, 3)).doesNotHaveDuplicates().isEqualTo(seen.subList(3, 6));
  }

  @Test
  void codeThatDoesNotRunDoesNotCount() {
    Kernel dead = PROGRAM.kernel("dead");
    assertThat(dead.assembly()).contains("v_fma");
    assertThat(
            Exercise.check(
                dead,
                e -> {
                  e.require(
                      e.run(dead.grid(1).block(1), 0, e.floats(1, 0, 1))
                              .count(InstructionKind.MULTIPLY_ADD)
                          > 0,
                      "none.");
                  return "";
                }))
        .hasToString("Not yet: none.");
  }

  @Test
  void anEndlessLaunchStopsAtItsBudget() {
    Kernel endless = PROGRAM.kernel("endless");
    Exercise.Verdict verdict =
        Exercise.check(
            endless,
            e -> {
              e.budget(5000);
              e.run(endless.grid(100).block(256), e.ints(256, 0, 9));
              return "";
            });
    assertThatThrownBy(verdict::orFail).hasMessageContaining("budget of 5,000 instructions");
  }

  @Test
  void aNanIsWrongAtAnyTolerance() {
    assertThat(
            Exercise.check(
                    TWICE,
                    e -> {
                      e.expect("v", e.device().upload(new float[] {1, Float.NaN}), _ -> 1, 1e9);
                      return "";
                    })
                .message())
        .startsWith("v[1] is NaN, and should be 1.");
  }

  @Test
  void aReferenceIsRoundedAndSmallValuesAreHeldAsCloselyAsByExpect() {
    assertThat(judged(0.1f, 0.1, 0).isCorrect()).isTrue();
    assertThat(judged(Math.nextUp(0.1f), 0.1, 0).isCorrect()).isFalse();
    assertThat(judged(0, 1e-7, 1e-5).isCorrect()).isFalse();
  }

  private static Exercise.Verdict judged(float value, double reference, double tolerance) {
    return Exercise.check(
        TWICE,
        e -> {
          e.expect("v", e.device().upload(new float[] {value}), _ -> reference, tolerance);
          return "";
        });
  }

  @Test
  void aTeachersSlipIsAnErrorAndNoVerdict() {
    assertThatThrownBy(() -> Exercise.check(TWICE, _ -> ""))
        .hasMessageContaining("accept anything");
    assertThatThrownBy(
            () ->
                Exercise.check(
                    TWICE,
                    e -> "" + e.run(TWICE.grid(1).block(1), e.floats(1, 0, 1)).count("v_fam_f32")))
        .hasMessageContaining("No instruction is named v_fam_f32");
  }
}
