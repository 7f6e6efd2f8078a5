package org.wavebook.runtime.internal.memory;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Who may have written the bytes of an allocation: the host, or launches of which kernels. */
final class Provenance {
  /** The index of an argument of a kernel, or {@link #STORED_POINTER}. */
  record Writer(String kernel, int argument) {}

  static final int STORED_POINTER = -1;

  /** The bytes that a launch, and not the host, was the last to be given to write. */
  private final ByteRanges output = new ByteRanges();

  /** The bytes to which the host gave data. Without launches, the others would be zeros. */
  private final ByteRanges given = new ByteRanges();

  private final Set<Writer> writers = ConcurrentHashMap.newKeySet();

  /** The kernels that may have written it through a stored pointer. */
  private volatile Supplier<Set<String>> indirect = Set::of;

  /** What the host gave is no input to a launch that only writes, and so none after it. */
  void launched(String kernel, LaunchMemory.Use use, boolean writeOnly) {
    if (writeOnly) {
      given.remove(use.offset(), use.offset() + use.bytes());
    }
    output.add(use.offset(), use.offset() + use.bytes());
    writers.add(new Writer(kernel, use.argument()));
  }

  void writtenByHost(long start, long end, boolean zeros) {
    output.remove(start, end);
    if (zeros) {
      given.remove(start, end);
    } else {
      given.add(start, end);
    }
  }

  void escaped(Supplier<Set<String>> writingKernels) {
    indirect = writingKernels;
  }

  /** Where launches may have left output, through arguments or stored pointers. */
  List<ByteRanges.Span> outputWithin(long start, long end) {
    if (indirect.get().isEmpty()) {
      return output.within(start, end);
    }
    ByteRanges all = new ByteRanges();
    all.add(start, end);
    given.within(start, end).forEach(span -> all.remove(span.start(), span.end()));
    output.within(start, end).forEach(span -> all.add(span.start(), span.end()));
    return all.all();
  }

  boolean wasGiven(ByteRanges.Span span) {
    return !given.within(span.start(), span.end()).isEmpty();
  }

  Set<Writer> writers() {
    Set<Writer> all = new HashSet<>(writers);
    indirect.get().forEach(kernel -> all.add(new Writer(kernel, STORED_POINTER)));
    return all;
  }

  Provenance copy() {
    Provenance copy = new Provenance();
    copy.set(this);
    copy.indirect = indirect;
    return copy;
  }

  /** Takes over another's, with its contents. An address that has escaped stays so. */
  void set(Provenance other) {
    output.set(other.output.all());
    given.set(other.given.all());
    writers.retainAll(other.writers);
    writers.addAll(other.writers);
  }
}
