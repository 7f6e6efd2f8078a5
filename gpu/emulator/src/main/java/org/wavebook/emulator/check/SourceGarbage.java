package org.wavebook.emulator.check;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.CopyMarker;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.PaddedLds;
import org.wavebook.compiler.api.UnsetVariable;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.isa.abi.Elf;
import org.wavebook.runtime.Finding;

/**
 * The garbage in global memory during an {@link UnwrittenRehearsal}: the variables that fill unset
 * locals, and what copies have carried there. All threads share it.
 */
final class SourceGarbage {
  private static final int PAGE_BITS = 12;
  private static final int PAGE = 1 << PAGE_BITS;

  /** The variable of an {@link UnsetVariable}, with its bytes. */
  private record Filling(long address, MemorySegment bytes, GarbageOrigin origin) {}

  /** A {@link PaddedLds}, with the padding of one element. */
  record Padding(int bytes, MemorySegment element) {}

  /** The difference of each byte, and where its garbage came from. */
  private static final class Page {
    final byte[] differences = new byte[PAGE];
    final @Nullable GarbageOrigin[] origins = new GarbageOrigin[PAGE / Integer.BYTES];
  }

  /** The address of the {@link CopyMarker}. */
  final long marker;

  /** By the addresses of their device variables. */
  final Map<Long, Padding> paddings = new HashMap<>();

  private final long image;
  private final NavigableMap<Long, Filling> fillings = new TreeMap<>();
  private final Map<Long, Page> pages = new ConcurrentHashMap<>();

  /** Takes a build with {@link Flags#MARK_UNWRITTEN}, and its image. */
  SourceGarbage(Executable.Entry entry, MemorySegment contents) {
    image = entry.image();
    long found = 0;
    for (Elf.Symbol symbol : entry.codeObject().elf().symbols()) {
      long address = image + symbol.address();
      found = symbol.name().equals(CopyMarker.SYMBOL) ? address : found;
      PaddedLds.of(symbol.name())
          .map(v -> new Padding(v.bytes(), contents.asSlice(symbol.address(), symbol.size())))
          .ifPresent(padding -> paddings.put(address, padding));
      UnsetVariable.of(symbol.name())
          .map(
              v ->
                  new Filling(
                      address, contents.asSlice(symbol.address(), symbol.size()), origin(v)))
          .ifPresent(filling -> fillings.put(address, filling));
    }
    marker = found;
  }

  private static GarbageOrigin origin(UnsetVariable variable) {
    if (variable.name().equals(UnsetVariable.HEAP)) {
      return new GarbageOrigin(
          Finding.Kind.UNWRITTEN_GLOBAL,
          null,
          "Nothing has written a part of a block from malloc or new");
    }
    String part =
        variable.isArray() ? "an element of " : variable.hasMembers() ? "a member of " : "";
    return new GarbageOrigin(
        Finding.Kind.UNWRITTEN_LOCAL,
        null,
        "Nothing has written "
            + part
            + (variable.name().isEmpty() ? "a local variable" : variable.name()),
        variable.hasMembers(),
        false);
  }

  /** False if none of these bytes is garbage. */
  boolean mayHold(long address, int bytes) {
    boolean any = AddressSpace.near(address, image) && fillingAt(address) != null;
    for (long page = address >>> PAGE_BITS;
        !any && !pages.isEmpty() && page << PAGE_BITS < address + bytes;
        page++) {
      any = pages.containsKey(page);
    }
    return any;
  }

  private @Nullable Filling fillingAt(long address) {
    Map.Entry<Long, Filling> below = fillings.floorEntry(address);
    return below != null && address - below.getKey() < below.getValue().bytes().byteSize()
        ? below.getValue()
        : null;
  }

  /** The difference of one byte. */
  int difference(long address) {
    Filling filling = AddressSpace.near(address, image) ? fillingAt(address) : null;
    if (filling != null) {
      return filling.bytes().get(ValueLayout.JAVA_BYTE, address - filling.address()) == 0
          ? UndefinedBits.GARBAGE_BYTE
          : UndefinedBits.PADDING_BYTE;
    }
    Page page = pages.get(address >>> PAGE_BITS);
    return page == null ? 0 : Byte.toUnsignedInt(page.differences[(int) (address % PAGE)]);
  }

  /** Null for a byte that is not garbage here. */
  @Nullable GarbageOrigin origin(long address) {
    Filling filling = fillingAt(address);
    Page page = pages.get(address >>> PAGE_BITS);
    return filling != null
        ? filling.origin()
        : page == null || difference(address) == 0
            ? null
            : page.origins[(int) (address % PAGE) / Integer.BYTES];
  }

  /** Sets the difference of up to four bytes. */
  void write(long address, int bytes, int difference, GarbageOrigin origin) {
    for (int i = 0; i < bytes; i++) {
      Page page = pages.computeIfAbsent((address + i) >>> PAGE_BITS, _ -> new Page());
      int at = (int) ((address + i) % PAGE);
      page.differences[at] = (byte) (difference >>> (Byte.SIZE * i));
      page.origins[at / Integer.BYTES] = origin;
    }
  }

  /** These bytes have been written with defined values. */
  void define(long address, int bytes) {
    for (long at = address, end = address + bytes;
        at < end && !pages.isEmpty();
        at = (at | (PAGE - 1)) + 1) {
      Page page = pages.get(at >>> PAGE_BITS);
      if (page != null) {
        int from = (int) (at % PAGE);
        Arrays.fill(page.differences, from, (int) Math.min(from + end - at, PAGE), (byte) 0);
      }
    }
  }
}
