package lustreguard.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import lustreguard.linux.Host;
import lustreguard.publish.Webhook;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Settings;
import lustreguard.settings.WebhookOptions;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import picocli.CommandLine.Command;

@Command(description = "Post a test message to the webhook. Exits 1 if it is not taken.")
final class TestMessageCommand extends NodeCommand {
  @Override
  public Integer call() throws IOException {
    Layer file = file();
    Layer flags = Flags.read(line());
    Settings settings =
        settings(
            file,
            flags,
            read ->
                Stream.concat(file.outputProblems().stream(), flags.outputProblems().stream())
                    .toList());
    WebhookOptions options =
        settings
            .webhookOptions()
            .orElseThrow(() -> Failure.usage("no webhook is set, so there is nowhere to post"));
    Webhook webhook = new Webhook(options);
    Moment began = CLOCK.now();
    try {
      webhook.sendTest(settings.nodeName().orElseGet(Host::name), CLOCK.afterMillis(30_000));
    } catch (IOException e) {
      throw Failure.of("the webhook did not take the message: " + Text.reason(e));
    }
    Duration took = CLOCK.now().since(began);
    say(
        "The webhook took a message in the format "
            + Text.label(options.format())
            + " after "
            + Text.duration(took)
            + ". See that it arrived: a receiver may accept what it cannot show.");
    if (took.compareTo(Webhook.EACH_TRY) > 0) {
      say("An eviction waits only " + Text.duration(Webhook.EACH_TRY) + " for each answer.");
    }
    return 0;
  }
}
