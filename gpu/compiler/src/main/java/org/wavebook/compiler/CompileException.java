package org.wavebook.compiler;

import java.util.List;
import org.wavebook.WavebookException;

/** A kernel could not be compiled. The message holds the diagnostics, with their lines. */
public final class CompileException extends WavebookException {
  private static final long serialVersionUID = 1L;

  private final Diagnostic[] diagnostics;

  /** A failure that has no place in a source. */
  public CompileException(String diagnostics) {
    this(diagnostics, List.of());
  }

  /** A failure with the text to show, and the same as values. */
  public CompileException(String text, List<Diagnostic> diagnostics) {
    super(text);
    this.diagnostics = diagnostics.toArray(Diagnostic[]::new);
  }

  /** What clang, LLVM or the assembler said, in order; none if the failure came from elsewhere. */
  public List<Diagnostic> diagnostics() {
    return List.of(diagnostics);
  }
}
