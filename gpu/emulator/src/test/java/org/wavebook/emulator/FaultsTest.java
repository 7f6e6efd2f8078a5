package org.wavebook.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.wavebook.runtime.Device;
import org.wavebook.runtime.Devices;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.Launch;
import org.wavebook.runtime.Program;

@ParameterizedClass
@MethodSource("tiers")
class FaultsTest {
  private final Device gpu;
  private final InTier tier;

  static Stream<Arguments> tiers() {
    return Stream.concat(
        Stream.of("gfx942", "gfx1100").map(target -> Arguments.of(target, "interpreter")),
        Machine.rotating(2).map(machine -> Arguments.of(machine.target(), machine.hostTier())));
  }

  FaultsTest(String target, String tier) {
    gpu = Devices.open("emulator:" + target);
    this.tier = new InTier(tier);
  }

  @AfterEach
  void leaveTheTier() {
    tier.close();
  }

  private Launch launch(String body, int items) {
    String source =
        "__global__ void k(int* data, int n) {\nint i = blockIdx.x * blockDim.x + threadIdx.x;\n"
            + body
            + "\n}";
    return Program.hip(source, gpu.target()).kernel("k").over(items);
  }

  private AbstractThrowableAssert<?, ?> fault(String body, int items, int length, int n) {
    return assertThatThrownBy(() -> launch(body, items).launch(gpu.ints(length), n))
        .isInstanceOf(KernelFaultException.class);
  }

  @Test
  void oneElementPastTheEndNamesTheBufferTheIndexTheLineAndTheWorkItem() {
    fault("if (i <= n) data[i] = 1;", 1024, 1000, 1000)
        .hasMessageContainingAll(
            "k stopped on a write of 4 bytes",
            "data[1000]",
            "1000 elements",
            "line 3: global_store",
            "work-item (232, 0, 0) of block (3, 0, 0)");
  }

  @Test
  void everyKindOfGlobalAccessIsChecked() {
    fault("data[i] = data[i - n];", 256, 256, 1)
        .hasMessageContainingAll("a read of 4 bytes", "data[-1]");
    fault("data[i] = data[i * n];", 256, 256, 2).hasMessageContaining("data[256]");
    fault("data[i] = data[n];", 256, 256, 256).hasMessageContaining("data[256]");
    fault("atomicAdd(data + i + n, 1);", 256, 256, 1).hasMessageContaining("data[256]");
    fault("((char*)data)[i + n] = 1;", 256, 64, 1).hasMessageContainingAll("1 byte ", "data[64]");
    fault("((long*)data)[i] = n;", 256, 511, 1).hasMessageContainingAll("8 bytes", "data[510]");
    fault("data[i + (1L << n)] = 1;", 256, 256, 33).hasMessageContaining("data[8589934592]");
    fault("atomicAdd((int*)((char*)data + n), i);", 256, 256, 2)
        .hasMessageContaining("no multiple of 4");
  }

  @Test
  void ldsAndScratchAreChecked() {
    fault("__shared__ int s[256]; s[i + n] = i; __syncthreads(); data[i] = s[i];", 256, 256, 1)
        .hasMessageContainingAll(
            "a write", "byte 1024 of LDS; the block has 1024 bytes.", "work-item (255, 0, 0)");
    fault("__shared__ int s[256]; s[i] = i; __syncthreads(); data[i] = s[i - n];", 256, 256, 1)
        .hasMessageContainingAll("a read", "byte -4 of LDS");
    fault("extern __shared__ int s[]; s[i] = n; __syncthreads(); data[i] = s[n];", 256, 256, 1)
        .hasMessageContaining("shared(bytes)");
    fault(
            "__shared__ int t[256]; extern __shared__ int s[]; s[i] = t[i] = n + i; __syncthreads(); data[i] = s[n] * t[n];",
            256,
            256,
            1)
        .hasMessageContaining("1024 bytes, and shared(bytes)");
    fault("volatile int a[100]; a[n] = i; data[i] = a[i % 100];", 256, 256, 5000)
        .hasMessageContaining("scratch memory");
  }

  @Test
  void aPointerIntoAClosedBufferFaults() {
    var holder = gpu.longs(1);
    var target = gpu.ints(1);
    Program program =
        Program.hip(
            "__global__ void keep(int** to, int* p) { *to = p; } __global__ void use(int** from) { **from = 5; }",
            gpu.target());
    program.kernel("keep").over(1).launch(holder, target);
    program.kernel("use").over(1).launch(holder);
    assertThat(target.toArray()).containsExactly(5);
    target.close();
    assertThatThrownBy(() -> program.kernel("use").over(1).launch(holder))
        .hasMessageContainingAll(
            "in a buffer that has been freed, at p[0] as keep named it",
            "line 1: ",
            "work-item (0, 0, 0)");
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void anArgumentThatIsClosedDuringTheLaunchIsCalledFreed() {
    var data = gpu.ints(1 << 16);
    Launch endless = launch("for (;;) ((volatile int*) data)[i * 2] += 1;", 64);
    var running = CompletableFuture.runAsync(() -> endless.launch(data, 0));
    while (data.slice(0, 1).toArray()[0] == 0 && !running.isDone()) {
      Thread.yield();
    }
    data.close();
    assertThatThrownBy(running::join)
        .cause()
        .isInstanceOf(KernelFaultException.class)
        .hasMessageContaining("in a buffer that has been freed, at data[");
  }

  @Test
  void aFaultCarriesItsLine() {
    fault("data[i + n] = 1;", 64, 64, 1)
        .isInstanceOfSatisfying(
            KernelFaultException.class, fault -> assertThat(fault.line()).isEqualTo(3));
  }

  @Test
  void gfx12RefusesAGridThatItsBlockIdsCannotCount() {
    Device rdna4 = Devices.open("emulator:gfx1201");
    var kernel =
        Program.hip(
                "__global__ void k(int* out) { atomicMax(out, (int)blockIdx.y); }", rdna4.target())
            .kernel("k");
    var out = rdna4.ints(1);
    assertThatThrownBy(() -> kernel.grid(1, 65_536).block(1).launch(out))
        .hasMessageContaining("65,535");
    kernel.grid(1, 65_535).block(1).launch(out);
    assertThat(out.toArray()).containsExactly(65_534);
  }

  @Test
  void aTrapEndsTheLaunch() {
    fault("if (i == n) __builtin_trap();", 512, 1, 300)
        .hasMessageContainingAll("a trap", "work-item (44, 0, 0) of block (1, 0, 0)");
  }
}
