package org.wavebook.runtime.internal.expect;

import java.util.Locale;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.wavebook.runtime.internal.arrays.Elements;

/** Says which element of an exercise's result is wrong, and what pattern the wrong ones make. */
public final class StudentHint {
  private static final Tolerance EXACT = Tolerance.of(0);
  private static final Tolerance CLOSE = Tolerance.of(0.01);

  /** A longer result is not searched for values in wrong places. */
  private static final int MAX_SEARCHED = 1 << 12;

  private final Elements actual;
  private final Elements expected;
  private final Tolerance tolerance;
  private final Mismatches mismatches;
  private final long[] wrong;

  public StudentHint(Elements actual, Elements expected, Tolerance tolerance) {
    this.actual = actual;
    this.expected = expected;
    this.tolerance = tolerance;
    mismatches = Mismatches.of(actual, expected, tolerance);
    wrong = LongStream.range(0, actual.length()).filter(mismatches::isWrong).toArray();
  }

  /**
   * The hint, unless the result is right.
   *
   * @param before what the buffer held before the launch
   */
  public Optional<String> describe(String name, Elements before) {
    if (wrong.length == 0) {
      return Optional.empty();
    }
    long first = wrong[0];
    String count =
        actual.length() == 1
            ? ""
            : " Wrong: %s of %s elements.".formatted(wrong.length, actual.length());
    return Optional.of(
        "%s[%s] is %s, and should be %s.%s%s"
            .formatted(
                name,
                first,
                text(actual.value(first)),
                text(expected.value(first)),
                count,
                pattern(before)));
  }

  private String pattern(Elements before) {
    long first = wrong[0];
    if (allWrong(agreeing(actual, before, EXACT))) {
      return " The kernel left the wrong ones as they were: does a work-item store to each?";
    } else if (allWrong(agreeing(before, expected, EXACT))) {
      return " The kernel should have left those alone: check the bounds.";
    } else if (allWrong(i -> !Double.isFinite(actual.value(i)))) {
      return " Look for a division by zero, an overflow, or bits of another type.";
    } else if (tolerance.relative() > 0 && allWrong(agreeing(actual, expected, CLOSE))) {
      return " They are close: check the constants and the precision.";
    } else if (wrong.length > 1 && allWrong(this::isExpectedElsewhere)) {
      return " These values belong at other places: check the indices.";
    }
    return first >= 16 && Long.bitCount(first) == 1
        ? " The first %s are right: check what differs in the later waves or blocks."
            .formatted(first)
        : "";
  }

  private static LongPredicate agreeing(Elements values, Elements reference, Tolerance tolerance) {
    Mismatches found = Mismatches.of(values, reference, tolerance);
    return i -> !found.isWrong(i);
  }

  private boolean allWrong(LongPredicate test) {
    return LongStream.of(wrong).allMatch(test);
  }

  private boolean isExpectedElsewhere(long index) {
    return expected.length() <= MAX_SEARCHED
        && LongStream.range(0, expected.length()).anyMatch(i -> !mismatches.differs(index, i));
  }

  private static String text(double value) {
    return value == Math.rint(value) && Math.abs(value) < 1e15
        ? Long.toString((long) value)
        : String.format(Locale.ROOT, "%.8g", value);
  }
}
