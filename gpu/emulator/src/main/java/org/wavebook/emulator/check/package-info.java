/**
 * Finds the bugs that a launch would survive here, and perhaps not on a GPU.
 *
 * <p>{@code CheckedCode} studies a kernel once. {@code CheckedLaunch} gives each thread a {@code
 * BlockChecker}, which shows every instruction to the checks. For races, {@code WaitQueues} says
 * which accesses have completed, {@code HappensBefore} turns that, barriers, atomics and cache
 * operations into a {@code Clock} for each wave, and {@code RaceCheck} holds each access against
 * the earlier ones in a {@code Shadow}, or in LDS first in an {@code LdsScreen}. {@code
 * UnwrittenCheck} follows garbage through {@code UndefinedBits} and {@code UndefinedMemory}, and
 * {@code NotFiniteCheck} follows NaNs as {@code Taints}. What the launch itself cannot show is
 * rehearsed on copies: bounds, {@code UnwrittenRehearsal} and {@code LostUpdates}. All report to
 * {@code Findings}, which also gathers what was not looked for.
 */
@Internal
@NullMarked
package org.wavebook.emulator.check;

import org.jspecify.annotations.NullMarked;
import org.wavebook.base.Internal;
