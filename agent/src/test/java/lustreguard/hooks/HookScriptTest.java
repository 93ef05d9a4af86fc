package lustreguard.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.linux.AtomicFile;
import lustreguard.linux.Subprocess;
import lustreguard.time.Clock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HookScriptTest {
  @TempDir Path home;
  private HookScript hook;
  private String script;

  @BeforeEach
  void install() throws IOException {
    hook = new HookScript(home, "Preempt");
    script = hook.render(Path.of("/bin/echo"), Map.of());
    hook.repair(script, Optional.empty());
  }

  private void theyWrite(String content, OpenOption... options) throws IOException {
    Files.writeString(hook.file(), content, options);
    assertThat(hook.repair(script, Optional.empty())).isTrue();
    assertThat(hook.file()).hasContent(script);
  }

  private static String run(List<String> command) throws IOException {
    return Subprocess.run(command, Map.of(HookScript.NESTED, "1"), Clock.SYSTEM.afterMillis(60_000))
        .orThrow("the hook");
  }

  private List<String> whatTheOthersPrint() throws IOException {
    List<String> lines = new ArrayList<>();
    for (List<String> command : hook.othersCommands()) {
      lines.addAll(run(command).lines().toList());
    }
    return lines;
  }

  @Test
  void aScriptThatIsInPlaceIsLeftAlone() throws IOException {
    assertThat(hook.repair(script, Optional.empty())).isFalse();
    assertThat(hook.isInPlace()).isTrue();
    assertThat(hook.othersCommands()).isEmpty();
  }

  @Test
  void whatIsWrittenOrAppendedRunsOnceHoweverOftenItComes() throws IOException {
    for (int i = 0; i < 2; i++) {
      theyWrite("#!/bin/sh\necho one\n");
      theyWrite("echo two\n", StandardOpenOption.APPEND);
    }
    assertThat(whatTheOthersPrint()).containsExactlyInAnyOrder("one", "two");
  }

  @Test
  void contentKeepsItsInterpreterAndItsName() throws IOException {
    theyWrite("#!/bin/cat\nnot shell\n");
    theyWrite("#!/bin/bash\nbasename \"$0\"\n");
    assertThat(whatTheOthersPrint()).contains("not shell", "onPreempt.sh");
  }

  @Test
  void removalKeepsEveryProjectsContentAndCanBeUndone() throws IOException {
    theyWrite("echo one\n");
    theyWrite("echo two\n");
    hook.remove();
    assertThat(hook.isInPlace()).isFalse();
    assertThat(run(List.of(hook.file().toString())).lines())
        .containsExactlyInAnyOrder("one", "two");
    hook.repair(script, Optional.empty());
    assertThat(whatTheOthersPrint()).containsExactlyInAnyOrder("one", "two");
  }

  @Test
  void aSettingStaysText() throws IOException {
    Path launcher = home.resolve("it's $(here)");
    AtomicFile.write(launcher, "#!/bin/sh\necho \"$A $*\"\n", "rwx------");
    hook.repair(hook.render(launcher, Map.of("A", "'; `id` #")), Optional.empty());
    assertThat(
            Subprocess.run(
                    List.of(hook.file().toString()), Map.of(), Clock.SYSTEM.afterMillis(60_000))
                .output())
        .isEqualTo("'; `id` # hook Preempt");
  }
}
