/**
 * Control flow and dataflow on decoded instructions. {@code ControlFlowGraph} finds blocks and
 * loops, and {@code Dataflow} solves problems on it: {@code Liveness}, {@code ArgumentFormats}, and
 * {@code Awaited} for the wait counters along all paths. {@code WaitQueue} follows those counters
 * as one wave runs. {@code Paths} searches from one instruction in either direction, through the
 * calls that {@code CallTargets} resolves.
 */
@Internal
@NullMarked
package org.wavebook.isa.flow;

import org.jspecify.annotations.NullMarked;
import org.wavebook.base.Internal;
