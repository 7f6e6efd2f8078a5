package org.wavebook.emulator.dispatch;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Iterator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.observe.Places;
import org.wavebook.isa.abi.KernelDescriptor;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.abi.Printf;
import org.wavebook.runtime.KernelFaultException;
import org.wavebook.runtime.spi.Dim;
import org.wavebook.runtime.spi.Dispatch;

/** A launch as a GPU's runtime sets it up: the argument segment, the packet and the user SGPRs. */
public final class Grid implements AutoCloseable {

  /** Also how far the compiler may widen a load past the last argument. */
  private static final int PACKET_BYTES = 64;

  /** Where the pointers to services that the emulator lacks point, so that a fault names them. */
  static final long HOST_SERVICES = 1L << 62;

  static final String HOSTCALL = "hidden_hostcall_buffer";

  /** Waves that may be within a hostcall at once, for each processor of this machine. */
  private static final int HOSTCALL_WAVES = 128;

  // The bits that make a buffer descriptor one of scratch memory.
  private static final long SWIZZLED = 1L << 63;
  private static final int ADDS_LANE = 1 << 23;

  final Dispatch dispatch;
  public final Executable.Entry entry;
  final AddressSpace addresses;
  final int[] userSgprs;

  /** The dispatch packet, then the arguments. */
  private final DeviceMemory.Block constants;

  private final Optional<PrintfBuffer> printf;

  /** Null unless the kernel calls {@code grid.sync()}. */
  final @Nullable GridBarrier barrier;

  private final DeviceMemory.@Nullable Block gridInfo;

  /** Null unless the kernel calls the host, as hipcc's printf does. */
  final @Nullable HostcallBuffer hostcalls;

  /** Whether nothing that the kernel makes is kept. */
  boolean isRehearsal;

  @Nullable StrayAccesses strays;
  private volatile @Nullable KernelFaultException ldsOverrun;

  public Grid(Dispatch dispatch, DeviceMemory memory) {
    this.dispatch = dispatch;
    entry = (Executable.Entry) dispatch.function();
    addresses = memory.addresses();
    constants = memory.allocate(2L * PACKET_BYTES + entry.metadata().kernargBytes());
    gridInfo = entry.syncsGrid() ? memory.allocate(GridBarrier.INFO_BYTES) : null;
    barrier =
        gridInfo == null
            ? null
            : GridBarrier.of(dispatch, addresses.around(entry.image()).data(), gridInfo.data());
    boolean prints =
        entry.metadata().arguments().stream()
            .anyMatch(slot -> slot.kind().equals("hidden_printf_buffer"));
    printf =
        prints && Printf.canDecode(entry.printfFormats())
            ? Optional.of(new PrintfBuffer(memory, entry.printfFormats()))
            : Optional.empty();
    long waves =
        dispatch.grid().count() * Math.ceilDiv(dispatch.block().count(), entry.needs().lanes());
    hostcalls =
        entry.callsHost()
            ? new HostcallBuffer(
                memory,
                (int)
                    (barrier == null
                        ? Math.min(
                            waves,
                            (long) HOSTCALL_WAVES * Runtime.getRuntime().availableProcessors())
                        : waves))
            : null;
    writePacket();
    Iterator<byte[]> given = dispatch.arguments().iterator();
    for (KernelMetadata.Argument slot : entry.metadata().arguments()) {
      if (slot.isHidden()) {
        put(PACKET_BYTES + slot.offset(), slot.size(), hidden(slot.kind()));
      } else {
        byte[] bytes = given.next();
        constants.write(
            PACKET_BYTES + (long) slot.offset(),
            MemorySegment.ofArray(bytes).asSlice(0, Math.min(bytes.length, slot.size())));
      }
    }
    userSgprs = userSgprs();
  }

  int ldsBytes() {
    return entry.ldsBytes() + dispatch.dynamicLdsBytes();
  }

  int scratchBytes() {
    return entry.metadata().scratchBytes()
        + (entry.metadata().dynamicStack() ? Dispatch.DYNAMIC_STACK_BYTES : 0);
  }

  /** The position in the grid of the block with this number. */
  Dim blockAt(long number) {
    return Places.pointAt(number, dispatch.grid());
  }

  /** Lets the kernel go on past an access outside its LDS. */
  public void tolerateLdsOverruns(BufferNames names) {
    strays =
        stray -> {
          Fault.BadAccess access = stray.access();
          if (!AddressSpace.near(access.address(), AddressSpace.LDS)) {
            return null;
          } else if (ldsOverrun == null) {
            ldsOverrun =
                new FaultReport(this, names, stray.wave(), access)
                    .survived(stray.block(), stray.item());
          }
          return stray.wave().lds.outside(access.address(), access.bytes());
        };
  }

  /** The account of the first such access. */
  public Optional<KernelFaultException> ldsOverrun() {
    return Optional.ofNullable(ldsOverrun);
  }

  /** Has the accesses outside all memory go there before they are faults. */
  public void catchStrays(StrayAccesses catcher) {
    strays = catcher;
  }

  /** Drops what the kernel prints, for a run that only rehearses. */
  public void discardOutput() {
    isRehearsal = true;
    printf.ifPresent(PrintfBuffer::discard);
  }

  /** The fields of an hsa_kernel_dispatch_packet_t that a kernel reads. */
  private void writePacket() {
    put(2, 2, dispatch.hidden("hidden_grid_dims"));
    for (int axis = 0; axis < 3; axis++) {
      put(4 + 2 * axis, 2, dispatch.block().along(axis));
      put(12 + 4 * axis, 4, dispatch.block().along(axis) * dispatch.grid().along(axis));
    }
    put(24, 4, scratchBytes());
    put(28, 4, ldsBytes());
    put(40, 8, constants.address() + PACKET_BYTES);
  }

  private long hidden(String kind) {
    return switch (kind) {
      case "hidden_printf_buffer" -> printf.map(PrintfBuffer::address).orElse(HOST_SERVICES);
      case HOSTCALL -> hostcalls == null ? HOST_SERVICES : hostcalls.address();
      case "hidden_heap_v1" -> HOST_SERVICES;
      case KernelMetadata.GRID_SYNC -> gridInfo == null ? 0 : gridInfo.address();
      default -> dispatch.hidden(kind);
    };
  }

  private int[] userSgprs() {
    KernelDescriptor descriptor = entry.descriptor();
    int[] values = new int[descriptor.userSgprCount()];
    int next = 0;
    for (KernelDescriptor.UserSgpr sgpr : KernelDescriptor.UserSgpr.values()) {
      if (descriptor.wants(sgpr)) {
        long value =
            switch (sgpr) {
              case DISPATCH_POINTER -> constants.address();
              case KERNARG_POINTER -> constants.address() + PACKET_BYTES;
              case PRIVATE_SEGMENT_SIZE -> scratchBytes();
              case PRIVATE_SEGMENT_BUFFER -> AddressSpace.SCRATCH | SWIZZLED;
              case QUEUE_POINTER, DISPATCH_ID, FLAT_SCRATCH_INIT -> 0;
            };
        int[] words = {(int) value, (int) (value >>> 32), -1, ADDS_LANE};
        System.arraycopy(words, 0, values, next, sgpr.registers());
        next += sgpr.registers();
      }
    }

    for (int i = 0; i < descriptor.preloadedWords(); i++) {
      long at = PACKET_BYTES + 4L * (descriptor.firstPreloadedWord() + i);
      values[next++] = constants.data().get(ValueLayout.JAVA_INT, at);
    }
    return values;
  }

  private void put(int offset, int size, long value) {
    MemorySegment data = constants.data();
    for (int i = 0; i < Math.min(size, Long.BYTES); i++) {
      data.set(ValueLayout.JAVA_BYTE, (long) offset + i, (byte) (value >>> (8 * i)));
    }
  }

  @Override
  public void close() {
    constants.free();
    if (gridInfo != null) {
      gridInfo.free();
    }
    if (hostcalls != null) {
      hostcalls.close(!isRehearsal);
    }
    printf.ifPresent(PrintfBuffer::close);
  }
}
