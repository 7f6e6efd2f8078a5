package org.wavebook.emulator.check;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The bits of a block's LDS, or of a wave's scratch memory, that depend on garbage. Like {@link
 * UndefinedBits} it keeps how each word would differ if the garbage had been other.
 */
final class UndefinedMemory {
  /** How many lanes have their own copy. The copies of one word lie side by side. */
  private final int lanes;

  /** The difference of a word that nothing has written. */
  private final int unwritten;

  private int[] differences = new int[0];

  /** Null for a word that holds only its own garbage. */
  private @Nullable GarbageOrigin[] origins = new GarbageOrigin[0];

  /** The words up to this one have been touched since the last reset. */
  private int used;

  /** The words up to this one are known to be defined. */
  private int defined;

  private boolean hasOrigins;

  UndefinedMemory(int lanes, boolean startsUndefined) {
    this.lanes = lanes;
    unwritten = startsUndefined ? UndefinedBits.GARBAGE : 0;
  }

  void reset() {
    Arrays.fill(differences, 0, used, unwritten);
    if (hasOrigins) {
      Arrays.fill(origins, 0, used, null);
    }
    used = 0;
    defined = 0;
    hasOrigins = false;
  }

  /** Whether it is known, at no cost, that so many bytes from the start are defined. */
  boolean isDefinedUpTo(int bytes) {
    return 4 * defined >= bytes;
  }

  /** Finds how far from its start a memory with one copy is defined. */
  void survey() {
    while (defined < used && differences[defined] == 0) {
      defined++;
    }
  }

  /** Whether all words that hold some of these bytes of a memory with one copy are defined. */
  boolean isDefined(int from, int past) {
    int last = index(past - 1, 0);
    int any = 0;
    for (int word = Math.max(from / 4, defined); word <= last; word++) {
      any |= differences[word];
    }
    return any == 0;
  }

  /** These bytes of a memory with one copy have been written with defined values. */
  void define(int from, int past) {
    int head = Math.min(-from & 3, past - from);
    int tail = (past - from - head) & 3;
    int end = index(past - 1, 0) + 1;
    Arrays.fill(differences, (from + head) / 4, Math.min((past - tail) / 4, end), 0);
    write(from, 0, head, 0, null);
    write(past - tail, 0, tail, 0, null);
  }

  /** The difference of up to four bytes. */
  int read(int offset, int lane, int bytes) {
    int first = Math.min(bytes, 4 - (offset & 3));
    int word = index(offset, lane);
    int low = (differences[word] >>> (8 * (offset & 3))) & bits(first);
    return first == bytes ? low : low | read(offset + first, lane, bytes - first) << (8 * first);
  }

  /** Where the garbage in a word came from; null if nothing has stored any there. */
  @Nullable GarbageOrigin origin(int offset, int lane) {
    int word = index(offset, lane);
    return origins[word];
  }

  /** Sets the difference of up to four bytes. */
  void write(int offset, int lane, int bytes, int difference, @Nullable GarbageOrigin origin) {
    if (bytes == 0) {
      return;
    }
    int first = Math.min(bytes, 4 - (offset & 3));
    int word = index(offset, lane);
    int shift = 8 * (offset & 3);
    int bits = bits(first) << shift;
    differences[word] = (differences[word] & ~bits) | (difference << shift & bits);
    if (difference != 0) {
      origins[word] = origin;
      hasOrigins = true;
      defined = Math.min(defined, word);
    }
    write(offset + first, lane, bytes - first, difference >>> (8 * first), origin);
  }

  private static int bits(int bytes) {
    return -1 >>> (32 - 8 * bytes);
  }

  /** The place of a word, which may replace the arrays with longer ones. */
  private int index(int offset, int lane) {
    int word = offset / 4 * lanes + lane;
    if (word >= used) {
      used = word + 1;
      int had = differences.length;
      if (used > had) {
        differences = Arrays.copyOf(differences, 2 * used);
        origins = Arrays.copyOf(origins, 2 * used);
        Arrays.fill(differences, had, differences.length, unwritten);
      }
    }
    return word;
  }
}
