package org.wavebook.compiler.client;

import java.util.Optional;
import java.util.regex.Pattern;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Diagnostic;
import org.wavebook.compiler.Diagnostic.Severity;
import org.wavebook.compiler.Language;
import org.wavebook.compiler.api.Source;
import org.wavebook.compiler.toolchain.Installation;

/**
 * A second try with {@code builtin}. LLVM 23 rejects some code and options that ROCm 7's takes, and
 * crashes on a little more.
 *
 * @param source the source, for {@code builtin}
 * @param notice tells the user which compiler was used, and why
 */
public record OlderCompiler(Source source, String notice) {
  /**
   * How the errors of everyday mistakes start. Every version reports them, so they are shown
   * without the delay of a second try. An error that is missing here costs only that delay.
   */
  private static final Pattern MISTAKE =
      Pattern.compile(
          "expected |extraneous |missing terminating|unterminated |use of unde(clared|fined) "
              + "|unknown type name|no (member|template|type) named|redefinition of|multiple definition"
              + "|too (few|many) |static assertion failed|'.*' file not found|'.*' defined with type"
              + "|Instruction does not dominate|in inline assembly: invalid instruction");

  /** The second try, if it may succeed. A limit or an interrupt leaves no diagnostic. */
  public static Optional<OlderCompiler> after(Source source, CompileException failure) {
    return failure.diagnostics().stream()
        .filter(one -> one.severity() == Severity.ERROR || one.severity() == Severity.CRASH)
        .findFirst()
        .filter(first -> source.toolchain().name().equals("llvm23") && !isMistake(source, first))
        .map(first -> new OlderCompiler(source.with(Installation.BUILTIN), notice(source, first)));
  }

  /** What only the older assembler takes are operands and opcodes that the processor lacks. */
  private static boolean isMistake(Source source, Diagnostic first) {
    return source.isCell()
        && first.severity() == Severity.ERROR
        && (source.language() == Language.GCN || MISTAKE.matcher(first.message()).lookingAt());
  }

  private static String notice(Source source, Diagnostic first) {
    String place = first.file().isEmpty() ? "" : first.file() + ":" + first.line() + ": ";
    return "note: compiled by %s, since %s fails on this source: %s%s"
        .formatted(Installation.BUILTIN, source.toolchain(), place, first.message());
  }
}
