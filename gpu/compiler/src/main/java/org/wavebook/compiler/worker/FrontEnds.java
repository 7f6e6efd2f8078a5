package org.wavebook.compiler.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.llvm.LLVM.LLVMMetadataRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMValueRef;
import org.bytedeco.llvm.global.LLVM;
import org.wavebook.base.files.TextFiles;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.Content;
import org.wavebook.compiler.api.Declarations;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.JavaFrontEnd;
import org.wavebook.compiler.api.Source;

/** Gives a job's back end the unoptimised module of its source, whatever the language. */
final class FrontEnds {
  /** What a front end says beside the module. */
  record Output(Declarations declarations, String warnings, MainFile mainFile) {}

  static final List<String> OPENCL =
      List.of(
          "-x",
          "cl",
          "-cl-std=CL2.0",
          "-finclude-default-header",
          "-fdeclare-opencl-builtins",
          "-cl-uniform-work-group-size");

  /** Newer clangs dropped these, and an {@code #if} silently takes a missing macro for 0. */
  private static final List<String> WAVE_SIZE_MACROS =
      List.of("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__");

  /** From version 21 clang moves an OpenCL kernel's body into a function that the kernel calls. */
  private static final String OPENCL_BODY = "__clang_ocl_kern_imp_";

  private final Toolbox tools;
  private final Clang clang;
  private final HipFrontEnd hip;

  FrontEnds(Toolbox tools, Clang clang) {
    this.tools = tools;
    this.clang = clang;
    hip = new HipFrontEnd(tools, clang);
  }

  Output run(Job job) throws IOException {
    return switch (job.source().language()) {
      case HIP -> hip(job);
      case OPENCL -> throughClang(job.source(), job);
      case JAVA -> java(job);
      case LLVM -> {
        MainFile main = IrFrontEnd.read(job.source(), job.machine(), job.backEnd(), job.files());
        yield new Output(IrTypes.read(job.backEnd().module()), "", main);
      }
      case GCN -> throw new IllegalArgumentException("Assembly has no front end");
    };
  }

  private static Output java(Job job) {
    Machine machine = job.machine();
    var back =
        new JavaFrontEnd.Back(
            machine.triple(),
            job.backEnd().dataLayout(),
            machine.waveSize(),
            machine.permutesInHalves());
    var java = JavaFrontEnd.find().translate(job.source(), back);
    job.backEnd().parse(java.bitcode(), job.source().name());
    machine.mark(job.backEnd().module());
    return new Output(java.declarations(), "", MainFile.of(job.source()));
  }

  /** A whole file may keep its kernels behind a macro that its build script defines. */
  private Output hip(Job job) throws IOException {
    Source source = job.source();
    Output plain = throughClang(source, job);
    if (!plain.declarations().kernels().isEmpty()) {
      return plain;
    }
    List<String> macros =
        Guards.ofFirstKernel(source.text()).stream()
            .filter(
                name ->
                    source.flags().stream()
                        .noneMatch(flag -> flag.matches("-[DU]" + name + "\\b.*")))
            .map(name -> "-D" + name)
            .toList();
    if (macros.isEmpty()) {
      return plain;
    }
    try {
      Output open = throughClang(source.withFlags(macros), job);
      if (!open.declarations().kernels().isEmpty()) {
        String note =
            "note: compiled with %s, without which there is no kernel.\n"
                .formatted(String.join(" ", macros));
        return new Output(open.declarations(), (note + open.warnings()).strip(), open.mainFile());
      }
    } catch (CompileException e) {
      // The macros were a guess, so the source stands as it was given.
    }
    return throughClang(source, job);
  }

  private Output throughClang(Source source, Job job) throws IOException {
    String warnings;
    if (source.language() == Language.HIP) {
      warnings = hip.compile(source, job.machine(), devicePass(source, job), job.files());
    } else {
      List<String> language = new ArrayList<>(OPENCL);
      WAVE_SIZE_MACROS.forEach(name -> language.add("-D" + name + "=" + job.machine().waveSize()));
      warnings = clang.compile(source, job.machine(), language);
      job.files().addRule(clang.dependencies());
    }
    if (tools.toolchain().major() > Llvm.major()) {
      throw new CompileException(
          "Wavebook reads the output of %s with LLVM %s, which is too old for it."
              .formatted(tools.toolchain(), Llvm.major()));
    }
    job.backEnd().parse(Files.readAllBytes(clang.bitcode()), source.name());
    for (String file : Flags.values(source.flags(), Flags.DEVICE_LINK)) {
      warnings = (warnings + "\n" + linkUnit(Path.of(file), source, job)).strip();
    }
    LLVMModuleRef module = job.backEnd().module();
    LLVM.LLVMSetSourceFileName(module, source.name(), source.name().getBytes(UTF_8).length);
    Ir.verify(
        module,
        "%s: error: LLVM %s rejects this code. Check the types of any intrinsic that it declares:"
            .formatted(source.name(), Llvm.major()));
    if (source.language() == Language.OPENCL) {
      unplaceCallsOfBodies(module);
    }
    return new Output(DebugTypes.read(module), warnings, MainFile.of(source));
  }

  private static HipFrontEnd.Pass devicePass(Source source, Job job) {
    boolean relocatable = Flags.last(source.flags(), Flags.DEVICE_LINK).isPresent();
    return HipFrontEnd.Pass.device(source, job.machine(), relocatable);
  }

  /** Links in the device code of a further translation unit, and returns its warnings. */
  private String linkUnit(Path file, Source first, Job job) throws IOException {
    job.files().add(file);
    if (!Files.isRegularFile(file)) {
      throw new CompileException("There is no file " + file + ".");
    }
    Source unit =
        new Source(
            String.valueOf(file.getFileName()),
            new Content.Text(Language.HIP, TextFiles.decodeCode(Files.readAllBytes(file), file)),
            String.valueOf(file.toAbsolutePath().getParent()),
            first.flags(),
            first.specialization(),
            first.toolchain());
    String warnings = hip.compile(unit, job.machine(), devicePass(unit, job), job.files());
    job.backEnd().linkText(Files.readAllBytes(clang.bitcode()));
    return warnings;
  }

  /**
   * That call is not in the source, so it must not claim the whole body for the kernel's line. The
   * function is made internal, so that it goes once it is inlined, at -O0 too.
   */
  private static void unplaceCallsOfBodies(LLVMModuleRef module) {
    for (LLVMValueRef kernel : Ir.functions(module).stream().filter(Ir::isKernel).toList()) {
      LLVMMetadataRef scope = LLVM.LLVMGetSubprogram(kernel);
      for (LLVMValueRef call : Ir.instructions(kernel)) {
        if (scope != null
            && LLVM.LLVMIsACallInst(call) != null
            && Ir.name(LLVM.LLVMGetCalledValue(call)).equals(OPENCL_BODY + Ir.name(kernel))) {
          Ir.setLineZero(call, scope);
          LLVM.LLVMSetLinkage(LLVM.LLVMGetCalledValue(call), LLVM.LLVMInternalLinkage);
        }
      }
    }
  }
}
