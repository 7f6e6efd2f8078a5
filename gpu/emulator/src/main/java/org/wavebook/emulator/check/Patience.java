package org.wavebook.emulator.check;

import java.time.Duration;

/** Ends a launch in which a block runs on for long after a finding, which can make it spin. */
final class Patience {
  private static final Duration LIMIT = Duration.ofSeconds(3);
  private static final int STEPS_BETWEEN_LOOKS = 256;

  private final Findings findings;
  private int steps;

  /** The time at which this block was first seen running with a finding, or 0. */
  private long suspectSince;

  Patience(Findings findings) {
    this.findings = findings;
  }

  void beginBlock() {
    suspectSince = 0;
  }

  void step() {
    if (++steps % STEPS_BETWEEN_LOOKS == 0 && findings.isSuspect()) {
      suspectSince = suspectSince == 0 ? System.nanoTime() : suspectSince;
      if (System.nanoTime() - suspectSince > LIMIT.toNanos()) {
        findings.cutShort();
      }
    }
  }
}
