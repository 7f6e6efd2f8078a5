package org.wavebook.compiler.api;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An array whose bounds a build with {@link Flags#RECORD_BOUNDS} tests.
 *
 * @param bytes its size, where that is fixed; else 0
 * @param parameter the position of the kernel's parameter that points to it, or -1
 * @param strides the bytes from one index to the next, for each dimension; empty for a pointer
 * @param name "" if it has none
 */
public record BoundedArray(Kind kind, long bytes, int parameter, List<Long> strides, String name) {
  /** What it is. The launch decides the size of the last three. */
  public enum Kind {
    LOCAL,
    DEVICE_VARIABLE,
    STATIC_LDS,
    /** A member of a struct. */
    MEMBER,
    /** A row of an array of arrays, whose name it has. */
    ROW,
    DYNAMIC_LDS,
    LDS_PARAMETER,
    BUFFER
  }

  /** As the end of a symbol. */
  String encode() {
    return String.join(
        ".",
        kind.name(),
        "" + bytes,
        "" + (parameter + 1),
        strides.stream().map(String::valueOf).collect(Collectors.joining("x")),
        name);
  }

  static BoundedArray decode(String text) {
    String[] parts = text.split("\\.", 5);
    return new BoundedArray(
        Kind.valueOf(parts[0]),
        Long.parseLong(parts[1]),
        Integer.parseInt(parts[2]) - 1,
        Stream.of(parts[3].split("x", -1)).filter(s -> !s.isEmpty()).map(Long::valueOf).toList(),
        parts[4]);
  }
}
