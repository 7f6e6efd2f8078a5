package org.wavebook.emulator.instructions.memory;

import java.util.List;
import java.util.function.IntFunction;
import org.wavebook.emulator.instructions.Semantics;
import org.wavebook.emulator.instructions.Site;
import org.wavebook.emulator.instructions.memory.Address.Space;
import org.wavebook.emulator.instructions.memory.Transfer.Piece;
import org.wavebook.emulator.ir.Expr;
import org.wavebook.emulator.ir.Formula;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.machine.WaveOp;
import org.wavebook.isa.instruction.Operand.Sgpr;

/**
 * Loads and stores in which something else than a register of each lane says where the data goes.
 */
public final class IndirectTransfers {
  private static final Piece WORD = Piece.words(1);

  private IndirectTransfers() {}

  public static void addTo(Semantics table) {
    table.add("ds_read_addtid_b32 ds_load_addtid_b32", site -> ldsByLane(site, false));
    table.add("ds_write_addtid_b32 ds_store_addtid_b32", site -> ldsByLane(site, true));
    table.add("global_load_dword_addtid global_load_addtid_b32", site -> globalByLane(site, false));
    table.add(
        "global_store_dword_addtid global_store_addtid_b32", site -> globalByLane(site, true));
    for (Space space : List.of(Space.GLOBAL, Space.SCRATCH)) {
      table.add(space.prefix + "load_block", site -> block(site, space, false));
      table.add(space.prefix + "store_block", site -> block(site, space, true));
    }
  }

  /** A load whose data goes to LDS at M0, in slots of one word or four. */
  static void toLds(Site site, Piece piece, IntFunction<WaveOp> loadInto) {
    int words = Math.ceilDiv(piece.bytes(), 4);
    site.emit(loadInto.apply(Wave.STAGING_ROW));
    Address slots = ldsSlots(site, 0x3ffff, words == 1 ? 2 : 4);
    site.emit(new Transfer(slots, Wave.STAGING_ROW, Piece.words(words), true));
  }

  private static Address ldsSlots(Site site, int maskOfM0, int shift) {
    int mask = site.code.hasAliases ? -1 : maskOfM0;
    setTemporaryRow(site, Expr.uniform(Sgpr.M0).and(mask).add(Expr.lane().shl(shift)));
    return Address.inLds(site, Wave.TEMPORARY_ROW, site.number("offset", 0));
  }

  private static void setTemporaryRow(Site site, Expr value) {
    site.emit(new Formula().set(Wave.TEMPORARY_ROW, value));
  }

  private static void ldsByLane(Site site, boolean store) {
    site.emit(new Transfer(ldsSlots(site, 0xffff, 2), site.row(0), WORD, store));
  }

  private static void globalByLane(Site site, boolean store) {
    setTemporaryRow(site, Expr.lane().shl(2));
    Address address =
        new Address(
            Wave.TEMPORARY_ROW, Wave.ZERO_ROW, site.scalarPair(1), site.number("offset", 0), 0);
    site.emit(new Transfer(address, site.row(0), WORD, store));
  }

  /** Moves those of 32 registers whose bit is set in M0. */
  private static void block(Site site, Space space, boolean store) {
    Address address = space.address(site, store ? 0 : 1);
    int row = site.row(store ? 1 : 0);
    site.emit(
        wave -> {
          for (long left = wave.exec(); left != 0; left &= left - 1) {
            int lane = Long.numberOfTrailingZeros(left);
            long flat = address.of(wave, lane);
            for (int chosen = wave.s[Sgpr.M0]; chosen != 0; chosen &= chosen - 1) {
              int word = Integer.numberOfTrailingZeros(chosen);
              Transfer.move(wave, lane, flat + 4L * word, row + word, WORD, store);
            }
          }
        });
  }
}
