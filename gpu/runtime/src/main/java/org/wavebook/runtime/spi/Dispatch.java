package org.wavebook.runtime.spi;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A launch with all that it needs. The grid counts blocks.
 *
 * @param arguments the bytes of each parameter, as the kernel reads them
 * @param buffers those that the arguments point to
 * @param ldsSetting how the code that launches asks for dynamic LDS, for a message; or ""
 */
public record Dispatch(
    String kernelName,
    Backend.Function function,
    Dim grid,
    Dim block,
    int dynamicLdsBytes,
    List<byte[]> arguments,
    List<Pointer> buffers,
    String ldsSetting) {
  /** The stack of each work-item where the compiler cannot bound it, on every kind of device. */
  public static final int DYNAMIC_STACK_BYTES = 16 << 10;

  /** One whose caller is not known. */
  public Dispatch(
      String kernelName,
      Backend.Function function,
      Dim grid,
      Dim block,
      int dynamicLdsBytes,
      List<byte[]> arguments,
      List<Pointer> buffers) {
    this(kernelName, function, grid, block, dynamicLdsBytes, arguments, buffers, "");
  }

  /** The same launch of other code, with other bytes for the arguments. */
  public Dispatch with(Backend.Function code, List<byte[]> bytes) {
    return new Dispatch(kernelName, code, grid, block, dynamicLdsBytes, bytes, buffers, ldsSetting);
  }

  /**
   * The value of a hidden argument that follows from the shape, by its kind in the metadata. It is
   * 0 for any other, which suits the remainders and offsets of a grid of whole blocks.
   */
  public long hidden(String kind) {
    return switch (kind) {
      case "hidden_block_count_x" -> grid.x();
      case "hidden_block_count_y" -> grid.y();
      case "hidden_block_count_z" -> grid.z();
      case "hidden_group_size_x" -> block.x();
      case "hidden_group_size_y" -> block.y();
      case "hidden_group_size_z" -> block.z();
      case "hidden_grid_dims" -> grid.dimensionsWith(block);
      case "hidden_dynamic_lds_size" -> dynamicLdsBytes;
      default -> 0;
    };
  }

  /**
   * Whether two of the buffers may be slices of one: in the emulator, no two allocations lie within
   * 1 GiB.
   */
  public boolean sharesBuffers() {
    long[] starts =
        buffers.stream()
            .mapToLong(Pointer::address)
            .filter(address -> address != 0)
            .sorted()
            .distinct()
            .toArray();
    return IntStream.range(1, starts.length).anyMatch(i -> starts[i] - starts[i - 1] < 1L << 30);
  }

  /** A buffer, with what a message needs to name one of its elements. */
  public record Pointer(String parameter, long address, int elementBytes, long length) {}
}
