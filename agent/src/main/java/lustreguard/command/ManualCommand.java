package lustreguard.command;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** For scripts/package, so that what it ships cannot differ from the commands. */
@Command(name = "manual", hidden = true, description = "Print the man page, or Bash's completion.")
public final class ManualCommand implements Callable<Integer> {
  /** What to print. */
  enum Form {
    MAN,
    BASH
  }

  @Spec private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "man|bash")
  private Form form = Form.MAN;

  @Override
  public Integer call() {
    CommandLine root = requireNonNull(spec).root().commandLine();
    root.getOut()
        .print(
            form == Form.MAN ? ManPage.of(root) : AutoComplete.bash(root.getCommandName(), root));
    root.getOut().flush();
    return 0;
  }
}
