package org.wavebook.emulator.instructions;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.wavebook.compiler.api.EscapingArray;
import org.wavebook.emulator.ir.Expr;
import org.wavebook.emulator.machine.Fault;
import org.wavebook.emulator.machine.Wave;
import org.wavebook.emulator.machine.WaveOp;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.isa.processor.Processor;
import org.wavebook.isa.processor.Property;

/** The instructions of a loaded code object, bound once into ops. */
public final class BoundCode {
  final Semantics semantics;
  public final Processor processor;
  final int lanes;
  public final long imageBase;

  /**
   * Whether addresses in LDS may be those of an {@link EscapingArray}'s alias, with all 32 bits.
   */
  public final boolean hasAliases;

  /** Which operand of a move M0 is added to, between s_set_gpr_idx_on and s_set_gpr_idx_off. */
  String indexedOperand = "";

  /** The MODE register with which the first kernel starts. */
  private final int usualMode;

  /** Whether an instruction can meet another mode. */
  private final boolean modeVaries;

  private final TreeMap<Long, ByteBuffer> image = new TreeMap<>();

  private final List<WaveOp> ops = new ArrayList<>();
  private final List<Instruction> origins = new ArrayList<>();
  private final Map<Long, Integer> firstOps = new HashMap<>();
  private final Map<Long, Integer> constants = new LinkedHashMap<>();

  private final List<Long> pool = new ArrayList<>();
  private final Set<String> lacking = new TreeSet<>();
  private int vgprs = 1;
  private int agprs;

  /** Binds a code object whose image lies at the flat address {@code imageBase}. */
  public BoundCode(Semantics semantics, CodeObject code, long imageBase) {
    this.semantics = semantics;
    processor = code.target().subtarget();
    lanes =
        code.kernels().stream()
            .map(KernelMetadata::waveSize)
            .findFirst()
            .orElse(processor.get(Property.WAVE_SIZE));
    this.imageBase = imageBase;
    hasAliases =
        code.elf().symbols().stream().anyMatch(s -> EscapingArray.of(s.name()).isPresent());
    pool.add(imageBase);
    List<Integer> modes =
        code.kernels().stream()
            .map(k -> code.descriptor(k.symbol()).mode(processor))
            .distinct()
            .toList();
    usualMode = modes.isEmpty() ? 0 : modes.getFirst();
    modeVaries =
        modes.size() > 1
            || code.functions().stream()
                .flatMap(function -> function.instructions().stream())
                .anyMatch(HardwareRegisters::setsMode);
    code.elf().functions().forEach(f -> image.put(f.address(), code.elf().contents(f)));
    for (CodeObject.Function function : code.functions()) {
      function.instructions().forEach(this::bind);
      if (!function.instructions().isEmpty()) {
        add(
            failure("a run past the end of " + function.symbol()),
            function.instructions().getLast());
      }
    }
    for (WaveOp op : ops) {
      if (op instanceof Branch branch) {
        branch.link(this);
      }
    }
  }

  /** The instructions of this code that the emulator lacks. Reaching one is a fault. */
  public Set<String> lacking() {
    return Set.copyOf(lacking);
  }

  /** The ops, at least one for each instruction; a wave's {@code pc} is an index into them. */
  public WaveOp[] ops() {
    return ops.toArray(WaveOp[]::new);
  }

  /** The instruction that an op came from. */
  public Instruction origin(int op) {
    return origins.get(op);
  }

  /** The op past the last of an op's instruction. The last of a function has one that faults. */
  public int endOf(int op) {
    int end = op;
    while (end < ops.size() && origins.get(end).address() == origins.get(op).address()) {
      end++;
    }
    return end;
  }

  /** The first op of the instruction at an address of the image, or -1. */
  public int opAt(long address) {
    return firstOps.getOrDefault(address, -1);
  }

  /** What each wave needs, for a kernel that declares this many VGPRs. */
  public Wave.Needs needs(int declaredVgprs) {
    int[] values = new int[2 * pool.size()];
    Arrays.setAll(values, i -> (int) (pool.get(i / 2) >>> (32 * (i % 2))));
    return new Wave.Needs(lanes, Math.clamp(declaredVgprs, vgprs, Wave.FIRST_AGPR), agprs, values);
  }

  private void bind(Instruction instruction) {
    firstOps.put(instruction.address(), ops.size());
    try {
      Site site = bind(instruction, indexedOperand, usualMode);
      List<WaveOp> bound = site.finish();
      if (modeVaries && site.dependsOnMode()) {
        bound = List.of(new InAnyMode(mode -> bind(instruction, "", mode).finish()));
      }
      (bound.isEmpty() ? List.of(WaveOp.NOTHING) : bound).forEach(op -> add(op, instruction));
    } catch (UnsupportedException e) {
      lacking.add(String.valueOf(e.getMessage()));
      add(failure("an instruction that the emulator lacks, " + e.getMessage()), instruction);
    }
  }

  private Site bind(Instruction instruction, String indexed, int mode) {
    Site site = new Site(this, instruction, mode);
    if (instruction.partner() != null) {
      Alu.bindPair(site, site.of(instruction.partner()));
    } else if (!indexed.isEmpty() && instruction.mnemonic().startsWith("v_")) {
      IndexedMoves.underIndexing(site, indexed);
    } else {
      semantics
          .meaning(instruction.mnemonic())
          .orElseThrow(() -> new UnsupportedException(instruction.mnemonic()))
          .accept(site);
    }
    return site;
  }

  /** The 32 bits at an address inside a function. */
  int encoding(long address) {
    Map.Entry<Long, ByteBuffer> function = Objects.requireNonNull(image.floorEntry(address));
    return function.getValue().getInt((int) (address - function.getKey()));
  }

  private void add(WaveOp op, Instruction origin) {
    ops.add(op);
    origins.add(origin);
  }

  public static WaveOp failure(String what) {
    return wave -> {
      throw new Fault(what, wave.firstLane());
    };
  }

  /** The scalar register from which this value can be read, in 32 or 64 bits. */
  public int constant(long value) {
    return constants.computeIfAbsent(
        value,
        _ -> {
          pool.add(value);
          return Wave.FIRST_CONSTANT + 2 * (pool.size() - 1);
        });
  }

  /** The value of one scalar register or two, as a constant if they hold one of the program's. */
  public Expr read(int register, boolean wide) {
    int at = register - Wave.FIRST_CONSTANT;
    return at < 2
        ? Expr.uniform(register, wide)
        : Expr.of(pool.get(at / 2) >>> (32 * (at % 2)), wide);
  }

  /** The lane mask that starts at a scalar register. */
  public Expr mask(int register) {
    return read(register, lanes > 32);
  }

  /** The flat address of an address of the image. */
  public Expr address(long inImage) {
    return read(Wave.IMAGE_BASE, true).add(inImage);
  }

  void uses(int lastRow) {
    if (lastRow < Wave.FIRST_AGPR) {
      vgprs = Math.max(vgprs, lastRow + 1);
    } else {
      agprs = Math.max(agprs, lastRow + 1 - Wave.FIRST_AGPR);
    }
  }
}
