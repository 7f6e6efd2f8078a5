package org.wavebook.compiler.worker;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.wavebook.compiler.CompileException;
import org.wavebook.compiler.Diagnostic;
import org.wavebook.compiler.Diagnostic.Severity;

/** Types what clang and the assembler print. Nothing else reads their text. */
final class DiagnosticParser {
  private static final Pattern ONE =
      Pattern.compile(
          "(?m)^(?:(\\S.*?):(\\d{1,9}):(\\d{1,9}): )?(?:fatal )?(error|warning|remark|note): (.*)"
              // Clang numbers the lines of an excerpt, and the assembler does not.
              + "((?:\n *\\d* \\|.*)++|\n.*\n[ \t~]*\\^[ ~]*$|)");

  private static final int MAX_ADVISED = 20;

  private DiagnosticParser() {}

  /** The failure of a tool that printed {@code output}. */
  static CompileException failure(String output) {
    List<Diagnostic> all = new ArrayList<>();
    for (Matcher found = ONE.matcher(output); found.find(); ) {
      Diagnostic next = typed(found);
      (next.severity() == Severity.NOTE && !all.isEmpty() ? all.getLast().notes() : all).add(next);
    }
    return new CompileException(output, all);
  }

  /** A failure whose text is not in clang's form. Its one error is the first line of a reason. */
  static CompileException failure(String text, String reason) {
    String message = reason.lines().findFirst().orElse("");
    return new CompileException(
        text, List.of(new Diagnostic(Severity.ERROR, "", 0, 0, message, "", List.of())));
  }

  /** Finds what to say under an error. */
  interface Adviser {
    List<String> notes(Diagnostic error) throws IOException;
  }

  /** The same failure, with notes under its first errors. */
  static CompileException annotated(CompileException failure, Adviser adviser) throws IOException {
    String output = String.valueOf(failure.getMessage());
    StringBuilder text = new StringBuilder();
    int copied = 0;
    Matcher found = ONE.matcher(output);
    for (int i = 0; i < MAX_ADVISED && found.find(); i++) {
      Diagnostic said = typed(found);
      text.append(output, copied, found.end());
      copied = found.end();
      if (said.severity() == Severity.ERROR) {
        adviser.notes(said).forEach(note -> text.append("\nnote: ").append(note));
      }
    }
    return text.length() == copied ? failure : failure(text + output.substring(copied));
  }

  private static Diagnostic typed(Matcher found) {
    boolean placed = found.group(1) != null;
    return new Diagnostic(
        Severity.valueOf(found.group(4).toUpperCase(Locale.ROOT)),
        placed ? found.group(1) : "",
        placed ? Integer.parseInt(found.group(2)) : 0,
        placed ? Integer.parseInt(found.group(3)) : 0,
        found.group(5),
        found.group(6).replaceFirst("\n", ""),
        new ArrayList<>());
  }
}
