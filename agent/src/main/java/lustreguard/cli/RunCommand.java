package lustreguard.cli;

import java.io.IOException;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.linux.MountTable;
import lustreguard.settings.Flags;
import lustreguard.settings.Placement;
import lustreguard.settings.Settings;
import picocli.CommandLine.Command;

@Command(description = "Run the agent: poll for evictions, release Lustre and acknowledge.")
final class RunCommand extends NodeCommand {
  @Override
  public Integer call() throws IOException {
    MountTable own = MountTable.own();
    Settings settings =
        settings(
            file(),
            Flags.read(line()),
            read ->
                Stream.concat(
                        Placement.ofState(read, own).stream(),
                        Wiring.endpointProblems(read).stream())
                    .toList());
    if (!settings.dryRun()) {
      requireRoot();
    }
    Host.detachFromCaller();
    Log log = openJournal();
    warnOfOutput(settings, log);
    new Wiring(settings, CLOCK, log).daemon().run();
    return 0;
  }
}
