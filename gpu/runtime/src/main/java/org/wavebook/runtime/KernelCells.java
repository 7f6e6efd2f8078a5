package org.wavebook.runtime;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.wavebook.WavebookException;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.Toolchain;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.AssemblyHazards;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.Declarations;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.Protocol;
import org.wavebook.compiler.api.Signature;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.client.KernelCompiler;
import org.wavebook.compiler.edit.AssemblyCell;
import org.wavebook.compiler.edit.CDeclarations;
import org.wavebook.isa.Target;

/** Makes the {@link KernelCell} of a kernel. */
final class KernelCells {
  /** The flags that bear on assembling, and on generating code from optimised IR. */
  private static final Pattern FOR_ASSEMBLY =
      Pattern.compile("-m(wavefrontsize\\d+|cumode|tgsplit|code-object-version=\\d)");

  private static final Pattern FOR_IR = Pattern.compile(FOR_ASSEMBLY + "|-O.|-mllvm=.*");

  /** A larger value that Java has given a variable would drown the code. */
  private static final int MAX_VALUE_BYTES = 64 << 10;

  private final Kernel kernel;
  private final String name;
  private final Source source;
  private final Build.Amd build;
  private final Signature signature;

  /** {@code name} is that of the new kernel. */
  KernelCells(Kernel kernel, String name) {
    if (name.isEmpty() || !CDeclarations.identifier(name).equals(name)) {
      throw new WavebookException("\"" + name + "\" cannot be the name of a kernel.");
    }
    Architecture architecture = new Architecture.Amd(kernel.target());
    this.kernel = kernel;
    this.name = name;
    source = kernel.builtSource().on(architecture);
    build = kernel.program().build(kernel.target());
    signature = kernel.signatureFor(architecture);
  }

  /** The name of a kernel's edited form. */
  static String nameFor(Kernel kernel) {
    return CDeclarations.identifier(kernel.name() + "_edited").replace("__edited", "_edited");
  }

  KernelCell assembly() {
    if (build.origin() == Build.Origin.ASSEMBLED) {
      return renamed();
    }
    List<String> flags = new ArrayList<>(flags(FOR_ASSEMBLY));
    int waveSize = build.code().metadata(signature.symbol()).waveSize();
    if (build.origin() == Build.Origin.LOADED && waveSize != target().waveSize()) {
      flags.add("-mwavefrontsize" + waveSize);
    }
    return cell(Language.GCN, flags);
  }

  KernelCell ir() {
    if (kernel.isMachineCode()) {
      throw new WavebookException(
          kernel.name() + " came as machine code, so it has no IR. Its assembly can be edited.");
    }
    List<String> flags = new ArrayList<>(flags(FOR_IR));
    flags.add(Flags.NO_PASSES);
    return cell(Language.LLVM, flags);
  }

  private Target target() {
    return build.code().target();
  }

  private List<String> flags(Pattern wanted) {
    List<String> flags =
        new ArrayList<>(source.flags().stream().filter(wanted.asMatchPredicate()).toList());
    if (!source.toolchain().equals(Toolchain.current().installation())) {
      flags.add(Flags.TOOLCHAIN + source.toolchain().name());
    }
    return flags;
  }

  /** Assembly that a person wrote keeps its macros and comments. */
  private KernelCell renamed() {
    String text =
        AssemblyCell.rename(source.text(), signature.symbol(), name).replaceFirst("^\n", "");
    List<String> flags = flags(Pattern.compile(FOR_ASSEMBLY + "|-[DI].*"));
    if (!source.isCell()) {
      flags.add("-I" + source.folder());
    }
    var declared = new CDeclarations(signature, name, List.of());
    return Flags.last(source.flags(), Flags.SIGNATURE)
        .map(given -> name + given.substring(given.indexOf('(')))
        .map(given -> new KernelCell(Language.GCN, name, given, target(), flags, text))
        .orElseGet(
            () ->
                new KernelCell(
                    Language.GCN,
                    name,
                    declared.signature(),
                    target(),
                    flags,
                    declared.comments() + text));
  }

  private KernelCell cell(Language language, List<String> flags) {
    List<Declarations.Global> variables =
        build.declarations().variables().stream()
            .filter(v -> build.ir().reachedFrom(signature.symbol()).contains(v.symbol()))
            .toList();
    Map<String, byte[]> values = new HashMap<>();
    List<String> notes = new ArrayList<>();
    notes.add(
        "%s for %s, %s by %s. A comment with a number is that line of its source."
            .formatted(
                kernel.name(),
                target(),
                kernel.isMachineCode() ? "disassembled" : "compiled",
                kernel.toolchain()));
    notes.add(
        language == Language.GCN
            ? "The descriptor and the arguments' offsets are at the end. Each \"auto\" there follows your edits."
            : "It is optimised already. Without "
                + Flags.NO_PASSES
                + ", the optimiser runs again.");
    for (Declarations.Global variable : variables) {
      LoadedProgram.Assignment set = kernel.program().assignment(variable.symbol());
      if (set == null) {
        continue;
      }
      if (set.encoder.uses().isEmpty()
          && set.bytes.length <= MAX_VALUE_BYTES
          && source.toolchain().inProcess()) {
        values.put(variable.symbol(), set.bytes);
        notes.add(variable.name() + " starts with the value that Java had given it.");
      } else {
        notes.add(
            "warning: %s lacks the value that Java had given it. Use %s.variable(\"%1$s\").set(...)."
                .formatted(variable.name(), name));
      }
    }
    if (!kernel.specialization().values().isEmpty()) {
      notes.add(
          kernel.specialization().values().keySet().stream()
              .sorted()
              .map(index -> signature.parameters().get(index).name())
              .collect(
                  Collectors.joining(
                      ", ",
                      "warning: the code ignores what a launch gives for ",
                      ", being specialised.")));
    }
    if (build.syncsGrid(signature.symbol())) {
      notes.add(CDeclarations.COOPERATIVE.substring("; ".length()));
    }
    var declared = new CDeclarations(signature, name, variables);
    String code =
        KernelCompiler.shared()
            .ask(
                source,
                new Architecture.Amd(target()),
                request ->
                    new Protocol.Edit(
                        request, signature.symbol(), name, language == Language.LLVM, values),
                String.class);
    String comments = notes.stream().map(note -> "; " + note + "\n").collect(Collectors.joining());
    KernelCell cell =
        new KernelCell(
            language,
            name,
            declared.signature(),
            target(),
            flags,
            comments + declared.comments() + code);
    // This also puts the cell into the cache, for its first run.
    Program unedited = cell.program();
    if (language == Language.GCN) {
      String waivers = AssemblyHazards.waivers(build, signature.symbol(), unedited.build(target()));
      cell = waivers.isEmpty() ? cell : cell.withBody(cell.body().stripTrailing() + "\n" + waivers);
    }
    return KernelDiff.of(kernel, unedited.kernel(name)).isSame()
        ? cell
        : cell.withBody(
            "; warning: even unedited, this gives other instructions than %s has. %%diff shows them.\n%s"
                .formatted(kernel.name(), cell.body()));
  }
}
