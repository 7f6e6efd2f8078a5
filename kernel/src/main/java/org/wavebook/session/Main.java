package org.wavebook.session;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import org.wavebook.session.eval.Interrupts;
import org.wavebook.session.jupyter.Channels;
import org.wavebook.session.jupyter.Requests;
import org.wavebook.session.jupyter.TrainingRun;
import org.wavebook.session.terminal.Repl;

/** The session's process. */
final class Main {
  private Main() {}

  /** Takes Jupyter's connection file, {@code --repl} and its arguments, or {@code --rehearse}. */
  static void main(String[] args) throws IOException, GeneralSecurityException {
    if (args[0].equals("--rehearse")) {
      TrainingRun.run();
      return;
    }
    if (args[0].equals("--repl")) {
      List<String> arguments = List.of(args).subList(1, args.length);
      Thread.ofPlatform()
          .name("repl")
          .stackSize(Interrupts.STACK_BYTES)
          .start(() -> System.exit(Repl.run(arguments)));
      return;
    }
    Requests requests = new Requests();
    try {
      requests.serve(new Channels(Files.readString(Path.of(args[0]))));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      // With a port taken, the sockets' threads would keep alive a process that never answers.
      System.err.println("Wavebook cannot connect to Jupyter: " + e);
      System.exit(1);
    }
    endWithJupyter();
  }

  /** A Jupyter that is killed sends no shutdown request. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private static void endWithJupyter() {
    String parent = System.getenv().getOrDefault("JPY_PARENT_PID", "");
    if (parent.matches("[0-9]{1,9}")) {
      ProcessHandle.of(Long.parseLong(parent))
          .ifPresent(jupyter -> jupyter.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
    }
  }
}
