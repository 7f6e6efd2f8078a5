package org.wavebook.host.api;

import java.util.Map;
import org.wavebook.base.text.Figures;
import org.wavebook.host.channel.ProgramChannel.Crash;
import org.wavebook.runtime.Finding;

/** Tells a crash of host code in the terms of the program's source. */
final class CrashReport {
  private static final int SIGBUS = 7;
  private static final int SIGSEGV = 11;
  private static final int FIRST_PAGE = 4096;
  private static final Map<Integer, String> SIGNALS =
      Map.of(
          4,
          "an illegal instruction",
          5,
          "a trap",
          6,
          "abort()",
          SIGBUS,
          "a bus error",
          8,
          "an integer division by zero or an overflow in one",
          SIGSEGV,
          "a segmentation fault");

  private CrashReport() {}

  static Finding of(Crash crash, HipContext context) {
    Mistakes mistakes = context.mistakes;
    long site =
        crash.sites().stream().filter(each -> mistakes.line(each) > 0).findFirst().orElse(0L);
    String cause = "";
    if (crash.signal() == SIGSEGV) {
      HeapBlock block = context.heap.blame(crash.address());
      // glibc's allocator reads the size of a chunk from the word before it.
      HeapBlock released = context.heap.blame(crash.address() + Long.BYTES);
      if (crash.call().isEmpty()
          && released != null
          && released.address == crash.address() + Long.BYTES) {
        cause =
            " It touched the word before %s, as free, delete and realloc do. Only %s can free that memory."
                .formatted(
                    released.describe(mistakes),
                    released.kind == HeapBlock.Kind.PINNED ? "hipHostFree" : "hipFree");
      } else if (block != null) {
        cause =
            " It touched byte %s of %s.%s"
                .formatted(
                    Figures.count(crash.address() - block.address),
                    block.describe(mistakes),
                    block.isHostVisible() || block.freedBy != null
                        ? ""
                        : " That is device memory, which host code cannot reach: copy it with hipMemcpy.");
      } else if (!crash.call().isEmpty()) {
        cause = " The host memory that the call was given is too small, or is not there.";
      } else if (crash.address() >= 0 && crash.address() < FIRST_PAGE) {
        cause = " It followed a null pointer.";
      }
    }
    return new Finding(
        Finding.Kind.HOST_CRASH,
        mistakes.line(site),
        "The host code ended with %s%s%s.%s"
            .formatted(
                SIGNALS.getOrDefault(crash.signal(), "signal " + crash.signal()),
                crash.call().isEmpty() ? "" : " in " + crash.call(),
                mistakes.at(site),
                cause));
  }
}
