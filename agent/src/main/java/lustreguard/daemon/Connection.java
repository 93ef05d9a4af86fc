package lustreguard.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import lustreguard.linux.Host;
import lustreguard.text.JsonCodec;
import org.jspecify.annotations.Nullable;

/** One end of the agent's socket, over which each side sends lines of JSON. Any call may block. */
final class Connection implements AutoCloseable {
  static final String SOCKET = "control/agent.sock";

  /** What a command asks. The type is a hook's event type. */
  record Request(String command, @Nullable String type) {}

  private final SocketChannel channel;
  private final BufferedReader in;

  Connection(SocketChannel channel) {
    this.channel = channel;
    in = new BufferedReader(new InputStreamReader(Channels.newInputStream(channel), UTF_8));
  }

  static UnixDomainSocketAddress address(Path stateDirectory) throws IOException {
    return UnixDomainSocketAddress.of(Host.shortPathTo(stateDirectory).resolve(SOCKET));
  }

  void send(Object message) throws IOException {
    for (ByteBuffer rest = UTF_8.encode(JsonCodec.EXACT.asString(message) + "\n");
        rest.hasRemaining(); ) {
      channel.write(rest);
    }
  }

  String receive() throws IOException {
    String line = in.readLine();
    if (line == null) {
      throw new EOFException("the agent has gone");
    }
    return line;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
