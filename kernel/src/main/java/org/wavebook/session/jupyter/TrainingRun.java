package org.wavebook.session.jupyter;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.zeromq.SocketType;
import org.zeromq.ZContext;
import org.zeromq.ZMQ;

/**
 * A short session with a client of its own. Java records the classes that it loads in an archive,
 * from which later sessions start much sooner.
 */
public final class TrainingRun {
  private static final List<String> CELLS =
      List.of(
          "1 + 1",
          "int n = 4; var list = new ArrayList<>(List.of(1.5f, 2f)); float[] xs = new float[n]; xs",
          "record P(int x) {}\nString f(P p) { return \"\" + p; }\ndisplay(f(new P(1)));",
          "for (int i = 0; i < n; i++) System.out.println(list.stream().map(x -> x * 2).toList());",
          "missing()",
          "1 / (n - 4)",
          "%help");

  private TrainingRun() {}

  public static void run() throws IOException, GeneralSecurityException {
    Channels channels =
        new Channels(
            """
            {"ip": "127.0.0.1", "transport": "tcp", "signature_scheme": "hmac-sha256", "key": "%s",
             "shell_port": 0, "control_port": 0, "stdin_port": 0, "iopub_port": 0, "hb_port": 0}\
            """
                .formatted(UUID.randomUUID()));
    new Requests().serve(channels);
    Wire wire = channels.wire();
    try (ZContext context = new ZContext()) {
      ZMQ.Socket socket = context.createSocket(SocketType.DEALER);
      socket.connect(channels.shellAddress());
      ask(wire, socket, "kernel_info_request", "");
      CELLS.forEach(cell -> ask(wire, socket, "execute_request", cell));
      ask(wire, socket, "complete_request", "list.s");
      ask(wire, socket, "shutdown_request", "");
    }
  }

  private static void ask(Wire wire, ZMQ.Socket socket, String type, String code) {
    wire.send(socket, null, type, Map.of("code", code));
    Wire.Received _ = wire.read(socket).orElseThrow();
  }
}
