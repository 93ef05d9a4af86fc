package lustreguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.daemon.Control;
import lustreguard.eviction.HookApproval;
import lustreguard.hooks.HookScript;
import lustreguard.hooks.OthersHooks;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.linux.Subprocess;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsJson;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "What jetpack's hook scripts call. Exits 0 once the release is proved.")
final class HookCommand extends NodeCommand {

  private static final Duration LONGEST_NOTICE = Duration.ofMinutes(15);

  @Parameters(paramLabel = "TYPE", arity = "0..1", description = "Preempt or Terminate.")
  private @Nullable String type;

  @Option(
      names = "--remove",
      description = "Take the agent's hooks out, and give the scripts back to other projects.")
  private boolean remove;

  @Override
  public Integer call() throws IOException {
    Layer flags = Flags.read(line());
    Optional<String> eventType =
        Stream.of("Preempt", "Terminate").filter(known -> known.equalsIgnoreCase(type)).findFirst();
    if (eventType.isEmpty() && !remove) {
      flags.complain("TYPE must be Preempt or Terminate");
    }
    String agentsSettings = System.getenv(Subprocess.SETTINGS_VARIABLE);
    Settings settings =
        settings(
            agentsSettings == null ? file() : SettingsJson.parse(agentsSettings.getBytes(UTF_8)),
            flags,
            read -> List.of());
    requireRoot();
    if (remove) {
      for (HookScript script : HookScript.both(settings.jetpackHome())) {
        script.remove();
      }
      return 0;
    }
    Host.detachFromCaller();
    Log log = openJournal();
    Wiring wiring = new Wiring(settings, CLOCK, log);
    HookScript script = new HookScript(settings.jetpackHome(), eventType.orElseThrow());
    OthersHooks others =
        new OthersHooks(script, wiring.crew.side(), CLOCK.after(LONGEST_NOTICE), log);
    try (Control agent = wiring.control()) {
      HookApproval.Answer answer = answer(agent, wiring, eventType.orElseThrow(), log);
      log.info((answer.approved() ? "approving: " : "not approving: ") + answer.reason());
      others.await();
      return answer.approved() ? 0 : 1;
    } catch (Failure e) {
      others.await();
      throw e;
    }
  }

  private static HookApproval.Answer answer(
      Control agent, Wiring wiring, String eventType, Log log) {
    String why = "the agent is not running";
    try {
      Optional<HookApproval.Answer> answer = agent.callHook(eventType);
      if (answer.isPresent()) {
        return answer.get();
      }
    } catch (IOException e) {
      why = Text.reason(e);
    }
    log.warn(why + ", so this hook polls and releases by itself");
    return wiring.hookFallback().answer(eventType);
  }
}
