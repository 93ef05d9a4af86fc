package lustreguard.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import lustreguard.amlfs.AmlfsKeys;
import lustreguard.amlfs.SpecInput;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.MountTable;
import lustreguard.settings.BadValue;
import lustreguard.settings.JetpackJson;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import picocli.CommandLine.Command;

@Command(
    description =
        "For cluster-init: turn a template's amlfs keys, as JSON on standard input, into the mounts to make.")
final class MountKeysCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    MountTable own = MountTable.own();
    try {
      SpecInput.of(
              JetpackJson.read(System.in, AmlfsKeys.GROUP), path -> LocalPaths.resolve(own, path))
          .forEach(System.out::println);
    } catch (BadValue e) {
      throw Failure.usage(Text.reason(e));
    }
    return 0;
  }
}
