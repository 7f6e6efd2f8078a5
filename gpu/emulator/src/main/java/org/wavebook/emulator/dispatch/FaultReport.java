package org.wavebook.emulator.dispatch;

import java.util.Optional;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.Places;
import org.wavebook.emulator.observe.SourceTerms;
import org.wavebook.emulator.observe.WorkItem;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.spi.Dispatch;

/** Tells a fault in the terms of the user's kernel. */
record FaultReport(Grid grid, BufferNames names, Wave wave, Fault fault) {
  KernelFaultException at(long block, long item) {
    return tell("stopped on", block, item, "");
  }

  /** For an access outside LDS after which the kernel has gone on. */
  KernelFaultException survived(long block, long item) {
    return tell(
        "made",
        block,
        item,
        "\n  It went on, as a GPU does: past the allotted LDS, writes are dropped and reads give 0.");
  }

  private KernelFaultException tell(String verb, long block, long item, String sequel) {
    Instruction instruction = grid.entry.code().origin(wave.pc - 1);
    String place = fault instanceof Fault.BadAccess access ? " " + place(access.address()) : "";
    return new KernelFaultException(
        "%s %s %s%s.\n  %s\n  in %s%s%s"
            .formatted(
                grid.dispatch.kernelName(),
                verb,
                fault.getMessage(),
                place,
                Places.of(instruction),
                Places.workItem(grid.dispatch, item, block),
                inSourceTerms(instruction, new WorkItem(grid.dispatch, item, block)),
                sequel),
        instruction.line());
  }

  private String inSourceTerms(Instruction instruction, WorkItem item) {
    SourceTerms terms = new SourceTerms(grid.entry.build(), item);
    return fault instanceof Fault.BadAccess access
        ? terms.atFault(
            instruction,
            access.address(),
            access.bytes(),
            wave,
            fault.lane(),
            grid.entry.descriptor())
        : terms.at(instruction);
  }

  private String place(long address) {
    Region region = wave.around(address);
    long offset = address - region.base();
    if (AddressSpace.near(address, Grid.HOST_SERVICES)) {
      return "for a call to the host or to HIP's heap, which the emulator lacks";
    }
    Optional<Dispatch.Pointer> argument = Places.pointerAt(grid.dispatch, address);
    boolean freed = grid.addresses.wasFreed(address);
    if (argument.isPresent() && !freed) {
      return outside(argument.get(), address);
    }
    Optional<BufferNames.Passed> earlier = names.near(address);
    // Each launch frees a window of its own, so only a known buffer's tells where a pointer is
    // from.
    if (freed && earlier.isPresent()) {
      return "in a buffer that has been freed, at %s as %s named it"
          .formatted(Places.element(earlier.get().pointer(), address), earlier.get().kernel());
    } else if (earlier.isPresent()) {
      return outside(earlier.get().pointer(), address)
          + ", and was passed to "
          + earlier.get().kernel();
    }
    int wrapped = (int) offset; // LDS and scratch addresses have 32 bits.
    if (region.base() == AddressSpace.LDS) {
      return outside(wrapped, "LDS; the block has", region)
          + (lacksDynamicLds() ? ", and " + grid.dispatch.ldsSetting() + " gives it more" : "");
    } else if (region.base() == AddressSpace.SCRATCH) {
      return outside(
          wrapped,
          "scratch memory, where local arrays and the stack lie; the work-item has",
          region);
    } else if (region.base() != 0) {
      return outside(offset, "a block of device memory that has", region);
    }
    return Math.abs(address) < 1L << 36
        ? "through a null pointer, at byte " + address
        : "at 0x" + Long.toHexString(address) + ", where there is no buffer";
  }

  /** More LDS is no help to a kernel whose arrays all have fixed sizes. */
  private boolean lacksDynamicLds() {
    return grid.dispatch.dynamicLdsBytes() == 0
        && !grid.dispatch.ldsSetting().isEmpty()
        && (grid.entry.ldsBytes() == 0
            || grid.entry.build().ir().listing(grid.entry.metadata().symbol()).stream()
                .anyMatch(line -> line.text().contains("addrspace(3) global [0 x")));
  }

  private static String outside(Dispatch.Pointer pointer, long address) {
    return "out of bounds, at "
        + Places.element(pointer, address)
        + "; "
        + pointer.parameter()
        + " has "
        + pointer.length()
        + " elements";
  }

  private static String outside(long offset, String memory, Region region) {
    return "out of bounds, at byte " + offset + " of " + memory + " " + region.size() + " bytes";
  }
}
