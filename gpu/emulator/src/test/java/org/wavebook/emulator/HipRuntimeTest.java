package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.wavebook.runtime.Device;
import org.wavebook.runtime.Devices;
import org.wavebook.runtime.Kernel;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.Program;
import org.wavebook.runtime.Texture;

/**
 * Textures, the heap and grid barriers. Expected texels are worked out from the CUDA guide's rules.
 */
class HipRuntimeTest {
  private static final String TEXTURES =
      """
      texture<float, 2> bound;
      __global__ void line(hipTextureObject_t t, float from, float step, float* o) { o[threadIdx.x] = tex1D<float>(t, from + step * threadIdx.x); }
      __global__ void fetch(hipTextureObject_t t, int2* o) { o[threadIdx.x] = tex1Dfetch<int2>(t, (int) threadIdx.x - 1); }
      __global__ void cube(hipTextureObject_t t, float* o) { o[0] = tex3D<float>(t, 1, 1, 1); o[1] = tex2DLayered<float>(t, 1.5f, 0.5f, 1); }
      __global__ void plane(float* o) { *o = tex2D(bound, 0.75f, 1.25f); }
      __global__ void shift(hipSurfaceObject_t from, hipSurfaceObject_t to) {
        surf2Dwrite(surf2Dread<int>(from, 4 * threadIdx.x + 4, threadIdx.y), to, 4 * threadIdx.x, threadIdx.y);
      }
      """;

  private final Device gpu = Devices.open("emulator:gfx942");

  private Kernel kernel(String source, String name) {
    return Program.hip(source, gpu.target()).kernel(name);
  }

  private float[] sample(Texture texture, float from, float step, int count) {
    var out = gpu.floats(count);
    kernel(TEXTURES, "line").grid(1).block(count).launch(texture, from, step, out);
    return out.toArray();
  }

  @ParameterizedTest
  @CsvSource({
    "WRAP, 31231231231",
    "CLAMP, 11111233333",
    "MIRROR, 33211233211",
    "BORDER, 00001230000"
  })
  void edges(Texture.Edge edge, String digits) {
    Texture texture = Texture.of(gpu.upload(new float[] {1, 2, 3}), 3).withEdge(edge);
    float[] read = sample(texture, -3.5f, 1, digits.length());
    assertThat(IntStream.range(0, read.length).map(i -> '0' + (int) read[i]).toArray())
        .isEqualTo(digits.chars().toArray());
  }

  @Test
  void filtersAndFormats() {
    Texture ramp = Texture.of(gpu.upload(new float[] {4, 8, 16, 32}), 4).linear();
    assertThat(sample(ramp, 0, 0.75f, 4)).containsExactly(4, 5, 8, 14);
    assertThat(sample(ramp.normalized(), 0.25f, 0.25f, 4)).containsExactly(6, 12, 24, 32);
    assertThat(sample(Texture.of(gpu.upload(new byte[] {0, 51, -1}), 3), 0, 1, 3))
        .containsExactly(0, 0.2f, 1);

    var pairs = gpu.ints(8);
    kernel(TEXTURES, "fetch")
        .grid(1)
        .block(4)
        .launch(Texture.of(gpu.upload(new int[] {1, 2, 3, 4}), 2), pairs);
    assertThat(pairs.toArray()).containsExactly(0, 0, 1, 2, 3, 4, 0, 0);

    var out = gpu.floats(2);
    var corners = gpu.upload(new float[] {1, 2, 3, 4, 5, 6, 7, 8});
    kernel(TEXTURES, "cube").over(1).block(1).launch(Texture.of(corners, 2, 2, 2).linear(), out);
    assertThat(out.toArray()).containsExactly(4.5f, 6);
  }

  @Test
  void aReferenceIsAVariableAndASurfaceIsWritten() {
    Device current = Devices.current();
    Kernel plane = Program.hip(TEXTURES).kernel("plane");
    plane
        .variable("bound")
        .set(Texture.of(current.upload(new float[] {0, 4, 16, 20}), 2, 2).linear());
    var out = current.floats(1);
    plane.grid(1).block(1).launch(out);
    assertThat(out.toArray()).containsExactly(0.25f * 4 + 0.75f * 16);

    var to = gpu.ints(6);
    Texture from = Texture.of(gpu.upload(new int[] {1, 2, 3, 4, 5, 6}), 3, 2);
    kernel(TEXTURES, "shift").grid(1).block(4, 2).launch(from, Texture.of(to, 3, 2));
    assertThat(to.toArray()).containsExactly(2, 3, 0, 5, 6, 0);
  }

  @Test
  void aTextureThatDoesNotFitIsRefused() {
    assertThatThrownBy(() -> Texture.of(gpu.floats(7), 2, 2))
        .hasMessageContaining("1, 2 or 4 elements");
    assertThatThrownBy(() -> Texture.of(gpu.bfloats(4), 4))
        .hasMessageContaining("halves or floats");
    assertThat(sample(Texture.of(gpu.halves(2).set(new float[] {3, 5}), 2), 1.5f, 1, 1))
        .containsExactly(5);
    assertThatThrownBy(() -> sample(Texture.of(gpu.ints(4), 4), 0, 1, 1))
        .isInstanceOf(KernelFaultException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gfx942", "gfx1100"})
  void blocksOfTheHeapAreApartAndAreUsedAgain(String target) {
    Device device = Devices.open("emulator:" + target);
    Program program =
        Program.hip(
            """
            __global__ void make(int** rows) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              rows[i] = new int[1 + i * 8];
              for (int k = 0; k <= i * 8; k += 4) rows[i][k] = i;
            }
            __global__ void sum(int** rows, int* sums) {
              int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
              for (int k = 0; k <= i * 8; k += 4) sum += rows[i][k];
              sums[i] = sum;
              delete[] rows[i];
            }
            __global__ void much(long* p) { p[0] = (long) malloc(8 << 20); p[1] = (long) malloc(-1); }
            """,
            device.target());
    int n = 384;
    var rows = device.longs(n);
    // Each round takes more than a third of the heap.
    for (int round = 0; round < 4; round++) {
      var sums = device.ints(n);
      program.kernel("make").grid(3).block(n / 3).launch(rows);
      program.kernel("sum").grid(3).block(n / 3).launch(rows, sums);
      assertThat(sums.toArray())
          .isEqualTo(IntStream.range(0, n).map(i -> i * (2 * i + 1)).toArray());
    }
    program.kernel("much").grid(1).block(1).launch(rows);
    assertThat(rows.toArray()).startsWith(0, 0);
  }

  @Test
  void aShuffleCrossesTheMiddleOfAWave64OnRdna() {
    Device rdna = Devices.open("emulator:gfx1100");
    var v = rdna.ints(64);
    Program.hip(
            "__global__ void k(int* v) { v[threadIdx.x] = __shfl_xor((int) threadIdx.x, 33); }",
            rdna.target(),
            "-mwavefrontsize64")
        .kernel("k")
        .grid(1)
        .block(64)
        .launch(v);
    assertThat(v.toArray()).isEqualTo(IntStream.range(0, 64).map(t -> t ^ 33).toArray());
  }

  @Test
  void bitFields() {
    var v = gpu.upload(new long[] {0x1122334455667788L, 0, 0, 0});
    kernel(
            """
            #include <hip/amd_detail/amd_hip_bf16.h>
            __global__ void k(uint64_t* v) {
              v[1] = __bitinsert_u64(*v, 0xfab, 36, 8), v[2] = __bitinsert_u32(*v, 0xfab, 28, 8);
              v[3] = __bitextract_u64(*v, 28, 12) + (float) __hip_bfloat16(1.0f) * __lastbit_u32_u64(*v);
            }
            """,
            "k")
        .grid(1)
        .block(1)
        .launch(v);
    assertThat(v.slice(1, 4).toArray())
        .containsExactly(0x11223ab455667788L, 0xb5667788L, 0x445 + 3);
  }
}
