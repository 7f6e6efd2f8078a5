package org.wavebook.emulator.rehearsal;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.wavebook.compiler.api.BoundedArray;
import org.wavebook.emulator.observe.SourceTerms;
import org.wavebook.emulator.observe.WorkItem;
import org.wavebook.runtime.Finding;
import org.wavebook.runtime.spi.Dispatch;

/** An array of the source, with the size and the names that it has in one launch. */
record LaunchedArray(LaunchInput launch, BoundedArray array) {
  /** Its size in bytes, or -1 where it has none that the launch itself does not enforce. */
  long bytes() {
    Dispatch dispatch = launch.dispatch;
    return switch (array.kind()) {
      case DYNAMIC_LDS -> dispatch.dynamicLdsBytes();
      case LDS_PARAMETER ->
          launch
                  .ldsParameters()
                  .filter(i -> i > array.parameter())
                  .mapToLong(launch::argument)
                  .findFirst()
                  .orElse(launch.ldsBytes())
              - launch.argument(array.parameter());
      case BUFFER ->
          buffer().filter(_ -> dispatch.sharesBuffers()).map(LaunchedArray::bytesOf).orElse(-1L);
      default -> array.bytes();
    };
  }

  /** Whether any overrun of it is a fault of the launch. */
  boolean isAllOfLds() {
    return array.kind() == BoundedArray.Kind.STATIC_LDS && array.bytes() == launch.ldsBytes();
  }

  /** The longest buffer that starts where its parameter points. */
  private Optional<Dispatch.Pointer> buffer() {
    return launch.dispatch.buffers().stream()
        .filter(
            buffer ->
                array.kind() == BoundedArray.Kind.BUFFER
                    && array.parameter() < launch.dispatch.arguments().size()
                    && buffer.address() == launch.argument(array.parameter()))
        .max(Comparator.comparingLong(LaunchedArray::bytesOf));
  }

  private static long bytesOf(Dispatch.Pointer buffer) {
    return buffer.length() * buffer.elementBytes();
  }

  /** The finding for an access that starts so many bytes into it, and does not stay inside. */
  Finding violation(long start, boolean writes, int line, WorkItem item) {
    String name =
        buffer()
            .map(Dispatch.Pointer::parameter)
            .orElse(array.name().isEmpty() ? "an array" : array.name());
    if (array.kind() == BoundedArray.Kind.ROW) {
      long stride = Math.max(array.strides().getFirst(), 1);
      String place =
          "at element %s of a row of %s; a row has %s elements"
              .formatted(start / stride, name, bytes() / stride);
      return Violations.finding(line, writes, place, item, "");
    }
    return Violations.finding(
        line,
        writes,
        "at " + place(name, start < 0 ? start : Math.max(start, bytes())),
        item,
        new SourceTerms(launch.entry.build(), item)
            .inArray(launch.entry.metadata().symbol(), line, name, writes, start));
  }

  /** Such as "tile[8][0]; tile has 8 x 8 elements". */
  private String place(String name, long byteOffset) {
    List<Long> strides =
        buffer().map(b -> List.of((long) b.elementBytes())).orElse(array.strides());
    long offset = byteOffset;
    long size = bytes();
    StringBuilder element =
        new StringBuilder(strides.isEmpty() ? "byte " + offset + " of " + name : name);
    StringJoiner extent = new StringJoiner(" x ", "", " elements").setEmptyValue(size + " bytes");
    for (long stride : strides) {
      element.append('[').append(Math.floorDiv(offset, Math.max(stride, 1))).append(']');
      extent.add(String.valueOf(size / Math.max(stride, 1)));
      offset = Math.floorMod(offset, Math.max(stride, 1));
      size = stride;
    }
    return "%s; %s has %s".formatted(element, name, extent);
  }
}
