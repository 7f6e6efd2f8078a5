package org.wavebook.compiler.api;

import java.util.Optional;

/**
 * A variable in LDS whose type has padding. In a build with {@link Flags#MARK_UNWRITTEN}, a
 * function that uses it first loads from a device variable, whose symbol is this record, and then
 * from the variable's first byte. The device variable has one element, in which padding is not 0.
 *
 * @param bytes the variable's size; 0 if it is all of dynamic LDS
 */
public record PaddedLds(int number, int bytes) {
  private static final String PREFIX = "wavebook.padded.";

  /** The symbol of the device variable. */
  public String symbol() {
    return PREFIX + number + "." + bytes;
  }

  /** The variable that a symbol stands for, if any. */
  public static Optional<PaddedLds> of(String symbol) {
    if (!symbol.startsWith(PREFIX)) {
      return Optional.empty();
    }
    String[] parts = symbol.substring(PREFIX.length()).split("\\.", 2);
    return Optional.of(new PaddedLds(Integer.parseInt(parts[0]), Integer.parseInt(parts[1])));
  }
}
