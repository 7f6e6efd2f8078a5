package org.wavebook.emulator.rehearsal;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.DataType;
import org.wavebook.compiler.api.MemoryEffects;
import org.wavebook.compiler.api.Signature;
import org.wavebook.emulator.dispatch.DeviceMemory;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Region;
import org.wavebook.runtime.spi.DeviceInfo;
import org.wavebook.runtime.spi.Dispatch;

/** A launch, and the device's memory as it is before that runs. */
public final class LaunchInput implements AutoCloseable {
  /** Allocations other than the arguments are saved too, the smallest first, up to this much. */
  private static final long OTHER_BYTES = 8 << 20;

  final Dispatch dispatch;
  final Executable.Entry entry;
  final AddressSpace addresses;
  final DeviceInfo device;

  /**
   * By their bases, the regions that the launch may change; each with its copy, if one was made.
   */
  private final Map<Long, Optional<Region>> saved = new HashMap<>();

  private @Nullable Arena arena;

  public LaunchInput(Dispatch dispatch, DeviceMemory memory, DeviceInfo device) {
    this.dispatch = dispatch;
    this.device = device;
    entry = (Executable.Entry) dispatch.function();
    addresses = memory.addresses();
  }

  /** Copies what the launch may write, so that it can still be rehearsed once it has run. */
  public void save() {
    MemoryEffects.OfKernel effects = effects();
    List<Region> writable = new ArrayList<>(List.of(addresses.around(entry.image())));
    for (int i = 0; i < dispatch.arguments().size(); i++) {
      MemoryEffects.Access access = effects.parameter(i);
      LongBuffer words =
          ByteBuffer.wrap(dispatch.arguments().get(i))
              .order(ByteOrder.LITTLE_ENDIAN)
              .asLongBuffer();
      while (words.hasRemaining() && (access.writes() || access.captures() || effects.indirect())) {
        writable.add(addresses.around(words.get()));
      }
    }
    writable.forEach(region -> saved.computeIfAbsent(region.base(), _ -> copyOf(region)));
    if (effects.indirect()) {
      long left = OTHER_BYTES;
      for (Region region :
          addresses.regions().stream().sorted(Comparator.comparingLong(Region::size)).toList()) {
        if (!saved.containsKey(region.base())) {
          left -= region.size();
          saved.put(region.base(), left >= 0 ? copyOf(region) : Optional.empty());
        }
      }
    }
  }

  private Optional<Region> copyOf(Region region) {
    arena = arena == null ? Arena.ofShared() : arena;
    try {
      return Optional.of(region.copy(arena));
    } catch (OutOfMemoryError | IllegalStateException fullOrFreed) {
      return Optional.empty();
    }
  }

  /** The region around an address as it was, unless the launch may have changed it unsaved. */
  public Optional<Region> around(long address) {
    Region now = addresses.around(address);
    return now.base() == 0 ? Optional.empty() : saved.getOrDefault(now.base(), Optional.of(now));
  }

  /** Whether the launch has LDS, or can reach global memory that may be unwritten. */
  public boolean hasUnwrittenMemory() {
    Stream<Region> reached =
        effects().indirect()
            ? addresses.regions().stream()
            : dispatch.buffers().stream().map(buffer -> addresses.around(buffer.address()));
    return ldsBytes() > 0 || reached.anyMatch(region -> region.unwritten() != null);
  }

  /** Static and dynamic. */
  public long ldsBytes() {
    return (long) entry.ldsBytes() + dispatch.dynamicLdsBytes();
  }

  private MemoryEffects.OfKernel effects() {
    return entry.build().declarations().effects().of(entry.metadata().symbol());
  }

  /** The positions of the parameters that point into LDS. */
  IntStream ldsParameters() {
    List<Signature.Parameter> parameters =
        entry.build().kernels().stream()
            .filter(k -> k.symbol().equals(entry.metadata().symbol()))
            .findFirst()
            .orElseThrow()
            .parameters();
    return IntStream.range(0, parameters.size())
        .filter(i -> parameters.get(i).type() instanceof DataType.Local);
  }

  /** The first eight bytes of one. */
  long argument(int index) {
    return ByteBuffer.wrap(Arrays.copyOf(dispatch.arguments().get(index), Long.BYTES))
        .order(ByteOrder.LITTLE_ENDIAN)
        .getLong();
  }

  @Override
  public void close() {
    if (arena != null) {
      arena.close();
    }
  }
}
