package org.wavebook.compiler.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Content;
import org.wavebook.compiler.api.Declarations;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.IrModule;
import org.wavebook.compiler.api.Protocol;
import org.wavebook.compiler.api.Protocol.Compiled;
import org.wavebook.compiler.api.Protocol.Request;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.api.Specialization;
import org.wavebook.compiler.edit.CDeclarations;
import org.wavebook.isa.Target;
import org.wavebook.isa.abi.Elf;
import org.wavebook.isa.abi.KernelMetadata;
import org.wavebook.isa.object.CodeObject;
import org.wavebook.isa.processor.Feature;

/** Takes a source through a front end, the {@link Stages} and the linker, to a loadable image. */
final class Pipeline {
  /** What is done with a module that a front end has made. */
  private interface Rest<T> {
    T apply(Job job, FrontEnds.Output front, Stages stages) throws IOException;
  }

  private final Toolbox tools;
  private final Clang clang;
  private final FrontEnds frontEnds;
  private final MachineCode machineCode;

  Pipeline(Toolbox tools) {
    this.tools = tools;
    clang = new Clang(tools);
    frontEnds = new FrontEnds(tools, clang);
    machineCode = new MachineCode(tools);
  }

  Compiled compile(Request request) throws IOException {
    Source source = request.source();
    Machine machine = machine(request);
    Optional<String> signature = Flags.last(source.flags(), Flags.SIGNATURE);
    GivenSignature given = signature.isPresent() ? layOut(signature.get(), request) : null;
    try {
      if (source.language() == Language.GCN) {
        return machineCode.build(request, machine, given);
      }
      Compiled compiled = throughIr(request, machine, null, this::finish);
      return given == null ? compiled : given.applyTo(compiled);
    } catch (CompileException e) {
      throw new CompileAdvice(tools, source, machine).explain(e);
    }
  }

  /** Goes as far as the code generator, under the recorder's eyes. */
  void watch(Request request, PassRecorder recorder) throws IOException {
    throughIr(
        request,
        machine(request),
        recorder,
        (_, _, stages) -> {
          stages.optimise();
          return stages.object();
        });
  }

  /** The body of the cell that defines a kernel again. */
  String edit(Protocol.Edit edit) throws IOException {
    Request request = edit.request();
    if (request.source().language() != Language.GCN) {
      Machine machine = machine(request);
      try {
        return throughIr(request, machine, null, new CellWriter(tools, edit, machine)::write);
      } catch (CompileException e) {
        // Functions may differ in whether they name the halves of registers, which one file cannot.
        // The disassembler spells them alike.
        if (edit.ir() || !edit.values().isEmpty() || !machine.subtarget().has(Feature.TRUE16)) {
          throw e;
        }
      }
    }
    Compiled loaded = compile(request);
    var code = new CodeObject(Target.of(request.architecture()), loaded.image(), loaded.code());
    Machine machine =
        Machine.of(
            new Architecture.Amd(code.target()),
            List.of("-mwavefrontsize" + code.metadata(edit.symbol()).waveSize()));
    return new CellWriter(tools, edit, machine)
        .write(code, Objects.requireNonNullElse(loaded.debugSource(), request.source().text()));
  }

  /** The source variables of a code object's functions. */
  Serializable variables(Protocol.Variables asked) throws IOException {
    Request request = asked.request();
    return throughIr(request, machine(request), null, new VariableReader(tools, asked)::read);
  }

  private Machine machine(Request request) throws IOException {
    Source source = request.source();
    Machine machine = Machine.of(Architecture.of(request.architecture()), source.flags());
    if (!machine.isAmd()
        && source.language() != Language.HIP
        && source.language() != Language.JAVA) {
      throw new CompileException(
          "Only HIP and Java run on an NVIDIA GPU. Run this kernel on the device emulator:gfx942.");
    } else if (!tools.toolchain().inProcess()
        && (source.language() == Language.JAVA
            || !source.specialization().equals(Specialization.NONE))) {
      throw new CompileException(
          "Java kernels and specialising need a toolchain with a shared libLLVM of version 20 to 24, and %s has none. Use llvm23."
              .formatted(tools.toolchain()));
    }
    clang.requireProcessor(machine);
    return machine;
  }

  private <T> T throughIr(
      Request request, Machine machine, @Nullable PassRecorder recorder, Rest<T> rest)
      throws IOException {
    Source source = request.source();
    List<String> options = Flags.values(source.flags(), Flags.LLVM);
    if (!options.isEmpty() && tools.toolchain().inProcess()) {
      clang.checkLlvmOptions(options);
      Llvm.setOptions(options);
    }
    try (BackEnd backEnd = new BackEnd(machine, source.flags())) {
      var libraries =
          new Libraries(request.libraries().preferring(tools.toolchain()), source, machine);
      Job job =
          new Job(source, machine, backEnd, libraries, new FileDependencies(source), recorder);
      FrontEnds.Output front = frontEnds.run(job);
      return rest.apply(
          job,
          front,
          tools.toolchain().inProcess()
              ? new LibraryStages(job, tools)
              : new ClangStages(job, tools, input(source)));
    }
  }

  /** The front end's module in a form that the toolchain's clang can read. */
  private Path input(Source source) throws IOException {
    return source.language() != Language.LLVM
        ? clang.bitcode()
        : Files.write(
            clang.bitcode(),
            source.content() instanceof Content.Bitcode(byte[] bytes)
                ? bytes
                : source.text().getBytes(UTF_8));
  }

  private Compiled finish(Job job, FrontEnds.Output front, Stages stages) throws IOException {
    LdsInitialisers.expand(job.backEnd().module());
    IrReader reader = new IrReader(front.mainFile());
    Map<String, Set<IrModule.SourceTrait>> traits =
        job.machine().isAmd() ? SourceTraits.ofKernels(job.backEnd().module()) : Map.of();
    Set<IrModule.Marked> marks = IrMarks.mathsCalls(job.backEnd().module(), reader);
    Optional<String> block = Flags.last(job.source().flags(), Flags.RECORD_BOUNDS);
    if (block.isPresent() && job.machine().isAmd()) {
      BoundsInstrumenter.apply(
          job.backEnd(),
          new IrReader(front.mainFile()),
          Stream.of(block.get().split(",")).map(Integer::valueOf).toList());
    } else if (job.source().flags().contains(Flags.MARK_UNWRITTEN) && job.machine().isAmd()) {
      StructLayouts layouts = new StructLayouts(job.backEnd().module());
      VariableFiller.apply(job.backEnd().module(), layouts);
      CopyBrackets.apply(job.backEnd(), layouts);
    }
    stages.optimise();
    job.libraries().requireDefinitions(job.backEnd(), reader);
    Declarations declarations =
        front.declarations().with(EffectsReader.read(job.backEnd().module()));
    Machine machine = job.machine();
    if (!machine.isAmd()) {
      byte[] ptx = stages.assembly().getBytes(UTF_8);
      return new Compiled(
          declarations,
          IrModule.NONE,
          ptx,
          List.of(),
          front.warnings(),
          job.files().digests(),
          null);
    }
    IrModule ir = reader.read(job.backEnd().module(), traits, marks);
    EffectsReader.exportStatics(job.backEnd().module());
    String assembly;
    byte[] image;
    try {
      assembly = machine.subtarget().has(Feature.GCN3_ENCODING) ? "" : stages.assembly();
      image = new Assembler(tools).link(stages.object());
    } catch (CompileException e) {
      throw InlineAssembly.placed(e, job, reader);
    }
    List<CodeObject.Disassembled> code = machineCode.decode(image, assembly, machine);
    Aliases.refuseMisleading(
        ir.text()
            .lines()
            .filter(line -> line.contains(" asm "))
            .flatMap(line -> Stream.of(line.split("\\\\0A", -1))),
        code,
        machine);
    return new Compiled(
        declarations,
        ir,
        image,
        machineCode.locate(image, code, front.mainFile()),
        (front.warnings() + "\n" + stages.warnings()).strip(),
        job.files().digests(),
        front.mainFile().text());
  }

  /** The compiler types and lays out the arguments, for an empty kernel of the same signature. */
  private GivenSignature layOut(String signature, Request request) throws IOException {
    Source source = request.source();
    Source empty =
        new Source(
            "signature",
            new Content.Text(Language.HIP, CDeclarations.stub(signature, source.text())),
            source.folder(),
            List.of(),
            Specialization.NONE,
            source.toolchain());
    Compiled stub = compile(new Request(empty, request.architecture(), request.libraries()));
    Declarations declared = stub.declarations();
    if (declared.kernels().size() != 1) {
      throw new CompileException("A signature names one kernel, as in twice(int* out, int n).");
    }
    return new GivenSignature(
        CDeclarations.interpret(declared.kernels().getFirst()),
        declared.variables(),
        KernelMetadata.of(new Elf(stub.image())).getFirst(),
        source.text().lines().map(String::strip).anyMatch(CDeclarations.COOPERATIVE::equals));
  }
}
