package org.wavebook.runtime.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.wavebook.runtime.Devices;
import org.wavebook.runtime.RawDevice;
import org.wavebook.runtime.spi.Backend;

class EscapesTest {
  @Test
  void aKernelIsKeptOnlyWhileABufferThatItMayHaveWrittenIsThere() {
    Backend backend = new RawDevice(Devices.open("emulator:gfx942")).backend();
    Escapes escapes = new Escapes();
    escapes.launchedIndirect("none");
    assertThat(escapes.kernels()).isEmpty();
    try (Allocation late = Allocation.of(backend, 4)) {
      Supplier<Set<String>> ofLate;
      try (Allocation early = Allocation.of(backend, 4)) {
        Supplier<Set<String>> ofEarly = escapes.add(early);
        escapes.launchedIndirect("first");
        ofLate = escapes.add(late);
        escapes.launchedIndirect("second");
        assertThat(ofEarly.get()).containsOnly("first", "second");
      }
      escapes.launchedIndirect("third");
      assertThat(ofLate.get()).containsOnly("second", "third");
      assertThat(escapes.kernels()).containsOnly("second", "third");
    }
  }
}
