package org.wavebook.emulator.dispatch;

import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Region;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.isa.instruction.Instruction;

/** Gives memory to accesses that would end a launch. Any thread may ask. */
public interface StrayAccesses {
  /** A wave's access that lies outside all memory, with who made it. */
  record Stray(Fault.BadAccess access, Wave wave, Instruction instruction, long block, long item) {}

  /** A region that holds its bytes, or null if it is to be a fault. */
  @Nullable Region resolve(Stray stray);
}
