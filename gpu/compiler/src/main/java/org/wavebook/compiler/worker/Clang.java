package org.wavebook.compiler.worker;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.api.Flags;
import org.wavebook.compiler.api.Source;

/** Runs clang on a source: to unoptimised bitcode for a device, or to an object for the host. */
final class Clang {
  static final String BITCODE = "-emit-llvm-bc";

  private static final List<String> FOR_DEVICE =
      List.of(
          "-disable-llvm-passes",
          // Types are kept only until the signatures have been read from them.
          "-debug-info-kind=standalone");

  private static final List<String> ALWAYS =
      List.of(
          "-disable-llvm-verifier",
          "-disable-free",
          "-dwarf-version=4",
          "-fdebug-compilation-dir=.",
          "-nostdsysteminc",
          "-nostdinc++",
          "-ferror-limit",
          "10");

  private final Toolbox tools;
  private final Path scratch;
  private final Set<String> known = new HashSet<>();

  Clang(Toolbox tools) {
    this.tools = tools;
    scratch = tools.scratch();
  }

  /** Where {@link #compile} writes its result. */
  Path bitcode() {
    return scratch.resolve("module.bc");
  }

  /** Where {@link #compile} lists the user's own files that it read, as a make rule. */
  Path dependencies() {
    return scratch.resolve("module.d");
  }

  /**
   * Compiles {@code source}, and returns the warnings.
   *
   * @param language the flags of the language, with its include folders
   */
  String compile(Source source, Machine machine, List<String> language) throws IOException {
    List<String> command = command(source, options(source, machine), language);
    command.add(BITCODE);
    return run(source, command, machine.cpu());
  }

  /** Completes a {@link #command} that has its action, runs it, and returns the warnings. */
  String run(Source source, List<String> start, String processor) throws IOException {
    Path input =
        Files.write(
            input(), (preamble(source) + source.text() + "\n").getBytes(StandardCharsets.UTF_8));
    List<String> command = new ArrayList<>(start);
    command.addAll(List.of("-iquote", source.folder(), "-main-file-name", source.name()));
    command.add("-fdebug-prefix-map=" + input.getParent() + "=.");
    command.addAll(List.of("-dependency-file", dependencies().toString(), "-MT", "module"));
    command.addAll(List.of("-o", bitcode().toString(), input.toString()));
    if (!Flags.searchPath(source.flags()).equals(Flags.values(source.flags(), "-I"))) {
      command.add("-sys-header-deps");
    }
    return said(tools.clang(command, bitcode()), processor);
  }

  /** Where a source is put: alone in its folder, which a quoted include is looked for in first. */
  Path input() throws IOException {
    return Files.createDirectories(scratch.resolve("input")).resolve("source");
  }

  /** What stands before a source's text in that file. */
  static String preamble(Source source) {
    return macros(source) + "#line 1 \"" + source.name() + "\"\n";
  }

  /** The warnings of a run that succeeded; for any other it throws. */
  static String said(Tool clang, Machine machine) {
    return said(clang, machine.cpu());
  }

  private static String said(Tool clang, String processor) {
    String said = tidy(clang.output());
    if (clang.status() == 1) {
      throw DiagnosticParser.failure(said);
    } else if (clang.status() != 0) {
      throw new CompileException(
          "The compiler crashed on this source for %s. It said:\n%s"
              .formatted(processor, crashSummary(said)));
    }
    return said;
  }

  /** LLVM takes a processor that it does not know for a generic one, or aborts. */
  void requireProcessor(Machine machine) throws IOException {
    if (!machine.isAmd()
        || machine.subtarget().isKnownTo(tools.toolchain().major())
        || known.contains(machine.cpu())) {
      return;
    }
    Tool clang =
        tools.clang(
            List.of(
                "-cc1",
                "-triple",
                machine.triple(),
                "-target-cpu",
                machine.cpu(),
                "-fsyntax-only",
                "/dev/null"));
    if (clang.output().contains("unknown target")) {
      throw new CompileException(
          "The toolchain %s does not know %s. %%toolchains lists the others."
              .formatted(tools.toolchain(), machine.cpu()));
    }
    known.add(machine.cpu());
  }

  /** LLVM's C API passes over an option that it does not know, so clang is asked first. */
  void checkLlvmOptions(List<String> options) throws IOException {
    List<String> command = new ArrayList<>(List.of("-cc1", "-fsyntax-only", "/dev/null"));
    options.forEach(option -> command.addAll(List.of("-mllvm", option)));
    Tool clang = tools.clang(command);
    if (clang.status() != 0) {
      String said =
          clang
              .output()
              .replace("clang (LLVM option parsing)", "-mllvm")
              .replaceAll(" +Try: .*", "")
              .strip();
      throw DiagnosticParser.failure(said, said);
    }
  }

  /** The options that make a run the device's. */
  static List<String> options(Source source, Machine machine) {
    List<String> options = new ArrayList<>(machine.targetOptions());
    options.addAll(machine.clangFlags());
    options.addAll(machine.macros());
    options.addAll(FOR_DEVICE);
    options.add("-" + Flags.level(source.flags()));
    if (source.flags().contains(Flags.MARK_UNWRITTEN)) {
      // Without a sanitizer, this only has clang mark where variables' lives start, even at -O0.
      options.add("-fsanitize-address-use-after-scope");
    }
    return options;
  }

  /** The command line for the device's options or the host's, less its action, input and output. */
  List<String> command(Source source, List<String> options, List<String> language) {
    List<String> command = new ArrayList<>(List.of("-cc1"));
    command.addAll(options);
    command.addAll(ALWAYS);
    command.addAll(language);
    command.addAll(List.of("-isystem", tools.clangHeaders().toString()));
    command.addAll(Flags.forClang(source.flags()));
    return command;
  }

  private static boolean isMacro(String flag) {
    return flag.startsWith("-D") || flag.startsWith("-U");
  }

  /**
   * The user's macros and -include come after the device header, which -DT=float would otherwise
   * break.
   */
  private static String macros(Source source) {
    StringBuilder lines = new StringBuilder("#line 1 \"<flags>\"\n");
    for (String flag : source.flags().stream().filter(Clang::isMacro).toList()) {
      String macro = flag.substring(2).replaceAll("\\R", " ");
      String definition = macro.contains("=") ? macro.replaceFirst("=", " ") : macro + " 1";
      // The blank line ends a definition whose last character is a backslash.
      lines
          .append(flag.startsWith("-U") ? "#undef " + macro : "#define " + definition)
          .append("\n\n");
    }
    Flags.values(source.flags(), Flags.INCLUDE)
        .forEach(file -> lines.append("#include \"" + file + "\"\n"));
    return lines.toString();
  }

  /** Shortens the paths of Wavebook's own headers, and drops what speaks only of them. */
  private static String tidy(String output) {
    return output
        .replaceAll("(?m)^(In file included from )?/.*?/include/(?=(hip|wavebook)/)", "$1")
        .replaceAll("(?m)^In file included from <built-in>.*\n", "")
        .replaceAll("(?m)^\\d+ (warning|error)s? .*generated.*$", "")
        .stripTrailing();
  }

  /** Drops the request for a bug report, the command line and the native stack. */
  private static String crashSummary(String output) {
    String summary =
        output
            .replaceAll(
                "(?m)^(PLEASE submit|Stack dump|0\\.\\s+Program arguments| ?#?\\d+ +\\S).*\n?", "")
            .strip();
    return summary.isEmpty() ? "nothing" : summary;
  }
}
