package org.wavebook.compiler.api;

/**
 * In a build with {@link Flags#MARK_UNWRITTEN}, the stores of one copy in the source lie between
 * two loads from a device variable. A copy may carry unwritten bytes, as the padding of a struct
 * is.
 */
public final class CopyMarker {
  public static final String SYMBOL = "wavebook.copy";

  /** The offsets of the two loads, of a word each. */
  public static final int BEGIN = 0;

  public static final int END = 4;

  /** Where its type is known, the copy also stores each member on its own at this offset. */
  public static final int MEMBER = 16;

  public static final int BYTES = 32;

  private CopyMarker() {}
}
