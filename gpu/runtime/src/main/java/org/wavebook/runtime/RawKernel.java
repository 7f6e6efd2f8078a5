package org.wavebook.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.wavebook.base.Internal;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.DataType;
import org.wavebook.compiler.api.MemoryEffects;
import org.wavebook.compiler.api.Scalar;
import org.wavebook.compiler.api.Signature;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.runtime.internal.measure.MeasureOptions;
import org.wavebook.runtime.internal.memory.Allocation;
import org.wavebook.runtime.internal.memory.LaunchMemory;
import org.wavebook.runtime.internal.memory.ModuleData;
import org.wavebook.runtime.internal.sweep.Watchdog;
import org.wavebook.runtime.spi.Backend;
import org.wavebook.runtime.spi.Dim;
import org.wavebook.runtime.spi.Dispatch;

/** A kernel whose arguments come as bytes. Its launches are recorded as those from Java are. */
@Internal
public final class RawKernel {
  /**
   * Eight bytes of an argument that may hold an address.
   *
   * @param elementBytes the size of what it points to; 1 if that is not known
   * @param isPointer whether it is declared as a pointer
   * @param isFollowed whether it is a pointer parameter through which the kernel reads or writes
   */
  public record Slot(
      int argument,
      int offset,
      String name,
      int elementBytes,
      boolean readOnly,
      boolean isPointer,
      boolean isFollowed) {
    public long in(List<byte[]> arguments) {
      return bytesOf(arguments, argument).getLong(offset);
    }

    public void set(List<byte[]> arguments, long address) {
      bytesOf(arguments, argument).putLong(offset, address);
    }
  }

  /** A slot that points into an allocation. */
  public record Pointee(Slot slot, Allocation allocation) {}

  /** The grid in blocks, the block, and the dynamic LDS of a block. */
  public record Geometry(Dim grid, Dim block, int ldsBytes) {}

  private final Device device;
  private final Kernel kernel;
  private final Signature signature;
  private final Backend.Function function;
  private final ModuleData data;
  private final MemoryEffects.OfKernel effects;
  private final boolean syncsGrid;
  private final List<Integer> sizes;
  private final List<Slot> slots = new ArrayList<>();

  RawKernel(Device device, Kernel kernel) {
    this.device = device;
    this.kernel = kernel;
    Architecture architecture = device.info().architecture();
    signature = kernel.signatureFor(architecture);
    function = kernel.program().loadedOn(device.backend()).function(signature.symbol());
    data = kernel.program().dataOn(device.backend());
    effects = kernel.program().build(architecture).declarations().effects().of(signature.symbol());
    syncsGrid = kernel.program().build(architecture).syncsGrid(signature.symbol());
    sizes = signature.parameters().stream().map(each -> each.type().bytes()).toList();
    for (int i = 0; i < sizes.size(); i++) {
      findSlots(i, 0, Arguments.place(signature, i).name(), signature.parameters().get(i).type());
    }
  }

  private void findSlots(int argument, int offset, String name, DataType type) {
    switch (type) {
      case DataType.Pointer pointer -> {
        MemoryEffects.Access access = effects.parameter(argument);
        boolean isFollowed =
            signature.parameters().get(argument).type() instanceof DataType.Pointer
                && argument < effects.parameters().size()
                && (access.reads() || access.writes());
        int elementBytes = Math.max(pointer.pointee().bytes(), 1);
        slots.add(
            new Slot(argument, offset, name, elementBytes, pointer.readOnly(), true, isFollowed));
      }
      case DataType.Struct struct ->
          struct
              .members()
              .forEach(
                  m -> findSlots(argument, offset + m.offset(), name + "." + m.name(), m.type()));
      case DataType.Array array -> {
        for (int i = 0; i < array.length(); i++) {
          int at = offset + i * array.element().bytes();
          findSlots(argument, at, name + "[" + i + "]", array.element());
        }
      }
      case DataType.Primitive number when number.scalar().isFloat() -> {}
      default -> {
        for (int at = 0; at + Long.BYTES <= type.bytes(); at += Long.BYTES) {
          slots.add(new Slot(argument, offset + at, name, 1, false, false, false));
        }
      }
    }
  }

  public String name() {
    return signature.name();
  }

  public List<Integer> argumentSizes() {
    return sizes;
  }

  public List<Slot> slots() {
    return slots;
  }

  /** Whether it may follow a pointer that is stored in memory. */
  public boolean isIndirect() {
    return effects.indirect();
  }

  public Backend.Function function() {
    return function;
  }

  /** Its code object's account of it; none on an NVIDIA GPU. */
  public Optional<KernelMetadata> metadata() {
    return kernel.program().build(device.info().architecture()) instanceof Build.Amd amd
        ? Optional.of(amd.code().metadata(signature.symbol()))
        : Optional.empty();
  }

  /** Whether it calls {@code grid.sync()}. */
  public boolean syncsGrid() {
    return syncsGrid;
  }

  /** How many such blocks a compute unit holds; on an NVIDIA GPU, at least so many. */
  public int residentBlocks(int block, int dynamicLdsBytes) {
    return Residency.blocks(kernel, function, device.info(), block, dynamicLdsBytes);
  }

  /** How many the whole GPU holds, which bounds a cooperative launch. */
  public long residentGrid(int block, int dynamicLdsBytes) {
    return Residency.grid(kernel, function, device, block, dynamicLdsBytes);
  }

  /** Throws a {@link org.wavebook.WavebookException} that says why, if it cannot be launched so. */
  public void requireFit(Geometry geometry) {
    config(geometry).check(name(), function, device.info());
  }

  private static LaunchConfig config(Geometry geometry) {
    return LaunchConfig.grid(geometry.grid().x(), geometry.grid().y(), geometry.grid().z())
        .withBlock(geometry.block())
        .withDynamicLds(geometry.ldsBytes());
  }

  /**
   * Launches it with a geometry that fits.
   *
   * @param survived is told of an overrun of LDS or a missing wait, past which the emulator goes on
   */
  public void launch(
      Geometry geometry,
      @Nullable DeviceStream stream,
      List<byte[]> arguments,
      List<Pointee> pointees,
      Consumer<Finding> survived) {
    Watchdog.requireWanted();
    List<LaunchMemory.Use> uses = new ArrayList<>();
    List<Dispatch.Pointer> pointers = new ArrayList<>();
    for (Pointee pointee : pointees) {
      // C++ bounds a pointer by its allocation, wherever in it the pointer stands.
      Slot slot = pointee.slot();
      Allocation whole = pointee.allocation();
      long offset = slot.in(arguments) - whole.address();
      uses.add(use(slot, whole, 0));
      if (offset != 0) {
        uses.add(use(slot, whole, offset));
      }
      int size = offset % slot.elementBytes() == 0 ? slot.elementBytes() : 1;
      String name = offset == 0 ? slot.name() : "(" + slot.name() + " - " + offset / size + ")";
      pointers.add(new Dispatch.Pointer(name, whole.address(), size, whole.bytes() / size));
    }
    PreparedLaunch launch =
        new PreparedLaunch(
            kernel,
            new LaunchConfig(geometry.grid(), false, geometry.block(), geometry.ldsBytes(), stream),
            device,
            new Values(arguments, pointees),
            new LaunchMemory(name(), device.backend(), uses, data, effects.indirect()),
            new Dispatch(
                name(),
                function,
                geometry.grid(),
                geometry.block(),
                geometry.ldsBytes(),
                arguments,
                pointers,
                "the launch's sharedMemBytes, third in <<<...>>>,"));
    try {
      if (!Recording.catches(launch, MeasureOptions.DEFAULT)) {
        Instruments.launchLeniently(launch, survived);
      }
    } catch (KernelInterruptedException interrupt) {
      throw interrupt;
    } catch (KernelFaultException fault) {
      throw new KernelFaultException(
          launch.withOrigins(String.valueOf(fault.getMessage())), fault.line());
    }
  }

  private LaunchMemory.Use use(Slot slot, Allocation allocation, long offset) {
    return new LaunchMemory.Use(
        slot.argument(),
        allocation,
        offset,
        allocation.bytes() - offset,
        slot.elementBytes(),
        slot.readOnly(),
        effects.parameter(slot.argument()));
  }

  private static ByteBuffer bytesOf(List<byte[]> arguments, int index) {
    return ByteBuffer.wrap(arguments.get(index)).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** What tells one workload from another: each integer, and the sizes of the allocations. */
  private final class Values extends AbstractList<@Nullable Object> {
    private final List<byte[]> arguments;
    private final List<Pointee> pointees;

    Values(List<byte[]> arguments, List<Pointee> pointees) {
      this.arguments = arguments;
      this.pointees = pointees;
    }

    @Override
    public int size() {
      return arguments.size();
    }

    @Override
    public Object get(int index) {
      if (signature.parameters().get(index).type() instanceof DataType.Primitive(_, Scalar scalar)
          && !scalar.isFloat()
          && scalar.bytes() >= Integer.BYTES) {
        ByteBuffer bytes = bytesOf(arguments, index);
        return scalar.bytes() == Integer.BYTES ? bytes.getInt(0) : bytes.getLong(0);
      }
      return pointees.stream()
          .filter(pointee -> pointee.slot().argument() == index)
          .map(pointee -> pointee.allocation().bytes() + " bytes")
          .toList();
    }
  }
}
