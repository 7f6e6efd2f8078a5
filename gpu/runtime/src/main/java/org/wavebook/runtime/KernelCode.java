package org.wavebook.runtime;

import org.jspecify.annotations.Nullable;
import org.wavebook.compiler.api.Architecture;
import org.wavebook.compiler.api.Build;
import org.wavebook.compiler.api.Signature;
import org.wavebook.compiler.client.PassHistory;
import org.wavebook.isa.analysis.internal.CodeAnalysis;

/** What the views of one kernel draw on. The costly parts are made when first asked for. */
final class KernelCode {
  private final Kernel kernel;
  private @Nullable CodeAnalysis analysis;
  private @Nullable PassHistory history;

  KernelCode(Kernel kernel) {
    this.kernel = kernel;
  }

  Signature signature() {
    return kernel.signatureFor(new Architecture.Amd(kernel.target()));
  }

  Build.Amd build() {
    return kernel.program().build(kernel.target());
  }

  /** The analysis of the functions that the kernel's listing has. */
  synchronized CodeAnalysis analysis() {
    if (analysis == null) {
      analysis = new CodeAnalysis(build().code(), build().functions(signature().symbol()));
    }
    return analysis;
  }

  /** The history without its dumps. */
  synchronized PassHistory history() {
    if (history == null) {
      history = history(false);
    }
    return history;
  }

  PassHistory history(boolean passes) {
    return PassHistory.of(
        kernel.builtSource(), new Architecture.Amd(kernel.target()), signature().symbol(), passes);
  }
}
