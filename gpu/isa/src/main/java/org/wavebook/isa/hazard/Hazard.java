package org.wavebook.isa.hazard;

import java.util.List;

/**
 * An instruction that comes too soon after another.
 *
 * @param index that of the instruction, in the control-flow graph
 * @param cause that of the earlier instruction, or -1 if it is not known
 * @param register the one that they share, as {@code Effects} numbers it, or -1
 * @param reason follows the name of the register, if there is one
 * @param fix the instructions to put before it
 */
public record Hazard(int index, int cause, int register, String reason, List<String> fix) {
  /** Why a rule is kept. */
  public enum Basis {
    /** The hardware needs it, and every supported LLVM keeps it. */
    REQUIRED,
    /** The hardware needs it, and LLVM 23 keeps it, but LLVM 20 does not. */
    NEWER_LLVM,
    /**
     * It spans a call or a return. The manuals make no exception for those, and Mesa's ACO ends all
     * hazards before s_setpc_b64, but LLVM looks at one function at a time.
     */
    ACROSS_CALLS,
    /** It matters only where XNACK is on, so that a page fault replays instructions. */
    XNACK,
    /** One source asks for it, and the manual or a later LLVM says that it is not needed. */
    PRECAUTION
  }
}
