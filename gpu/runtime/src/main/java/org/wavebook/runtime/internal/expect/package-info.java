/**
 * Holds an output to a reference, in any number format. Both come as {@code Elements}; a {@code
 * Tolerance} says how far each element may be off; {@code Mismatches} are those that are further,
 * and a {@code StudentHint} tells of them in an exercise.
 */
@Internal
@NullMarked
package org.wavebook.runtime.internal.expect;

import org.jspecify.annotations.NullMarked;
import org.wavebook.base.Internal;
