/**
 * Runs a launch once more for the checks, on copies of its memory at the same addresses.
 *
 * <p>{@code LaunchInput} is that memory as it was before the launch. A {@code Rehearsal} copies it
 * and runs a build of the kernel there, mostly an instrumented one. {@code BoundsRehearsal} does so
 * with the build that tests bounds, to which {@code AliasSpace} and {@code HeapAliases} give the
 * addresses of escaping arrays and of blocks from the heap.
 */
@Internal
@NullMarked
package org.wavebook.emulator.rehearsal;

import org.jspecify.annotations.NullMarked;
import org.wavebook.base.Internal;
