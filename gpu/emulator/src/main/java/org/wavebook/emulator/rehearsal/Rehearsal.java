package org.wavebook.emulator.rehearsal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.wavebook.compiler.api.DeviceHeap;
import org.wavebook.compiler.api.IrModule;
import org.wavebook.emulator.dispatch.BufferNames;
import org.wavebook.emulator.dispatch.DeviceMemory;
import org.wavebook.emulator.dispatch.Executable;
import org.wavebook.emulator.dispatch.Grid;
import org.wavebook.emulator.dispatch.GridRunner;
import org.wavebook.emulator.dispatch.StrayAccesses;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.observe.Watch;
import org.wavebook.isa.abi.Elf;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.KernelInterruptedException;

/**
 * A launch with some build of its kernel, on copies of its input. It leaves the device as it was.
 */
public final class Rehearsal {
  /**
   * What a rehearsal found.
   *
   * @param incomplete a clause that says why it did not see all of the launch, or ""
   */
  public record Outcome(List<Finding> findings, String incomplete) {
    /** That of one that had nothing to look for. */
    public static final Outcome NOTHING = new Outcome(List.of(), "");

    public boolean isComplete() {
      return incomplete.isEmpty();
    }
  }

  private final LaunchInput input;
  private final Executable.Entry entry;
  private final Arena arena;
  private final DeviceMemory memory;

  /** The bases of the regions that have been copied. */
  private final Set<Long> copied = new HashSet<>();

  private Set<Long> pointers = Set.of();
  private volatile boolean lacksInput;

  private Rehearsal(LaunchInput input, Executable.Entry entry, Arena arena) {
    this.input = input;
    this.entry = entry;
    this.arena = arena;
    memory = new DeviceMemory(input.device);
    memory.addresses().follow(input.addresses);
    // Empty regions keep the windows, until an access to one has it copied.
    input.addresses.regions().stream()
        .map(region -> new Region(region.base(), 0, MemorySegment.NULL, 0))
        .forEach(memory.addresses()::put);
  }

  /** Sets one up with a build of the launch's kernel, for as long as {@code work} takes. */
  public static Outcome of(
      LaunchInput input, Executable.Entry entry, Function<Rehearsal, Outcome> work) {
    try (Arena arena = Arena.ofShared()) {
      Rehearsal rehearsal = new Rehearsal(input, entry, arena);
      rehearsal.copyVariables();
      input.dispatch.buffers().forEach(buffer -> rehearsal.around(buffer.address()));
      return work.apply(rehearsal);
    } catch (OutOfMemoryError full) {
      return new Outcome(List.of(), "there is no memory for copies of the buffers");
    }
  }

  /**
   * What the variables stand for that a build's kernel reaches, or that point to something that it
   * reaches; each with its offset in the image.
   */
  public static <T> Map<T, Long> symbols(
      Executable.Entry entry, Function<String, Optional<T>> meaning) {
    IrModule ir = entry.build().ir();
    Set<String> reached = ir.reachedFrom(entry.metadata().symbol());
    Map<T, Long> found = new HashMap<>();
    for (Elf.Symbol symbol : entry.codeObject().elf().symbols()) {
      meaning
          .apply(symbol.name())
          .filter(_ -> !Collections.disjoint(reached, ir.reachedFrom(symbol.name())))
          .ifPresent(each -> found.put(each, symbol.address()));
    }
    return found;
  }

  /** The copy of the region around an address, which is made now if there is none yet. */
  synchronized Region around(long address) {
    long base = memory.addresses().around(address).base();
    if (input.addresses.around(address).base() == base && base != 0 && copied.add(base)) {
      // No launch has run in another build's image.
      boolean isFresh = base == entry.image() && base != input.entry.image();
      Optional<Region> source =
          isFresh ? Optional.of(input.addresses.around(base)) : input.around(base);
      try {
        source.ifPresent(region -> memory.addresses().put(region.copy(arena)));
        lacksInput |= source.isEmpty();
      } catch (IllegalStateException freed) {
        // Another thread has closed a buffer that the launch was not given.
      }
    }
    return memory.addresses().around(address);
  }

  /** The build's image. */
  public MemorySegment image() {
    return around(entry.image()).data();
  }

  DeviceMemory memory() {
    return memory;
  }

  /** The offsets in the build's image of the variables' pointers into it. */
  Set<Long> pointers() {
    return pointers;
  }

  private void copyVariables() {
    MemorySegment image = image();
    if (entry.image() != input.entry.image()) {
      pointers =
          new VariableCopy(input.entry, entry).copy(around(input.entry.image()).data(), image);
      Optional<MemorySegment> _ = prepareHeap(DeviceHeap.REHEARSED);
    }
  }

  /** Tells the build's heap, if it has one, how it is used, and returns its units. */
  Optional<MemorySegment> prepareHeap(int mode) {
    Optional<MemorySegment> heap =
        entry.codeObject().elf().symbols().stream()
            .filter(symbol -> DeviceHeap.isVariable(symbol.name()))
            .findFirst()
            .map(symbol -> image().asSlice(symbol.address(), symbol.size()));
    heap.ifPresent(variable -> variable.set(ValueLayout.JAVA_INT_UNALIGNED, 0, mode));
    return heap.map(
        all -> all.asSlice(all.byteSize() - (long) DeviceHeap.UNITS * DeviceHeap.UNIT_BYTES));
  }

  /** Runs it, and returns why it stopped early, or "". */
  public String run(Function<Grid, Watch> watch) {
    return run(watch, List.of());
  }

  /** The same, with the first say on accesses outside all memory. */
  String run(Function<Grid, Watch> watch, List<StrayAccesses> strays) {
    try (Grid grid = new Grid(input.dispatch.with(entry, arguments()), memory)) {
      grid.discardOutput();
      grid.catchStrays(
          stray -> {
            Fault.BadAccess access = stray.access();
            Region region = null;
            for (int i = 0; region == null; i++) {
              region = i < strays.size() ? strays.get(i).resolve(stray) : around(access.address());
            }
            return region.holds(access.address(), access.bytes()) ? region : null;
          });
      GridRunner.run(grid, new BufferNames(), watch.apply(grid));
      return "";
    } catch (KernelInterruptedException interrupt) {
      throw interrupt;
    } catch (KernelFaultException fault) {
      return lacksInput
          ? "the kernel follows pointers into buffers that were too large to save"
          : "the run that looks for them stopped at a fault";
    }
  }

  /**
   * The offsets of LDS parameters move with the static LDS, which the two builds may lay out
   * otherwise.
   */
  private List<byte[]> arguments() {
    List<byte[]> arguments = new ArrayList<>(input.dispatch.arguments());
    int moved = entry.ldsBytes() - input.entry.ldsBytes();
    input
        .ldsParameters()
        .forEach(
            i ->
                arguments.set(
                    i,
                    ByteBuffer.allocate(arguments.get(i).length)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt((int) input.argument(i) + moved)
                        .array()));
    return arguments;
  }
}
