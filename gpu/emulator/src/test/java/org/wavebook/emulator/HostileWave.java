package org.wavebook.emulator;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.emulator.HostileGpu.Block;
import org.wavebook.emulator.machine.Accesses;
import org.wavebook.emulator.machine.AddressSpace;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.observe.LoadedInstruction;
import org.wavebook.emulator.observe.Observer;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.instruction.Trait;

/**
 * A wave of a {@link HostileGpu}. A memory instruction is run when it is issued only to learn its
 * addresses. It is run again, with the registers that it had and the bytes that its caches give,
 * when it is performed. Its results hold garbage until a wait has seen it complete.
 */
final class HostileWave implements Observer {
  private static final Pattern COUNT = Pattern.compile("(vm|lgkm)cnt\\((\\d+)\\)");
  private static final int REPEATS_OF_A_SPIN = 3;

  /** Some of a wave's registers. */
  private record Saved(int pc, Wave.State state, List<Integer> names, List<int[]> values) {}

  /** A memory instruction that no wait has seen complete. */
  final class Flight {
    final HostileWave owner = HostileWave.this;
    final LoadedInstruction step;
    final BitSet bytes = new BitSet();
    final Saved atIssue;
    @Nullable HostileMemory memory;
    @Nullable Saved results;
    String counter = "";
    boolean inOrder = true;
    boolean writes;
    long exec;

    /** Whether it was in flight where the mutant lacks its instruction. */
    boolean isVictim;

    Flight(LoadedInstruction step, Saved atIssue) {
      this.step = step;
      this.atIssue = atIssue;
    }

    boolean isLds() {
      return memory == block.lds();
    }

    boolean writesBack() {
      return step.instruction().mnemonic().equals("buffer_wbl2");
    }
  }

  final Wave wave;
  final Block block;
  private final HostileGpu gpu;
  private final HostileMemory.Caches own = new HostileMemory.Caches();
  private final List<Flight> flights = new ArrayList<>();

  /** Those that the wait at which it stands must see complete. */
  private final List<Flight> awaited = new ArrayList<>();

  private final Map<List<Long>, Integer> repeats = new HashMap<>();
  private int repeatsSince = -1;
  private boolean spins;
  private int pc;
  private @Nullable Flight issued;

  HostileWave(HostileGpu gpu, Block block, Wave wave) {
    this.gpu = gpu;
    this.block = block;
    this.wave = wave;
  }

  /** Runs until it is held up, spins, or has made so many steps; returns whether it made any. */
  boolean run(int most) {
    int steps = 0;
    for (; steps < most && wave.state == Wave.State.RUNNING && !isSpinning() && land(); steps++) {
      pc = wave.pc;
      gpu.step(wave, this);
    }
    return steps > 0;
  }

  private boolean isSpinning() {
    if (repeatsSince != gpu.changes()) {
      wake();
    }
    return spins;
  }

  void wake() {
    repeatsSince = gpu.changes();
    repeats.clear();
    spins = false;
  }

  /** Ends the wait at which it stands, unless that must see a victim complete. */
  private boolean land() {
    for (Flight flight : awaited) {
      if (!flight.isVictim) {
        gpu.perform(flight);
      }
    }
    if (awaited.stream().anyMatch(flight -> flight.results == null)) {
      return false;
    }
    awaited.forEach(flight -> setResults(flight, flight.results));
    awaited.clear();
    return true;
  }

  @Override
  public void before(int number, Wave running, LoadedInstruction step) {
    Instruction instruction = step.instruction();
    if (gpu.isGap(instruction)) {
      flights.forEach(flight -> flight.isVictim = true);
    } else if (step.unit().isMemory()) {
      issued = new Flight(step, save(step, pc));
    } else if (instruction.mnemonic().startsWith("s_wait")) {
      await(instruction.mnemonic(), instruction.text());
    }
  }

  private void await(String name, String text) {
    String last = text.substring(text.lastIndexOf(' ') + 1);
    int value = last.matches("(0x)?\\p{XDigit}+") ? Integer.decode(last) : 0;
    COUNT.matcher(text).results().forEach(c -> await(c.group(1), Integer.parseInt(c.group(2))));
    switch (name) {
      case "s_waitcnt_vscnt", "s_wait_storecnt" -> await("vs", value);
      case "s_wait_loadcnt" -> await("vm", value);
      case "s_wait_dscnt" -> await("lgkm", value);
      case "s_wait_kmcnt" -> await("km", value);
      case "s_wait_loadcnt_dscnt", "s_wait_storecnt_dscnt" -> {
        await(name.contains("load") ? "vm" : "vs", value >> 8 & 63);
        await("lgkm", value & 63);
      }
      default -> {}
    }
  }

  private void await(String counter, int limit) {
    List<Flight> counted =
        flights.stream()
            .filter(f -> f.counter.equals(counter) && (limit == 0 || f.inOrder))
            .toList();
    List<Flight> done = counted.subList(0, Math.max(counted.size() - limit, 0));
    awaited.addAll(done);
    flights.removeAll(done);
  }

  @Override
  public void after(
      int number, Wave running, LoadedInstruction step, long exec, Accesses accesses) {
    Flight flight = issued;
    issued = null;
    if (flight == null) {
      return;
    }
    for (int i = 0; i < accesses.size(); i++) {
      long address = accesses.address(i);
      HostileMemory memory = AddressSpace.near(address, AddressSpace.LDS) ? block.lds() : gpu.out;
      if (memory.region.holds(address, accesses.bytes(i))) {
        int at = (int) (address - memory.region.base());
        flight.memory = memory;
        flight.bytes.set(at, at + accesses.bytes(i));
        flight.writes |= accesses.isWrite(i);
      }
    }
    flight.exec = exec;
    count(flight);
    if (flight.memory != null) {
      spins =
          repeats.merge(List.of((long) pc, accesses.address(0)), 1, Integer::sum)
              > REPEATS_OF_A_SPIN;
    } else if (!flight.writesBack()) {
      flight.results = save(step, pc);
      invalidate(step.instruction());
    }
    setResults(flight, null);
    if (flight.results == null) {
      gpu.issue(flight);
    }
  }

  /** A flat instruction also takes a place in the counter of the memory that it does not reach. */
  private void count(Flight flight) {
    String name = flight.step.instruction().mnemonic();
    boolean loads = !flight.step.effects().writes().isEmpty() || name.contains("inv");
    String vector = loads || !gpu.rdna ? "vm" : "vs";
    flight.counter = name.startsWith("ds_") || flight.isLds() ? "lgkm" : vector;
    flights.add(flight);
    if (name.startsWith("s_")) {
      flight.counter = gpu.gfx12 ? "km" : "lgkm";
      flight.inOrder = false;
    } else if (name.startsWith("flat_") && gpu.rdna) {
      Flight other = new Flight(flight.step, flight.atIssue);
      other.counter = flight.isLds() ? vector : "lgkm";
      other.results = flight.atIssue;
      flights.add(other);
    } else if (name.startsWith("flat_")) {
      flight.inOrder = false;
    }
  }

  private void invalidate(Instruction instruction) {
    String text = instruction.text();
    if (text.matches("buffer_gl0_inv|global_inv .*scope.*")) {
      HostileMemory.invalidate(own);
    } else if (text.matches("buffer_gl1_inv|buffer_wbinvl1.*|buffer_inv .*sc1")) {
      HostileMemory.invalidate(block.caches());
    }
  }

  /** Runs a flight on what its caches hold now. */
  void replay(Flight flight) {
    HostileMemory memory = flight.memory;
    if (memory == null) {
      gpu.out.writeBack(block.caches());
      flight.results = flight.atIssue;
      return;
    }
    Instruction instruction = flight.step.instruction();
    List<HostileMemory.Caches> path =
        flight.isLds()
            ? List.of()
            : gpu.gfx12
                ? List.of(own)
                : gpu.rdna ? List.of(own, block.caches()) : List.of(block.caches());
    boolean coherent =
        instruction.is(Trait.ATOMIC)
            || Stream.of("sc1", "scope", gpu.gfx10 ? "dlc" : "glc").anyMatch(instruction::has);
    int bypassed = coherent || flight.writes ? path.size() : instruction.has("glc") ? 1 : 0;
    flight.bytes.stream()
        .forEach(at -> memory.region.data().set(JAVA_BYTE, at, memory.read(path, bypassed, at)));
    Saved now = save(flight.step, wave.pc);
    restore(flight.atIssue);
    gpu.step(wave, Observer.NOBODY);
    flight.results = save(flight.step, wave.pc);
    restore(now);
    if (flight.writes) {
      boolean staysDirty = gpu.splitL2 && !coherent && !flight.isLds();
      flight.bytes.stream()
          .forEach(
              at -> memory.write(path, staysDirty, at, memory.region.data().get(JAVA_BYTE, at)));
    }
  }

  /** Puts a flight's results into its registers; with none, garbage. */
  private void setResults(Flight flight, @Nullable Saved results) {
    String name = flight.step.instruction().mnemonic();
    int mask = !name.contains("d16") ? -1 : name.contains("hi") ? 0xffff0000 : 0xffff;
    for (int register :
        flight.exec == 0 && !name.startsWith("s_")
            ? List.<Integer>of()
            : flight.step.effects().writes()) {
      int[] row = row(register);
      int[] values =
          results == null
              ? null
              : results.values().get(results.names().indexOf(Math.max(register, Effects.VGPR - 1)));
      for (int at = 0; at < row.length; at++) {
        if (register < Effects.VGPR
            ? at == register
            : at < wave.lanes && (flight.exec >>> at & 1) != 0) {
          row[at] =
              (row[at] & ~mask) | ((values == null ? row[at] ^ 0x35a5a5a5 : values[at]) & mask);
        }
      }
    }
  }

  private int[] row(int register) {
    return register < Effects.VGPR ? wave.s : wave.v[register - Effects.VGPR];
  }

  /** All scalar registers go by one name. */
  private Saved save(LoadedInstruction step, int at) {
    List<Integer> names =
        Stream.of(List.of(0), step.effects().reads(), step.effects().writes())
            .flatMap(List::stream)
            .map(register -> Math.max(register, Effects.VGPR - 1))
            .distinct()
            .toList();
    return new Saved(at, wave.state, names, names.stream().map(r -> row(r).clone()).toList());
  }

  private void restore(Saved saved) {
    wave.pc = saved.pc();
    wave.state = saved.state();
    for (int i = 0; i < saved.names().size(); i++) {
      int[] values = saved.values().get(i);
      System.arraycopy(values, 0, row(saved.names().get(i)), 0, values.length);
    }
  }
}
