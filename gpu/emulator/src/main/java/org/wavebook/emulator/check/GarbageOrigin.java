package org.wavebook.emulator.check;

import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.runtime.Finding;

/**
 * The read that let garbage in.
 *
 * @param step null if it is in no code that the user sees; the finding then stands at the use
 * @param what says so, up to ", yet it decides"
 * @param mayBeSpare whether a struct that is copied may lack it: code leaves members of its own
 *     variables and allocations unset
 * @param isComputed whether arithmetic has been done on it, so that it is no longer just moved
 */
record GarbageOrigin(
    Finding.Kind kind,
    @Nullable LoadedInstruction step,
    String what,
    boolean mayBeSpare,
    boolean isComputed) {
  GarbageOrigin(Finding.Kind kind, @Nullable LoadedInstruction step, String what) {
    this(kind, step, what, kind == Finding.Kind.UNWRITTEN_GLOBAL, false);
  }

  GarbageOrigin computed() {
    return isComputed ? this : new GarbageOrigin(kind, step, what, mayBeSpare, true);
  }

  /** Reports that the garbage has decided something at {@code use}, in some of these lanes. */
  void report(Reporter reporter, int wave, LoadedInstruction use, long lanes, String decided) {
    int lane = Long.numberOfTrailingZeros(lanes) % Long.SIZE;
    LoadedInstruction read = step == null ? use : step;
    reporter.report(
        kind,
        read,
        wave,
        lane,
        () ->
            "%s, yet it decides %s.%s"
                .formatted(
                    what,
                    decided,
                    read.index() == use.index() ? "" : "\nthe use: " + reporter.place(use)));
  }
}
