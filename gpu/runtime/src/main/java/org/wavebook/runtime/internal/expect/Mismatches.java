package org.wavebook.runtime.internal.expect;

import java.util.StringJoiner;
import org.wavebook.WavebookException;
import org.wavebook.base.text.Figures;
import org.wavebook.isa.number.NumberFormat;
import org.wavebook.runtime.internal.arrays.Dimensions;
import org.wavebook.runtime.internal.arrays.Elements;

/** The elements of an output that are further from a reference than a tolerance allows. */
public final class Mismatches {
  private final Elements actual;
  private final Elements expected;
  private final Tolerance tolerance;

  /** It takes a pass over the reference, so it is found only once an element needs it. */
  private double absolute = Double.NaN;

  private long count;
  private long first = -1;
  private long worst = -1;

  /** The smallest box that holds them all, by its first and last index along each axis. */
  private final long[] low;

  private final long[] high;

  private Mismatches(Elements actual, Elements expected, Tolerance tolerance) {
    this.actual = actual;
    this.expected = expected;
    this.tolerance = tolerance;
    low = dimensions().sizes();
    high = new long[low.length];
  }

  public static Mismatches of(Elements actual, Elements expected, Tolerance tolerance) {
    if (actual.length() != expected.length()) {
      throw new WavebookException(
          "The buffer has %s elements, and the reference %s."
              .formatted(actual.length(), expected.length()));
    }
    Dimensions own = actual.dimensions().squeezed();
    Dimensions other = expected.dimensions().squeezed();
    if (own.rank() > 1 && other.rank() > 1 && !own.equals(other)) {
      throw new WavebookException(
          "The buffer has the shape %s, and the reference %s. If their elements are in the same order, reshape one."
              .formatted(actual.dimensions(), expected.dimensions()));
    }
    Mismatches mismatches = new Mismatches(actual, expected, tolerance);
    mismatches.find();
    return mismatches;
  }

  private void find() {
    if (actual.format() == expected.format() && actual.data().mismatch(expected.data()) < 0) {
      return;
    }
    double largest = -1;
    for (long i = 0, length = actual.length(); i < length; i++) {
      if (isWrong(i)) {
        first = count++ == 0 ? i : first;
        widenBox(i);
        double excess = Math.abs(actual.value(i) - expected.value(i)) / allowed(expected.value(i));
        excess = Double.isNaN(excess) ? Double.POSITIVE_INFINITY : excess;
        if (excess > largest) {
          largest = excess;
          worst = i;
        }
      }
    }
  }

  private void widenBox(long position) {
    long[] index = dimensions().indexOf(position);
    for (int axis = 0; axis < index.length; axis++) {
      low[axis] = Math.min(low[axis], index[axis]);
      high[axis] = Math.max(high[axis], index[axis]);
    }
  }

  /** The output's shape or, if that is flat, the reference's. */
  public Dimensions dimensions() {
    return actual.dimensions().rank() > 1 ? actual.dimensions() : expected.dimensions();
  }

  /** Whether this element is one of them. */
  public boolean isWrong(long index) {
    return differs(index, index);
  }

  /** Holds an element to any of the reference's. A NaN or an infinity agrees only with itself. */
  boolean differs(long index, long inReference) {
    NumberFormat format = actual.format();
    if (!format.isFloat() && !expected.format().isFloat()) {
      // Java has no unsigned types, so at one width only the bits count.
      int spare = format.bits() == expected.format().bits() ? Long.SIZE - format.bits() : 0;
      boolean differs = (actual.code(index) ^ expected.code(inReference)) << spare != 0;
      if (!differs || tolerance.relative() + tolerance.absolute() == 0) {
        return differs;
      }
    }
    double got = actual.value(index);
    double wanted = expected.value(inReference);
    if (!Double.isFinite(wanted)) {
      return Double.compare(got, wanted) != 0;
    } else if (Math.abs(got - wanted) <= tolerance.relative() * Math.abs(wanted)) {
      return false;
    }
    double slack = allowed(wanted);
    return !(got >= rounded(wanted - slack) && got <= rounded(wanted + slack));
  }

  private double allowed(double wanted) {
    if (Double.isNaN(absolute)) {
      absolute = tolerance.absoluteFor(expected);
    }
    return absolute + tolerance.relative() * Math.abs(wanted);
  }

  private double rounded(double value) {
    NumberFormat format = actual.format();
    double rounded = format.isFloat() ? format.decode(format.encode(value)) : value;
    // A format without infinities overflows to NaN.
    return Double.isNaN(rounded) ? value : rounded;
  }

  public long count() {
    return count;
  }

  /** The index of the element that exceeds its tolerance by the largest factor, or -1. */
  public long worst() {
    return worst;
  }

  /** Such as "element 1 is 0, not 1; 255 of 256 differ." */
  @Override
  public String toString() {
    if (count == 0) {
      return "all " + Figures.count(actual.length()) + " elements agree.";
    }
    return "%s; %s of %s differ.%s%s"
        .formatted(
            describe(first),
            Figures.count(count),
            Figures.count(actual.length()),
            worst == first ? "" : " At worst, " + describe(worst) + ".",
            box());
  }

  /** Such as " All lie in rows 16 to 31, column 0." */
  private String box() {
    int rank = low.length;
    if (rank < 2 || count == 1 || count == actual.length()) {
      return "";
    }
    StringJoiner ranges = new StringJoiner(", ", " All lie in ", ".");
    for (int axis = 0; axis < rank; axis++) {
      String noun = axis == rank - 1 ? "column" : axis == rank - 2 ? "row" : "plane";
      ranges.add(
          (low[axis] == high[axis] ? noun + " " : noun + "s " + low[axis] + " to ")
              + high[axis]
              + (axis < rank - 2 && rank > 3 ? " of axis " + axis : ""));
    }
    return ranges.toString();
  }

  private String describe(long index) {
    return "%s is %s, not %s"
        .formatted(dimensions().describe(index), actual.text(index), expected.text(index));
  }
}
