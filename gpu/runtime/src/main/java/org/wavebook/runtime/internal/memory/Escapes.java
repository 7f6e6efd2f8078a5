package org.wavebook.runtime.internal.memory;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.wavebook.runtime.spi.Backend;

/**
 * The allocations of one device whose addresses a kernel or a variable may have stored, and the
 * kernels that may have followed those pointers since.
 */
final class Escapes {
  private static final Map<Backend, Escapes> BY_DEVICE = new WeakHashMap<>();

  private final Map<Allocation, Long> escapedAt = new WeakHashMap<>();

  /** The last launch of each kernel that follows stored pointers. */
  private final Map<String, Long> launchedAt = new HashMap<>();

  private long clock;

  static synchronized Escapes on(Backend backend) {
    return BY_DEVICE.computeIfAbsent(backend, _ -> new Escapes());
  }

  /** Notes an allocation, and gives the kernels that may have written it through a pointer. */
  synchronized Supplier<Set<String>> add(Allocation allocation) {
    long now = clock;
    escapedAt.put(allocation, now);
    return () -> kernelsSince(now);
  }

  synchronized List<Allocation> allocations() {
    escapedAt.keySet().removeIf(one -> !one.defect().isEmpty());
    return List.copyOf(escapedAt.keySet());
  }

  /**
   * Notes a launch that may write any of the allocations. At a new name it forgets the kernels that
   * can have written none that is still there.
   */
  synchronized void launchedIndirect(String kernel) {
    if (launchedAt.put(kernel, ++clock) == null) {
      long oldest = allocations().stream().mapToLong(escapedAt::get).min().orElse(Long.MAX_VALUE);
      launchedAt.values().removeIf(at -> at <= oldest);
    }
  }

  /** The kernels that may have written any of the allocations through a pointer. */
  Set<String> kernels() {
    return kernelsSince(0);
  }

  private synchronized Set<String> kernelsSince(long time) {
    return launchedAt.entrySet().stream()
        .filter(launch -> launch.getValue() > time)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }
}
