package org.wavebook.emulator.dispatch;

import java.util.ArrayList;
import java.util.List;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.emulator.observe.Watch;

/**
 * Runs a few blocks side by side on the calling thread, in short turns. It stops when they have
 * ended, when all wait for a block that is not among them, or after a fixed number of instructions.
 */
final class InterleavedRunner {
  private static final int TURN = 8;
  private static final int MOST_INSTRUCTIONS = 400_000;
  private static final int ROUNDS_BETWEEN_PROBES = 256;

  private record Resident(WorkGroup group, long block, Observer observer) {}

  private InterleavedRunner() {}

  static void run(Grid grid, BufferNames names, Watch watch) {
    List<Resident> residents = new ArrayList<>();
    try {
      for (long block = watch.blocks() - 1; block >= 0; block--) {
        Observer observer = watch.observers().apply(grid.entry.engine().stepper().steps());
        residents.add(new Resident(new WorkGroup(grid, names, null, null), block, observer));
        residents.getLast().group().start(block, 1, observer);
      }
      takeTurns(new ArrayList<>(residents));
    } finally {
      residents.forEach(each -> each.group().close());
    }
  }

  private static void takeTurns(List<Resident> running) {
    Accesses accesses = new Accesses();
    for (int round = 1, left = MOST_INSTRUCTIONS; left > 0; round++) {
      int count = 0;
      for (Resident each : running) {
        count += each.group().takeShortTurns(each.observer(), TURN, accesses);
      }
      left -= count;
      running.removeIf(each -> !each.group().isOpen());
      if (count == 0
          || (round % ROUNDS_BETWEEN_PROBES == 0
              && running.stream()
                  .allMatch(each -> each.group().spins(each.block(), each.observer())))) {
        return;
      }
    }
  }
}
