package org.wavebook.compiler.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.wavebook.isa.abi.KernelDescriptor;
import org.wavebook.isa.flow.ControlFlowGraph;
import org.wavebook.isa.hazard.Hazard;
import org.wavebook.isa.hazard.Hazard.Basis;
import org.wavebook.isa.hazard.Hazards;
import org.wavebook.isa.instruction.Effects;
import org.wavebook.isa.instruction.Instruction;
import org.wavebook.isa.processor.Processor;

/**
 * The hazards of a kernel in which assembly takes part. Handwritten instructions are held to every
 * rule that the hardware needs. Machine code that came from a compiler is held to the rules that
 * this compiler keeps, so that its correct output gives no finding.
 */
public final class AssemblyHazards {
  private static final int NEWER_LLVM = 23;
  private static final int MOST_WARNINGS = 10;
  private static final Pattern CLANG = Pattern.compile("clang version (\\d{1,4})");
  private static final String WAIVER = "; as compiled: ";

  /** A hazard in the user's terms. {@code cause} is the earlier instruction, if there is one. */
  public record Complaint(Instruction instruction, String what, Optional<Instruction> cause) {
    /** The complaint, with a line for each instruction. */
    public String message() {
      return what
          + "\n  "
          + instruction.place()
          + cause.map(other -> "\n  the cause: " + other.place()).orElse("");
    }
  }

  private final Build.Amd build;
  private final String symbol;
  private final ReachableCode code;
  private final ControlFlowGraph flow;
  private final Processor processor;

  /** For the code that a kernel of a build reaches. */
  public AssemblyHazards(Build.Amd build, String symbol, ReachableCode code) {
    this.build = build;
    this.symbol = symbol;
    this.code = code;
    flow = code.flow();
    processor = build.code().target().subtarget();
  }

  private AssemblyHazards(Build.Amd build, String symbol) {
    this(build, symbol, new ReachableCode(build, symbol));
  }

  /** The hazards of all kernels of a build, as a compiler's warnings; "" if it has none. */
  public static String warnings(Build.Amd build) {
    List<String> all =
        !ReachableCode.hasAssembly(build) || build.origin() == Build.Origin.LOADED
            ? List.of()
            : build.code().kernels().stream()
                .flatMap(k -> new AssemblyHazards(build, k.symbol()).findings().stream())
                .map(c -> "warning: " + c.message())
                .distinct()
                .toList();
    int more = all.size() - MOST_WARNINGS;
    return all.stream().limit(MOST_WARNINGS).collect(Collectors.joining("\n"))
        + (more > 0 ? "\nand " + more + " more hazards" : "");
  }

  /**
   * Comments for a cell that was made from a compiled kernel and has not been edited. They waive
   * the hazards that the compiler left in it, so that only those of later edits are findings.
   */
  public static String waivers(Build.Amd original, String originalSymbol, Build.Amd cell) {
    AssemblyHazards before = new AssemblyHazards(original, originalSymbol);
    Set<String> real = before.found().map(before::waiver).collect(Collectors.toSet());
    AssemblyHazards after = new AssemblyHazards(cell, cell.code().kernels().getFirst().symbol());
    String lines =
        after
            .found()
            .map(after::waiver)
            .filter(waiver -> !real.contains(waiver))
            .distinct()
            .map(waiver -> waiver + "\n")
            .collect(Collectors.joining());
    return lines.isEmpty()
        ? ""
        : "; The compiler does not guard against these hazards. Delete a line to make it a finding.\n"
            + lines;
  }

  /** Those that are findings, on any path. */
  public List<Complaint> findings() {
    Set<String> waived =
        build.origin() == Build.Origin.ASSEMBLED
            ? build.source().lines().map(String::strip).collect(Collectors.toSet())
            : Set.of();
    return found().filter(hazard -> !waived.contains(waiver(hazard))).map(this::complaint).toList();
  }

  /** How many places have a hazard under any rule, also one that gives no finding. */
  public int places() {
    return (int) under(EnumSet.allOf(Basis.class), code::isAssembly).count();
  }

  private Stream<Hazard> found() {
    Set<Basis> needed = EnumSet.of(Basis.REQUIRED, Basis.NEWER_LLVM, Basis.ACROSS_CALLS);
    if (build.code().target().features().contains("xnack+")) {
      needed.add(Basis.XNACK);
    }
    OptionalInt compiler = compilerOfMachineCode();
    if (compiler.isEmpty()) {
      return under(needed, code::isAssembly);
    }
    Set<Basis> kept = EnumSet.copyOf(needed);
    kept.remove(Basis.ACROSS_CALLS);
    if (compiler.getAsInt() < NEWER_LLVM) {
      kept.remove(Basis.NEWER_LLVM);
    }
    Map<Integer, Hazard> byPlace = new TreeMap<>();
    Stream.concat(under(needed, inlineAssemblyOfListing()::get), under(kept, _ -> true))
        .forEach(hazard -> byPlace.putIfAbsent(hazard.index(), hazard));
    return byPlace.values().stream();
  }

  /**
   * The version of the clang that a listing or a code object names; 0 if a code object names none.
   */
  private OptionalInt compilerOfMachineCode() {
    Matcher name =
        CLANG.matcher(
            build
                .code()
                .elf()
                .section(".comment")
                .map(ISO_8859_1::decode)
                .map(String::valueOf)
                .orElse(""));
    if (code.isMachineCode() && name.find()) {
      return OptionalInt.of(Integer.parseInt(name.group(1)));
    }
    return build.origin() == Build.Origin.LOADED ? OptionalInt.of(0) : OptionalInt.empty();
  }

  /** The instructions that stand between the marks which LLVM puts around inline assembly. */
  private BitSet inlineAssemblyOfListing() {
    List<String> lines =
        build.origin() == Build.Origin.ASSEMBLED ? build.source().lines().toList() : List.of();
    BitSet marked = new BitSet();
    boolean inside = false;
    for (int i = 0; i < lines.size(); i++) {
      inside = lines.get(i).contains("#ASMSTART") || (inside && !lines.get(i).contains("#ASMEND"));
      marked.set(i + 1, inside);
    }
    BitSet instructions = new BitSet();
    for (int i = 0; i < flow.code.size(); i++) {
      int line = flow.code.get(i).line();
      instructions.set(
          i, line > 0 && marked.get(line) && flow.code.get(i).isNamedIn(lines.get(line - 1)));
    }
    return instructions;
  }

  private Stream<Hazard> under(Set<Basis> bases, IntPredicate suspects) {
    // The rules are those of the processors whose instructions the table of opcodes lists.
    if (processor.opcodeColumn().isEmpty()
        || IntStream.range(0, flow.code.size()).noneMatch(suspects)) {
      return Stream.empty();
    }
    KernelDescriptor.Registers given =
        build.code().descriptor(symbol).registers(processor, flow.waveSize);
    return Stream.concat(
        Hazards.of(flow, processor, bases, suspects).stream(),
        Hazards.shiftsByLastVgpr(flow, processor, given.vgprs() + given.agprs()).stream()
            .filter(hazard -> suspects.test(hazard.index())));
  }

  /** Names a hazard by what stays the same when other lines are edited. */
  private String waiver(Hazard hazard) {
    return WAIVER
        + (hazard.register() < 0 ? "" : Effects.name(hazard.register()) + " ")
        + cause(hazard).map(cause -> "from " + cause.mnemonic() + " ").orElse("")
        + "to "
        + flow.code.get(hazard.index()).mnemonic();
  }

  private Optional<Instruction> cause(Hazard hazard) {
    return Optional.of(hazard.cause()).filter(cause -> cause >= 0).map(flow.code::get);
  }

  private Complaint complaint(Hazard hazard) {
    return new Complaint(
        flow.code.get(hazard.index()),
        "A hazard: %s%s.%s"
            .formatted(
                hazard.register() < 0 ? "" : Effects.name(hazard.register()) + " ",
                hazard.reason(),
                hazard.fix().isEmpty()
                    ? ""
                    : " Put " + String.join(" and ", hazard.fix()) + " before this."),
        cause(hazard));
  }
}
