package lustreguard.daemon;

import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.SocketChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import lustreguard.cyclecloud.OtherProjectsHooks;
import lustreguard.events.Event;
import lustreguard.eviction.HookApproval;
import lustreguard.publish.Status;
import lustreguard.text.JsonCodec;
import lustreguard.work.Task;
import lustreguard.work.ThreadPools;

/** Talks to the running agent. Each answer is empty if there is none, and fails if it hangs. */
public final class Control implements AutoCloseable {
  private static final Duration PROMPTLY = Duration.ofSeconds(5);
  private static final Duration HOOKS_PATIENCE = Duration.ofSeconds(2);

  private final Path stateDirectory;
  private final ThreadPools pools;

  private final List<Connection> hooks = new ArrayList<>();

  public Control(Path stateDirectory, ThreadPools pools) {
    this.stateDirectory = stateDirectory;
    this.pools = pools;
  }

  public Optional<Status> status() throws IOException {
    Optional<String> reply = ask("status");
    try {
      return reply.isEmpty()
          ? Optional.empty()
          : Optional.of(JsonCodec.EXACT.beanFrom(Status.class, reply.get()));
    } catch (IOException e) {
      throw new IOException(
          "the running agent is of another version: systemctl restart lustre-guard", e);
    }
  }

  /** Stops the agent's release for good, and gives the events that it now ignores. */
  public Optional<List<Event>> dismiss() throws IOException {
    Optional<String> reply = ask("dismiss");
    return reply.isEmpty()
        ? Optional.empty()
        : Optional.of(JsonCodec.EXACT.listOfFrom(Event.class, reply.get()));
  }

  /** Has the agent keep the grace period open for as long as they run. */
  public void announce(OtherProjectsHooks others) throws IOException {
    Optional<Connection> agent = connect(HOOKS_PATIENCE);
    if (agent.isPresent()) {
      exchange(agent.get(), new Connection.Request("neighbours", null), PROMPTLY);
      Callable<Boolean> hangUp =
          () -> {
            others.await();
            agent.get().close();
            return true;
          };
      pools.side().start(hangUp);
    }
  }

  /** The limit is the agent's own, so an answer that takes longer will never come. */
  public Optional<HookApproval.Answer> callHook(String eventType, Duration limit)
      throws IOException {
    Optional<Connection> agent = connect(HOOKS_PATIENCE);
    if (agent.isEmpty()) {
      return Optional.empty();
    }
    hooks.add(agent.get());
    String reply =
        exchange(agent.get(), new Connection.Request("hook", eventType), limit.plus(PROMPTLY));
    return Optional.of(JsonCodec.EXACT.beanFrom(HookApproval.Answer.class, reply));
  }

  /** To the agent, the end of a hook's connection is the end of its script. */
  @Override
  public void close() throws IOException {
    for (Connection hook : hooks) {
      hook.close();
    }
  }

  private Optional<String> ask(String command) throws IOException {
    Optional<Connection> agent = connect(PROMPTLY);
    if (agent.isEmpty()) {
      return Optional.empty();
    }
    try (Connection connection = agent.get()) {
      return Optional.of(exchange(connection, new Connection.Request(command, null), PROMPTLY));
    }
  }

  private String exchange(Connection agent, Connection.Request request, Duration patience)
      throws IOException {
    agent.send(request);
    return pools.side().start(agent::receive).get(pools.clock().after(patience));
  }

  private Optional<Connection> connect(Duration patience) throws IOException {
    try {
      return pools.side().start(this::connect).get(pools.clock().after(patience));
    } catch (Task.Overdue e) {
      throw new IOException("the agent, or the disk of " + stateDirectory + ", does not answer", e);
    }
  }

  private Optional<Connection> connect() throws IOException {
    try {
      Files.readAttributes(stateDirectory.resolve(Connection.SOCKET), BasicFileAttributes.class);
    } catch (AccessDeniedException e) {
      throw new IOException("only root can talk to the agent: use sudo", e);
    } catch (IOException e) {
      return Optional.empty();
    }
    try {
      Connection connection =
          new Connection(SocketChannel.open(Connection.address(stateDirectory)));
      connection.receive();
      return Optional.of(connection);
    } catch (ConnectException e) {
      return Optional.empty();
    }
  }
}
