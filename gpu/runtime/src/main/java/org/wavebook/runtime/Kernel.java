package org.wavebook.runtime;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.wavebook.WavebookException;
import org.wavebook.base.Internal;
import org.wavebook.base.text.Suggestions;
import org.wavebook.compiler.Toolchain;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.DataType;
import org.wavebook.compiler.api.Signature;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.api.Specialization;
import org.wavebook.isa.Resources;
import org.wavebook.isa.Target;
import org.wavebook.isa.object.CodeObject;

/**
 * A GPU kernel. It is immutable. Its IR, assembly and code object are those of its {@link
 * #target()}; a launch compiles it for the device that holds the buffers.
 */
public final class Kernel {
  private final Program program;
  private final Signature signature;
  private final Target target;

  Kernel(Program program, Signature signature, Target target) {
    this.program = program;
    this.signature = signature;
    this.target = target;
  }

  /** The name in the source, such as {@code saxpy} or {@code scale<float>}. */
  public String name() {
    return signature.name();
  }

  /** The name with the parameters. */
  public String signature() {
    return signature.toString();
  }

  /** Each parameter that a launch gives, with its type. */
  @Internal
  public List<String> parameters() {
    return signature.parameters().stream().map(Signature.Parameter::toString).toList();
  }

  /** The target that it was compiled for. */
  public Target target() {
    return target;
  }

  /** The same kernel, compiled for another target. */
  public Kernel forTarget(Target other) {
    return new Kernel(program, signatureFor(new Architecture.Amd(other)), other);
  }

  /**
   * The same kernel, compiled again with these flags after its own. A later {@code -D} or {@code
   * -O} replaces an earlier one.
   */
  public Kernel withFlags(String... flags) {
    return withFlags(List.of(flags), target);
  }

  /** The toolchain that compiled it or, for a finished code object, that decoded it. */
  public Toolchain toolchain() {
    return new Toolchain(builtSource().on(new Architecture.Amd(target)).toolchain());
  }

  /**
   * The same kernel, compiled by {@code llvm23}, {@code builtin}, {@code rocm} or a folder's clang.
   */
  public Kernel withToolchain(String name) {
    return withToolchain(Toolchain.of(name));
  }

  /** The same kernel, compiled by another toolchain. */
  public Kernel withToolchain(Toolchain other) {
    return other.equals(toolchain())
        ? this
        : sameIn(program.with(program.source().with(other.installation()), target));
  }

  /**
   * This kernel with a parameter's value folded in, and optimised again. It is launched with the
   * same arguments, and refuses another value.
   *
   * @param name a number parameter, or {@code blockDim} with a size or an {@code int[]} of up to
   *     three
   */
  public Kernel specialize(String name, Object value) {
    if (isMachineCode()) {
      throw new WavebookException(
          "Only a kernel that has IR can be specialised, and this one is machine code.");
    }
    Specialization old = specialization();
    Map<Integer, Long> values = new HashMap<>(old.values());
    List<Integer> block = old.block();
    List<String> names = signature.parameters().stream().map(Signature.Parameter::name).toList();
    int index = names.indexOf(name);
    if (index >= 0
        && signature.parameters().get(index).type() instanceof DataType.Primitive number) {
      values.put(index, Encoder.scalar(number.scalar(), value, Arguments.place(signature, index)));
    } else if (index >= 0) {
      throw Arguments.place(signature, index).refuse("is no number, so it cannot be specialised.");
    } else if (name.equals("blockDim")) {
      block = LaunchConfig.blockOf(value);
    } else {
      throw new WavebookException(
          "%s has no parameter \"%s\".%s The block size is named blockDim."
              .formatted(signature, name, Suggestions.didYouMean(name, names)));
    }
    return new Kernel(
        program.with(
            builtSource().with(new Specialization(signature.symbol(), values, block)), target),
        signature,
        target);
  }

  /** The {@code __device__} or {@code __constant__} variable of its program that has this name. */
  public Variable variable(String name) {
    return program.variable(name);
  }

  /** The registers and memory that it uses. */
  public Resources resources() {
    return build().code().resources(signature.symbol());
  }

  /** The source of its program; for another compiler's output, the file that its DWARF names. */
  public String source() {
    return build().source();
  }

  /** Whether it came as assembly or as a code object, and so has no IR and fixed targets. */
  public boolean isMachineCode() {
    return build().origin() != Build.Origin.COMPILED;
  }

  /** The optimised LLVM IR of its program, as a complete module; "" for machine code. */
  public String ir() {
    return build().ir().text();
  }

  /** The disassembly of this kernel, and of the functions that it calls. */
  public String assembly() {
    return build().assembly(signature.symbol()).stream()
        .map(line -> line.text() + "\n")
        .collect(Collectors.joining());
  }

  /** The code object of its program, as the bytes of an {@code .hsaco} file. */
  public byte[] codeObject() {
    return build().image();
  }

  /**
   * Writes its code object, its source with the flags, and a C++ header and a Python module that
   * launch it. A file that no export wrote is never replaced.
   *
   * @param targets several make an offload bundle; none means its own
   * @return the files
   */
  public List<Path> export(Path folder, Target... targets) {
    return KernelExport.write(this, folder, List.of(targets));
  }

  /** The variant that a sweep of this kernel tried, such as {@code results.best()}. */
  public Kernel tuned(Trial trial) {
    return KernelExport.tuned(this, trial);
  }

  /** Its source, IR and assembly, line by line, each with the source line that it came from. */
  public KernelView view() {
    return new KernelView(
        this,
        KernelView.lines(build().ir().listing(signature.symbol())),
        KernelView.lines(build().assembly(signature.symbol())));
  }

  /** Its assembly as a complete {@code %%gcn} cell, which defines {@code NAME_edited}. */
  public KernelCell edit() {
    return edit(KernelCells.nameFor(this));
  }

  /** The same, defining a kernel of this name. */
  public KernelCell edit(String name) {
    return new KernelCells(this, name).assembly();
  }

  /** Its optimised IR as a complete {@code %%llvm} cell, which defines {@code NAME_edited}. */
  public KernelCell editIr() {
    return editIr(KernelCells.nameFor(this));
  }

  /** The same, defining a kernel of this name. */
  public KernelCell editIr(String name) {
    return new KernelCells(this, name).ir();
  }

  /** A launch of enough one-dimensional blocks for {@code workItems}. */
  public Launch over(long workItems) {
    return new Launch(this, LaunchConfig.over(workItems));
  }

  /** A launch of a one-dimensional grid of blocks. */
  public Launch grid(long x) {
    return grid(x, 1, 1);
  }

  /** A launch of a two-dimensional grid of blocks. */
  public Launch grid(long x, long y) {
    return grid(x, y, 1);
  }

  /** A launch of a three-dimensional grid of blocks. */
  public Launch grid(long x, long y, long z) {
    return new Launch(this, LaunchConfig.grid(x, y, z));
  }

  /** Kernels are equal if they are the same one of the same program, for the same target. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Kernel kernel
        && program.equals(kernel.program)
        && signature.equals(kernel.signature)
        && target.equals(kernel.target);
  }

  @Override
  public int hashCode() {
    return Objects.hash(program, signature, target);
  }

  @Override
  public String toString() {
    return signature() + ": " + resources();
  }

  Program program() {
    return program;
  }

  /** The same kernel, compiled with these flags after its own. They may change its types. */
  Kernel withFlags(List<String> more, Target other) {
    return sameIn(program.withFlags(more, other));
  }

  Kernel sameIn(Program changed) {
    return changed.kernels().stream()
        .filter(kernel -> kernel.signature.symbol().equals(signature.symbol()))
        .findFirst()
        .orElseGet(() -> sameUnderOtherSymbol(changed));
  }

  private Kernel sameUnderOtherSymbol(Program changed) {
    if (!specialization().equals(Specialization.NONE)) {
      throw new WavebookException(
          "These flags change the parameters that " + name() + " is specialised for.");
    }
    boolean named = changed.kernels().stream().anyMatch(kernel -> kernel.isNamed(name()));
    return changed.kernel(named ? name() : name().replaceFirst("<.*", ""));
  }

  /** Its program's source, with the toolchain that built it for this target. */
  Source builtSource() {
    return program.source(new Architecture.Amd(target));
  }

  Specialization specialization() {
    return program.source().specialization();
  }

  /** The one block size that it runs with, if it was specialised for one or declares one. */
  List<Integer> requiredBlock() {
    return build().code().metadata(signature.symbol()).requiredBlock();
  }

  boolean isNamed(String typed) {
    String wanted = typed.replace(" ", "");
    String own = name().replace(" ", "");
    return own.equals(wanted) || own.startsWith(wanted + "<") || signature.symbol().equals(wanted);
  }

  /** The preprocessor can give a kernel other parameters on another architecture. */
  Signature signatureFor(Architecture architecture) {
    for (Signature candidate : program.build(architecture).kernels()) {
      if (candidate.symbol().equals(signature.symbol())) {
        return candidate;
      }
    }
    throw new WavebookException(
        "Compiled for %s, this source has no kernel %s.".formatted(architecture, signature));
  }

  /** The functions of {@link #assembly()}. */
  List<CodeObject.Function> functions() {
    return build().functions(signature.symbol());
  }

  private Build.Amd build() {
    return program.build(target);
  }
}
