package lustreguard.daemon;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import lustreguard.eviction.HookApproval;
import lustreguard.journal.Log;
import lustreguard.publish.Status;
import lustreguard.record.Version;
import lustreguard.state.StateDirectory;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import lustreguard.work.ThreadPools;
import lustreguard.work.Workers;

/**
 * Serves {@code status}, {@code restore} and jetpack's hooks, on a socket that only root can reach.
 */
record ControlServer(RunningAgent agent, Supplier<Status> status, ThreadPools pools, Log log) {
  private static final Duration DEAD_DISK = Duration.ofSeconds(3);

  /**
   * Returns false if another agent has the directory. Without a socket the agent still protects.
   */
  boolean start(Path stateDirectory) {
    try {
      return pools.side().start(() -> listen(stateDirectory)).get(pools.clock().after(DEAD_DISK));
    } catch (IOException e) {
      log.warn(
          "cannot listen in "
              + stateDirectory
              + ", so status will not find this agent: "
              + Text.reason(e));
      return true;
    }
  }

  private boolean listen(Path stateDirectory) throws IOException {
    FileChannel lock =
        FileChannel.open(
            StateDirectory.createControlDirectory(stateDirectory).resolve("agent.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      return false;
    }
    Files.deleteIfExists(stateDirectory.resolve(Connection.SOCKET));
    ServerSocketChannel server =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(Connection.address(stateDirectory));
    Workers.spawn("control", () -> accept(server, lock));
    return true;
  }

  private void accept(ServerSocketChannel server, FileChannel lock) {
    try (lock;
        server) {
      while (true) {
        SocketChannel channel = server.accept();
        pools.side().execute(() -> serve(channel));
      }
    } catch (IOException e) {
      log.warn("no longer listening for status and hooks: " + Text.reason(e));
    }
  }

  private void serve(SocketChannel channel) {
    try (Connection caller = new Connection(channel)) {
      caller.send(Map.of("version", Version.current()));
      Connection.Request request =
          JsonCodec.EXACT.beanFrom(Connection.Request.class, caller.receive());
      switch (requireNonNullElse(request.command(), "")) {
        case "status" -> caller.send(status.get());
        case "dismiss" -> caller.send(agent.dismiss());
        case "hook" -> serveHook(caller, requireNonNullElse(request.type(), ""));
        case "neighbours" -> serveOtherHooks(caller);
        default -> caller.send(Map.of());
      }
    } catch (IOException e) {
      // The caller has gone, which is also how a hook's script says that it has ended.
    }
  }

  /** Other projects' hooks are running for as long as the caller stays. */
  private void serveOtherHooks(Connection caller) throws IOException {
    agent.otherHooksBegan();
    try {
      caller.send(Map.of());
      caller.receive();
    } finally {
      agent.otherHooksEnded();
    }
  }

  private void serveHook(Connection caller, String type) throws IOException {
    HookApproval approval = agent.beginHook(type);
    try {
      HookApproval.Answer answer = agent.awaitAnswer(approval);
      log.info(
          "jetpack's "
              + type
              + " hook "
              + (answer.approved() ? "approves: " : "does not approve: ")
              + answer.reason());
      caller.send(answer);
      caller.receive();
    } finally {
      agent.endHook(approval);
    }
  }
}
