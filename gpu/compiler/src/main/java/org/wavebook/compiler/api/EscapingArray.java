package org.wavebook.compiler.api;

import java.util.Optional;

/**
 * An array whose address goes where the compiler cannot follow it: into memory, an integer, a call
 * or assembly. A build with {@link Flags#RECORD_BOUNDS} reaches it only at an alias, an address far
 * from all others, so that each pointer into it shows where it came from.
 *
 * <p>The code asks the emulator for the distance to the alias, by a load from the address {@code
 * query + (flat address of the array << ADDRESS_SHIFT)}. It finds {@code query} in a device
 * variable, whose symbol is this record. If that is 0, the array has no alias.
 */
public record EscapingArray(int number, BoundedArray array) {
  /** The fields of the variable, as byte offsets. */
  public static final int QUERY = 0;

  /** Always 0. */
  public static final int NO_DISTANCE = 8;

  /** The address of a device variable to which other variables point from the start; else 0. */
  public static final int POINTED_TO = 16;

  public static final int ADDRESS_SHIFT = 3;

  private static final String PREFIX = "wavebook.escaping.";

  /** The symbol of its variable. */
  public String symbol() {
    return PREFIX + number + "." + array.encode();
  }

  /** The array that a symbol stands for, if any. */
  public static Optional<EscapingArray> of(String symbol) {
    if (!symbol.startsWith(PREFIX)) {
      return Optional.empty();
    }
    String[] parts = symbol.substring(PREFIX.length()).split("\\.", 2);
    return Optional.of(
        new EscapingArray(Integer.parseInt(parts[0]), BoundedArray.decode(parts[1])));
  }
}
