package lustreguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import lustreguard.cyclecloud.HookRemoval;
import lustreguard.cyclecloud.HookScript;
import lustreguard.cyclecloud.OtherProjectsHooks;
import lustreguard.daemon.Control;
import lustreguard.daemon.HookFallback;
import lustreguard.eviction.HookApproval;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.linux.Subprocess;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsJson;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.NoticeTimes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "What jetpack's hook scripts call. Exits 0 once the release is proved.")
final class HookCommand extends NodeCommand {

  @Parameters(
      paramLabel = "TYPE",
      arity = "0..1",
      description = "Preempt, Terminate, Reboot or Redeploy.")
  private @Nullable String type;

  @Option(
      names = "--remove",
      description = "Take the agent's hooks out, and give the scripts back to other projects.")
  private boolean remove;

  private @Nullable HookFallback fallback;

  @Override
  public Integer call() throws IOException {
    Layer flags = Flags.read(line());
    Optional<String> eventType =
        HookScript.EVENT_TYPES.stream().filter(known -> known.equalsIgnoreCase(type)).findFirst();
    if (eventType.isEmpty() && !remove) {
      flags.complain("TYPE must be Preempt, Terminate, Reboot or Redeploy");
    }
    String agentsSettings = System.getenv(Subprocess.SETTINGS_VARIABLE);
    Settings settings =
        settings(
            agentsSettings == null ? file() : SettingsJson.parse(agentsSettings.getBytes(UTF_8)),
            flags,
            read -> List.of());
    requireRoot();
    if (remove) {
      HookRemoval.run(settings.jetpackHome());
      return 0;
    }
    Host.detachFromCaller();
    Log log = openJournal();
    Wiring wiring = new Wiring(settings, CLOCK, log);
    String event = eventType.orElseThrow();
    Duration limit = wiring.policy().hookLimit(event);
    OtherProjectsHooks others =
        new OtherProjectsHooks(
            new HookScript(settings.jetpackHome(), event),
            wiring.pools.side(),
            CLOCK.after(NoticeTimes.LONGEST_NOTICE),
            log);
    try (Control agent = wiring.control()) {
      Call call = new Call(event, limit, agent, others, wiring, log);
      HookApproval.Answer answer = answer(call);
      if (others.areRunning()) {
        log.info("waiting for other projects' hooks: " + answer.reason());
        others.await();
        // They may have mounted or unmounted anything since.
        answer = answer(call);
      }
      log.info((answer.approved() ? "approving: " : "not approving: ") + answer.reason());
      return answer.approved() ? 0 : 1;
    } catch (Failure e) {
      others.await();
      throw e;
    } finally {
      if (fallback != null) {
        fallback.close();
      }
    }
  }

  private record Call(
      String eventType,
      Duration limit,
      Control agent,
      OtherProjectsHooks others,
      Wiring wiring,
      Log log) {}

  private HookApproval.Answer answer(Call call) {
    if (fallback == null) {
      String why = "the agent is not running";
      try {
        if (call.others().exist()) {
          call.agent().announce(call.others());
        }
        Optional<HookApproval.Answer> answer =
            call.agent().callHook(call.eventType(), call.limit());
        if (answer.isPresent()) {
          return answer.get();
        }
      } catch (IOException e) {
        why = Text.reason(e);
      }
      call.log().warn(why + ", so this hook polls and releases by itself");
      fallback = call.wiring().hookFallback();
      fallback.start(call.others());
    }
    return fallback.answer(call.eventType());
  }
}
