package org.wavebook.compiler.api;

import java.util.Optional;

/**
 * A local variable that a build with {@link Flags#MARK_UNWRITTEN} fills from a device variable,
 * whose symbol is this record. What is loaded from there stands for the bytes that nothing has
 * written, which the optimiser would otherwise replace with values of its own choice. A byte of it
 * that is not 0 stands for padding.
 *
 * @param hasMembers whether it, or each of its elements, is a struct or a vector
 * @param name "" if it has none
 */
public record UnsetVariable(int number, boolean isArray, boolean hasMembers, String name) {
  /** The name of the one that fills each block from the {@link DeviceHeap}. */
  public static final String HEAP = "(heap)";

  private static final String PREFIX = "wavebook.unset.";

  /** The symbol of the device variable. */
  public String symbol() {
    return PREFIX + number + "." + isArray + "." + hasMembers + "." + name;
  }

  /** The variable that a symbol stands for, if any. */
  public static Optional<UnsetVariable> of(String symbol) {
    if (!symbol.startsWith(PREFIX)) {
      return Optional.empty();
    }
    String[] parts = symbol.substring(PREFIX.length()).split("\\.", 4);
    return Optional.of(
        new UnsetVariable(
            Integer.parseInt(parts[0]),
            Boolean.parseBoolean(parts[1]),
            Boolean.parseBoolean(parts[2]),
            parts[3]));
  }
}
