package org.wavebook.emulator.check;

import org.jspecify.annotations.Nullable;

/**
 * Which unwritten values a run follows, and who judges a store of one that was only moved. Machine
 * code does not show whether such a store is of a value or of a struct's padding.
 *
 * @param followsLocals whether registers and scratch memory start as garbage
 * @param held takes the findings of such stores, for an {@link UnwrittenRehearsal} to confirm; null
 *     if they stand
 * @param source what that rehearsal knows, in the rehearsal itself
 */
record GarbagePolicy(
    boolean followsLocals, @Nullable Findings held, @Nullable SourceGarbage source) {}
