package org.wavebook.runtime;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.base.Internal;
import org.wavebook.base.text.Suggestions;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.AssemblyHazards;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.Content;
import org.wavebook.compiler.api.Declarations;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.HostFlags;
import org.wavebook.compiler.api.JavaFrontEnd;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.client.KernelCompiler;
import org.wavebook.compiler.client.OlderCompiler;
import org.wavebook.isa.Target;
import org.wavebook.runtime.internal.memory.ModuleData;
import org.wavebook.runtime.spi.Backend;

/**
 * A compiled source and the kernels in it. It compiles itself again for each further target, unless
 * it is assembly or a finished code object.
 */
public final class Program {
  private final Source source;
  private final Target target;

  /** The only targets that it has code for; empty if it can be compiled for any. */
  private final List<Target> bound;

  private final Map<String, LoadedProgram.Assignment> assignments;

  /** A host program or library has a code object for each of its translation units. */
  private final List<Program> otherUnits = new ArrayList<>();

  private final Map<Architecture, Build> builds = new ConcurrentHashMap<>();
  private final Map<Map.Entry<Target, String>, Program> instrumented = new ConcurrentHashMap<>();
  private final Map<Backend, LoadedProgram> modules = new ConcurrentHashMap<>();

  /** False where the user named the toolchain, and so wants its errors. */
  private final boolean allowsOlderCompiler;

  /** The architectures for which the default toolchain failed, and the older one did not. */
  private final Map<Architecture, OlderCompiler> olderCompilers = new ConcurrentHashMap<>();

  /** Null where the language has no host code. */
  private HostRunner.@Nullable Inputs host;

  private Program(
      Source source,
      Target target,
      List<Target> bound,
      Map<String, LoadedProgram.Assignment> assignments,
      boolean allowsOlderCompiler) {
    this.allowsOlderCompiler = allowsOlderCompiler;
    this.source = source;
    this.target = target;
    this.bound = bound;
    this.assignments = assignments;
    build(target);
  }

  /**
   * Compiles HIP source for the current device.
   *
   * @param flags such as {@code -O2} or {@code -DTILE=16}
   * @throws org.wavebook.compiler.CompileException if it does not compile
   */
  public static Program hip(String source, String... flags) {
    return of(Language.HIP, source, null, flags);
  }

  /** Compiles HIP source for {@code target}, whatever the current device is. */
  public static Program hip(String source, Target target, String... flags) {
    return of(Language.HIP, source, target, flags);
  }

  /**
   * Compiles a source in any language. For a bare assembly body, give a flag such as {@code
   * --signature=twice(int* out, int n)}.
   *
   * @param target null for the one that the source names, or else the current device's
   */
  public static Program of(
      Language language, String source, @Nullable Target target, String... flags) {
    return of(Sources.of(language, source, List.of(flags)), target, flags).alone(flags);
  }

  /** Compiles a file, or loads it if it is a code object, an offload bundle or hipcc's output. */
  public static Program of(Language language, Path file, @Nullable Target target, String... flags) {
    List<Source> units = Sources.of(language, file, List.of(flags));
    List<Program> programs = units.stream().map(unit -> of(unit, target, flags)).toList();
    return units.getFirst().content() instanceof Content.CodeObjects
        ? joined(ProgramFiles.finished(file, programs))
        : programs.getFirst().alone(flags);
  }

  /**
   * Compiles the files of one program for the current device: HIP, CUDA, C++ and C, with objects
   * and libraries for the linker; or loads the one executable that hipcc has built. With {@code
   * -fgpu-rdc}, device code may use functions and variables of other files.
   */
  public static Program of(List<Path> files, String... flags) {
    Target target =
        offloadTarget(Flags.check(List.of(flags), Language.HIP))
            .orElseGet(() -> Devices.current().target());
    return joined(
        ProgramFiles.of(
            files,
            List.of(flags),
            unit -> of(unit, unit.language() == Language.HIP ? target : null, flags)));
  }

  private static Program joined(ProgramFiles files) {
    Program first = files.deviceCode().getFirst();
    files.deviceCode().stream().skip(1).forEach(first.otherUnits::add);
    first.host = files.host();
    return first;
  }

  /** Notes that a source in HIP is all of its program. */
  private Program alone(String[] flags) {
    if (source.language() == Language.HIP) {
      host =
          new HostRunner.Inputs(
              List.of(new HostRunner.Unit(source(), 0)),
              HostFlags.of(List.of(flags)).relocatable(false),
              null);
    }
    return this;
  }

  /** Compiles the {@code @Global} methods of a class for the current device. */
  public static Program of(Class<?> type, String... flags) {
    return of(JavaFrontEnd.find().capture(type, List.of(flags)), null, flags);
  }

  /** The same for {@code target}, whatever the current device is. */
  public static Program of(Class<?> type, Target target, String... flags) {
    return of(JavaFrontEnd.find().capture(type, List.of(flags)), target, flags);
  }

  static Program of(Source source, @Nullable Target wanted, String[] flags) {
    List<Target> own = Sources.targetsOf(source);
    Target target = wanted == null ? defaultTarget(source) : wanted;
    List<Target> bound = source.language() == Language.GCN && own.isEmpty() ? List.of(target) : own;
    return new Program(
        source, target, bound, new ConcurrentHashMap<>(), !namesToolchain(List.of(flags)));
  }

  private static boolean namesToolchain(List<String> flags) {
    return flags.stream().anyMatch(flag -> flag.startsWith("--toolchain"));
  }

  /** The target that a source or its flags name, or else the current device's. */
  @Internal
  public static Target defaultTarget(Source source) {
    List<Target> own = Sources.targetsOf(source);
    return offloadTarget(source.flags())
        .orElseGet(
            () -> {
              Target current = own.size() == 1 ? own.getFirst() : Devices.current().target();
              return own.isEmpty() || fitting(own, current).isPresent() ? current : own.getFirst();
            });
  }

  /** The kernels, in source order. */
  public List<Kernel> kernels() {
    return Stream.concat(
            build(target).kernels().stream().map(k -> new Kernel(this, k, target)),
            otherUnits.stream().flatMap(unit -> unit.kernels().stream()))
        .toList();
  }

  /**
   * The kernel with this name. A template instance is named like {@code scale<float>}, or just
   * {@code scale} if it is the only one.
   */
  public Kernel kernel(String name) {
    List<Kernel> matches = kernels().stream().filter(k -> k.isNamed(name)).toList();
    if (matches.size() == 1) {
      return matches.getFirst();
    } else if (matches.isEmpty()) {
      throw missing("kernel", name, kernels().stream().map(Kernel::name).toList());
    }
    throw new WavebookException(
        "\"%s\" could be any of %s."
            .formatted(name, matches.stream().map(Kernel::signature).toList()));
  }

  /** The {@code __device__} or {@code __constant__} variable with this name. */
  public Variable variable(String name) {
    List<Declarations.Global> all = build(target).declarations().variables();
    return all.stream()
        .filter(global -> global.name().equals(name) || global.symbol().equals(name))
        .map(global -> new Variable(this, global))
        .findFirst()
        .orElseThrow(
            () -> missing("variable", name, all.stream().map(Declarations.Global::name).toList()));
  }

  private static WavebookException missing(String kind, String name, List<String> names) {
    return new WavebookException(
        "There is no %s \"%s\".%s This source has %s."
            .formatted(kind, name, Suggestions.didYouMean(name, names), names));
  }

  /**
   * Runs {@code main()} as a child process, on the current device. Its output is printed as it
   * comes, and it reads {@code System.in}.
   *
   * @throws org.wavebook.compiler.CompileException if the host code does not compile or link
   */
  public ProgramRun run(String... args) {
    return run(List.of(args), false);
  }

  /** The same; with {@code ownStreams} the program has this process's standard streams. */
  @Internal
  public ProgramRun run(List<String> args, boolean ownStreams) {
    HostRunner.Inputs inputs = host;
    if (inputs == null) {
      throw new WavebookException(
          "Only HIP and CUDA source, or a program that hipcc has built, has a main() to run.");
    }
    List<Program> units = Stream.concat(Stream.of(this), otherUnits.stream()).toList();
    return Recording.ofProgram(
        checked ->
            HostRunner.find()
                .run(new HostRunner.Request(inputs, units, args, checked, ownStreams)));
  }

  /** The compiler's warnings and notices, and the hazards of any assembly; or "". */
  public String warnings() {
    OlderCompiler older = olderCompilers.get(new Architecture.Amd(target));
    String notice = older == null ? "" : older.notice();
    return Stream.concat(
            Stream.of(notice, build(target).warnings(), AssemblyHazards.warnings(build(target))),
            otherUnits.stream().map(Program::warnings))
        .filter(text -> !text.isBlank())
        .distinct()
        .collect(Collectors.joining("\n"))
        .strip();
  }

  @Override
  public String toString() {
    return String.join("\n", kernels().stream().map(Kernel::toString).toList());
  }

  Source source() {
    return source(new Architecture.Amd(target));
  }

  /** The source, with the toolchain that has built it for an architecture, or would try first. */
  Source source(Architecture architecture) {
    OlderCompiler older = olderCompilers.get(architecture);
    return older == null ? source : older.source();
  }

  /** A variant of this program, which shares the values of its variables. */
  Program with(Source changed, Target shown) {
    boolean sameToolchain =
        changed.toolchain().equals(source(new Architecture.Amd(shown)).toolchain());
    return new Program(changed, shown, bound, assignments, allowsOlderCompiler && sameToolchain);
  }

  /** The variant that has further flags, for a target unless they name another. */
  Program withFlags(List<String> more, Target shown) {
    Source changed = source(new Architecture.Amd(shown)).withFlags(more);
    Target wanted = offloadTarget(Flags.check(more, changed.language())).orElse(shown);
    return new Program(
        changed, wanted, bound, assignments, allowsOlderCompiler && !namesToolchain(more));
  }

  @SuppressWarnings("ReferenceEquality") // Variants have the same map.
  boolean isVariantOf(Program other) {
    return assignments == other.assignments;
  }

  /** Of the targets of --offload-arch, the one that the current device runs, or else the first. */
  static Optional<Target> offloadTarget(List<String> flags) {
    List<Target> named = Flags.offloadArchs(flags).stream().map(Target::of).toList();
    return named.size() < 2
        ? named.stream().findFirst()
        : fitting(named, Devices.current().target()).or(() -> Optional.of(named.getFirst()));
  }

  /** Code for a processor itself is preferred to code for its generic target. */
  private static Optional<Target> fitting(List<Target> candidates, Target device) {
    return candidates.stream()
        .filter(own -> device.subtarget().runsCodeFor(own.subtarget()) && !contradict(own, device))
        .min(Comparator.comparing(own -> !own.processor().equals(device.processor())));
  }

  /** The values that Java has given its variables, by symbol. */
  Map<String, LoadedProgram.Assignment> assignments() {
    return assignments;
  }

  void assign(String symbol, LoadedProgram.Assignment assignment) {
    assignments.put(symbol, assignment);
  }

  /** The value that Java last gave the variable with this symbol. */
  LoadedProgram.@Nullable Assignment assignment(String symbol) {
    return assignments.get(symbol);
  }

  Build.Amd build(Target wanted) {
    return (Build.Amd) build(new Architecture.Amd(wanted));
  }

  Build build(Architecture architecture) {
    return builds.computeIfAbsent(architecture, this::compile);
  }

  private Build compile(Architecture architecture) {
    Architecture own = ownFor(architecture);
    try {
      return KernelCompiler.shared().compile(source, own);
    } catch (CompileException failure) {
      OlderCompiler older =
          OlderCompiler.after(source.on(own), failure)
              .filter(_ -> allowsOlderCompiler)
              .orElseThrow(() -> failure);
      try {
        Build build = KernelCompiler.shared().compile(older.source(), own);
        olderCompilers.put(architecture, older);
        return build;
      } catch (CompileException _) {
        throw failure;
      }
    }
  }

  /**
   * Machine code fits a device that runs its processor's code, unless the two set a feature
   * differently.
   */
  private Architecture ownFor(Architecture wanted) {
    if (bound.isEmpty()) {
      return wanted;
    }
    return (wanted instanceof Architecture.Amd(Target device)
            ? fitting(bound, device)
            : Optional.<Target>empty())
        .<Architecture>map(Architecture.Amd::new)
        .orElseThrow(
            () ->
                new WavebookException(
                    "This is machine code for %s, so it cannot run on %s."
                        .formatted(
                            String.join(" and ", bound.stream().map(Target::toString).toList()),
                            wanted)));
  }

  private static boolean contradict(Target one, Target other) {
    return one.features().stream()
        .anyMatch(
            f ->
                other
                    .features()
                    .contains(f.endsWith("+") ? f.replace('+', '-') : f.replace('-', '+')));
  }

  /**
   * A compiled kernel, built again with a flag that instruments it for the checks.
   *
   * @throws WavebookException if there can be no such build; the message is a clause that says why
   */
  Backend.Function instrumented(Kernel kernel, Backend emulator, String flag) {
    Architecture architecture = emulator.info().architecture();
    if (!source.on(architecture).toolchain().inProcess()) {
      throw new WavebookException("the toolchain has no shared libLLVM");
    }
    Target built = ((Build.Amd) build(architecture)).code().target();
    Source marked = source(architecture).withFlags(List.of(flag));
    return instrumented
        .computeIfAbsent(
            Map.entry(built, flag), _ -> new Program(marked, built, bound, assignments, false))
        .loadedOn(emulator)
        .function(kernel.signatureFor(architecture).symbol());
  }

  Backend.LoadedModule loadedOn(Backend backend) {
    return loaded(backend).with(assignments);
  }

  ModuleData dataOn(Backend backend) {
    return loaded(backend).data();
  }

  private LoadedProgram loaded(Backend backend) {
    return modules.computeIfAbsent(
        backend, _ -> LoadedProgram.of(build(backend.info().architecture()), backend));
  }
}
