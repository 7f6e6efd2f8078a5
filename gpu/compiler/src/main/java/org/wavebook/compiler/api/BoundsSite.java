package org.wavebook.compiler.api;

import java.util.Optional;

/**
 * An access whose bounds are tested in a build with {@link Flags#RECORD_BOUNDS}. Each has a device
 * variable, whose symbol is this record, and in which the first violation is left.
 */
public record BoundsSite(int number, int line, boolean writes, BoundedArray array) {
  /**
   * The fields of the variable, as byte offsets. The launch sets SIZE, to -1 if it does not know
   * it.
   */
  public static final int SIZE = 0;

  public static final int OFFSET = 8;
  public static final int VIOLATED = 16;

  /** Three 32-bit ids each. */
  public static final int WORK_ITEM = 20;

  public static final int BLOCK = 32;

  private static final String PREFIX = "wavebook.bounds.";

  /** The symbol of its variable. */
  public String symbol() {
    return PREFIX + number + "." + line + "." + writes + "." + array.encode();
  }

  /** The site that a symbol stands for, if any. */
  public static Optional<BoundsSite> of(String symbol) {
    if (!symbol.startsWith(PREFIX)) {
      return Optional.empty();
    }
    String[] parts = symbol.substring(PREFIX.length()).split("\\.", 4);
    return Optional.of(
        new BoundsSite(
            Integer.parseInt(parts[0]),
            Integer.parseInt(parts[1]),
            Boolean.parseBoolean(parts[2]),
            BoundedArray.decode(parts[3])));
  }
}
