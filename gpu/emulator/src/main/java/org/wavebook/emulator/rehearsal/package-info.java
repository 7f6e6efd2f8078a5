/**
 * Runs a launch once more for the checks, on copies of its memory at the same addresses.
 *
 * <p>{@code LaunchInput} is that memory as it was before the launch. A {@code Rehearsal} copies it
 * and runs a build of the kernel there, mostly an instrumented one. {@code BoundsRehearsal} does so
 * with the build that tests bounds, to which {@code AliasSpace} gives the addresses of escaping
 * arrays.
 */
@Internal
@NullMarked
package org.wavebook.emulator.rehearsal;

import org.jspecify.annotations.NullMarked;
import org.wavebook.base.Internal;
