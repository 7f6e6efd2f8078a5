package org.wavebook.emulator.rehearsal;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.EscapingArray;
import org.wavebook.emulator.dispatch.StrayAccesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Region;

/**
 * Gives each {@link EscapingArray} of a rehearsal its alias, and holds each access there against
 * the array's bounds. In global memory an alias is a region of its own. In LDS and scratch memory,
 * whose addresses have 32 bits, it lies a whole number of windows past the array.
 */
final class AliasSpace implements StrayAccesses {
  /** More than twice all of LDS, or a work-item's scratch memory. */
  private static final int WINDOW_BITS = 20;

  /** Offsets stay positive as signed words. */
  private static final int WINDOWS = 1 << (Integer.SIZE - 1 - WINDOW_BITS);

  /** A query is a negative address. It has the number of its array above the shifted address. */
  private static final int NUMBER_SHIFT = 47 + EscapingArray.ADDRESS_SHIFT;

  private static final int MAX_ARRAYS = 1 << (Long.SIZE - 1 - NUMBER_SHIFT);

  /**
   * An array that lies at the flat address {@code start}, and is reached {@code distance} later.
   */
  private record Alias(LaunchedArray array, long bytes, long start, long distance) {}

  private final Rehearsal rehearsal;
  private final List<LaunchedArray> arrays = new ArrayList<>();

  /** By the query for each. A recursive function has its array at several addresses. */
  private final Map<Long, Alias> answers = new ConcurrentHashMap<>();

  /** By the flat address of each window; that of an alias in global memory is its region's base. */
  private final Map<Long, Alias> windows = new ConcurrentHashMap<>();

  private final Violations violations;
  private int lastWindow;
  private volatile boolean exhausted;

  /** {@code escaping} has the offset of each array's variable in the rehearsal's image. */
  AliasSpace(
      LaunchInput input,
      Rehearsal rehearsal,
      Map<EscapingArray, Long> escaping,
      Violations violations) {
    this.violations = violations;
    this.rehearsal = rehearsal;
    MemorySegment image = rehearsal.image();
    List<Alias> pointedTo = new ArrayList<>();
    escaping.forEach(
        (array, variable) -> {
          long query = admit(new LaunchedArray(input, array.array()));
          image.set(JAVA_LONG_UNALIGNED, variable + EscapingArray.QUERY, query);
          long start = image.get(JAVA_LONG_UNALIGNED, variable + EscapingArray.POINTED_TO);
          if (start != 0 && query != 0) {
            pointedTo.add(answer(query + (start << EscapingArray.ADDRESS_SHIFT)));
          }
        });
    for (long pointer : rehearsal.pointers()) {
      long target = image.get(JAVA_LONG_UNALIGNED, pointer);
      pointedTo.stream()
          .filter(alias -> target >= alias.start() && target <= alias.start() + alias.bytes())
          .forEach(alias -> image.set(JAVA_LONG_UNALIGNED, pointer, target + alias.distance()));
    }
  }

  /** Returns the query for an array, or 0 if it gets no alias. */
  private long admit(LaunchedArray array) {
    exhausted |= arrays.size() == MAX_ARRAYS;
    if (array.bytes() < 0 || exhausted) {
      return 0;
    }
    arrays.add(array);
    return Long.MIN_VALUE | (arrays.size() - 1L) << NUMBER_SHIFT;
  }

  @Override
  public @Nullable Region resolve(Stray stray) {
    long address = stray.access().address();
    if (address < 0) {
      return numberOf(address) >= arrays.size() || stray.access().bytes() != Long.BYTES
          ? null
          : new Region(
              address,
              Long.BYTES,
              MemorySegment.ofArray(new long[] {answer(address).distance()}),
              0);
    }
    Alias alias =
        windows.get(
            !AddressSpace.isGlobal(address)
                ? (address + (1 << (WINDOW_BITS - 1))) & -(1L << WINDOW_BITS)
                : stray.wave().around(address).base());
    if (alias == null) {
      return null;
    }
    test(stray, alias);
    Region real = stray.wave().around(alias.start());
    return new Region(real.base() + alias.distance(), real.size(), real.data(), real.laneStride())
        .orVoid(address, stray.access().bytes());
  }

  private static int numberOf(long query) {
    return (int) (query >>> NUMBER_SHIFT) % MAX_ARRAYS;
  }

  private Alias answer(long query) {
    return answers.computeIfAbsent(query, this::place);
  }

  private synchronized Alias place(long query) {
    LaunchedArray array = arrays.get(numberOf(query));
    long start = (query & (1L << NUMBER_SHIFT) - 1) >>> EscapingArray.ADDRESS_SHIFT;
    long window;
    long distance;
    if (AddressSpace.isGlobal(start)) {
      Region real = rehearsal.around(start);
      // With what follows it, since a scalar load takes whole words.
      MemorySegment data = real.data().asSlice(start - real.base());
      window = rehearsal.memory().addresses().map(data, array.bytes()).map(Region::base).orElse(0L);
      distance = window - start;
    } else {
      distance = (long) ++lastWindow << WINDOW_BITS;
      window = lastWindow < WINDOWS ? (start & -(1L << Integer.SIZE)) + distance : 0;
    }
    Alias alias = new Alias(array, array.bytes(), start, window == 0 ? 0 : distance);
    if (window == 0) {
      exhausted = true;
    } else {
      windows.put(window, alias);
    }
    return alias;
  }

  private void test(Stray stray, Alias alias) {
    long offset = stray.access().address() - alias.distance() - alias.start();
    if (!Violations.isWithin(stray, offset, alias.bytes())) {
      violations.add(
          stray,
          (line, item) -> alias.array().violation(offset, stray.access().isWrite(), line, item));
    }
  }

  /** Why some array had no alias, or "". */
  String incomplete() {
    return exhausted ? "the addresses of too many arrays are stored or passed on" : "";
  }
}
