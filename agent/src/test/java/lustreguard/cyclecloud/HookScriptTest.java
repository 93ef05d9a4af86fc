package lustreguard.cyclecloud;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.linux.AtomicFile;
import lustreguard.linux.Subprocess;
import lustreguard.testing.Require;
import lustreguard.time.Clock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real interpreters run the scripts. In the agent's place is a script that notes its call. */
class HookScriptTest {
  private static final String RUN = "env -i PATH=/usr/bin:/bin KEPT=kept $H 'an argument'";
  private static final String CHAIN =
      """
      mv $H $S/onTerminate.earlier.sh
      printf '#!/bin/sh\\necho chainer\\nexec %s\\n' $S/onTerminate.earlier.sh >$H; chmod 755 $H
      """;

  @TempDir Path root;
  private Path home;
  private Path launcher;
  private HookScript hook;

  @BeforeEach
  void makeNode() throws IOException {
    useHome("jetpack");
    launcher = root.resolve("it's $(here)");
    AtomicFile.write(
        launcher,
        """
        #!/bin/sh
        echo "$* $SECRET $(cat)" >>%1$s/calls
        [ ! -e %1$s/refuse ]
        """
            .formatted(root),
        "rwx------");
  }

  private void useHome(String name) throws IOException {
    home = root.resolve(name);
    Files.createDirectories(home.resolve("scripts"));
    hook = new HookScript(home, "Terminate");
  }

  private void repair() throws IOException {
    new HookRelay(home, launcher, Map.of("SECRET", "'; `id` #")).repair();
    for (HookScript script : HookScript.all(home)) {
      script.repair(Optional.empty());
      assertThat(script.isInPlace()).isTrue();
      assertThat(new HookScript(home, script.eventType()).repair(Optional.empty())).isFalse();
    }
  }

  private Subprocess.Result attempt(String script) throws IOException {
    return Subprocess.run(
        List.of("/bin/bash", "-ec", script),
        Map.of("H", hook.file().toString(), "S", home + "/scripts", "ROOT", root.toString()),
        Clock.SYSTEM.afterMillis(60_000));
  }

  private String sh(String script) throws IOException {
    return attempt(script).orThrow(script);
  }

  private void theyWrite(String script) throws IOException {
    AtomicFile.write(
        hook.file(), script.getBytes(ISO_8859_1), PosixFilePermissions.fromString("rwxr-x---"));
  }

  /** The agent's calls since this was last asked, without its settings. */
  private List<String> calls() throws IOException {
    return sh("touch $ROOT/calls; cat $ROOT/calls; rm $ROOT/calls")
        .lines()
        .map(line -> line.replace(" '; `id` #", "").strip())
        .toList();
  }

  private String tree() throws IOException {
    return sh(
        "cd \"$S/..\"; find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -r md5sum");
  }

  private static String write(String script) {
    return "cat >$H <<'END'\n" + script + "\nEND\nchmod 750 $H\n";
  }

  static Stream<Arguments> hooks() {
    return Stream.of(
        argumentSet(
            "bash, with a neighbour and a guarded main",
            "echo 'greet() { echo hello; }' >$S/common.sh\n"
                + write(
                    """
                    #!/usr/bin/env bash
                    set -eu
                    . "$(dirname "${BASH_SOURCE[0]}")/common.sh"
                    main() { greet; echo "$0 ${BASH_SOURCE[0]} $1 $PWD $(umask)"; }
                    if [[ ${BASH_SOURCE[0]} == "$0" ]]; then main "$@"; fi
                    """)),
        argumentSet(
            "the environment",
            write("#!/bin/sh\nenv | grep -v '^LUSTRE_GUARD_IN_HOOK=\\|^SHLVL=\\|^_=' | sort")),
        argumentSet(
            "an option", write("#! /bin/sh -u\necho $-; (: $UNSET) 2>/dev/null || echo no")),
        argumentSet("a rarer option", write("#!/bin/bash -f\necho /* $0")),
        argumentSet(
            "Python, with an import and its own path",
            "echo 'word = \"hello\"' >$S/common.py\n"
                + write(
                    """
                    #!/usr/bin/env python3
                    "Its docstring."
                    from __future__ import print_function
                    import sys
                    sys.dont_write_bytecode = True
                    import common
                    if __name__ == "__main__":
                        print(common.word, __doc__, __file__, sys.argv, sys._getframe().f_lineno)
                    """)),
        argumentSet("Perl", write("#!/usr/bin/perl -w\nprint \"$0 $^W @ARGV\", __LINE__;")),
        argumentSet("awk", write("#!/usr/bin/awk -f\nBEGIN { print ARGV[1] }")),
        argumentSet(
            "a directory of its own parts",
            "mkdir $H.d; echo 'echo part' >$H.d/10-part.sh\n"
                + write("#!/bin/sh\nfor part in $0.d/*; do . $part; done")),
        argumentSet("a binary", "cp /bin/echo $H"),
        argumentSet(
            "a link that goes by its name and by its target's",
            """
            mkdir $S/../project; echo far >$S/../project/far; echo near >$S/near
            cat >$S/../project/handler <<'END'
            #!/bin/bash
            basename $0; cat $(dirname $0)/{near,../project/far} $(dirname $(readlink -f $0))/far
            END
            chmod 755 $S/../project/handler; ln -s ../project/handler $H
            """),
        argumentSet(
            "a link to another hook",
            write("#!/bin/sh\nbasename $0") + "mv $H $S/onPreempt.sh; ln -s onPreempt.sh $H"),
        argumentSet(
            "a call of another hook",
            write("#!/bin/sh\necho $0")
                + "mv $H $S/onPreempt.sh\n"
                + write("#!/bin/sh\nexec $(dirname $0)/onPreempt.sh")),
        argumentSet(
            "a payload", "printf '#!/bin/sh\\nexec tail -n +3 $0\\nload\\0\\n' >$H; chmod 755 $H"));
  }

  @ParameterizedTest
  @MethodSource("hooks")
  void aHookDoesWhatItDidBeforeAndIsGivenBackAsItWas(String install) throws IOException {
    if (install.contains("python3")) {
      Require.command("python3");
    }
    sh(install);
    String output = sh(RUN);
    String files = tree();
    assertThat(output).isNotBlank();

    repair();
    assertThat(hook.hasOthers()).isTrue();
    assertThat(hook.leftToTheCommand()).isEmpty();
    assertThat(sh(RUN)).isEqualTo(output);
    assertThat(calls()).containsExactly("hook Terminate 0");

    HookRemoval.run(home);
    assertThat(tree()).isEqualTo(files);
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo ran # caf\u00e9\u0085 # lustre-guard, too", "#!/bin/sh\necho ran"})
  void jetpackMayHandAScriptToAShell(String script) throws IOException {
    theyWrite(script);
    repair();
    for (String run : List.of("sh $H", "bash $H", "cd $S; sh onTerminate.sh", "env $H")) {
      assertThat(sh(run)).isEqualTo("ran");
      assertThat(calls()).containsExactly("hook Terminate 0");
    }
    HookRemoval.run(home);
    assertThat(Files.readString(hook.file(), ISO_8859_1)).isEqualTo(script);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void laterEditsTakeEffectBeforeAndAfterARepair(boolean repaired) throws IOException {
    theyWrite("#!/bin/bash\nenabled=false\necho $enabled\n");
    repair();
    sh("sed -i 's/^enabled=false/enabled=true/' $H; echo 'echo still $enabled' >>$H");
    if (repaired) {
      repair();
    }
    assertThat(sh(RUN)).isEqualTo("true\nstill true");
    assertThat(calls()).containsExactly("hook Terminate 0");
  }

  @Test
  void aLineThatIsInsertedAtTheTopRunsOnce() throws IOException {
    theyWrite("#!/bin/sh\necho two\n");
    repair();
    sh("sed -i '1a echo one' $H");
    repair();
    assertThat(sh(RUN)).isEqualTo("one\ntwo");
  }

  @Test
  void whatIsOverwrittenIsGone() throws IOException {
    for (String install :
        List.of("cp /bin/true $H", write("#!/bin/sh\necho old"), write("#!/bin/sh\necho new"))) {
      sh(install);
      repair();
    }
    assertThat(sh(RUN)).isEqualTo("new");
    HookRemoval.run(home);
    assertThat(sh("cd $S/..; find . -mindepth 1")).isEqualTo("./scripts\n./scripts/onTerminate.sh");
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo ran\n", "#!/usr/bin/awk -f\nBEGIN { print \"ran\" }\n"})
  void whatIsAppendedToTheAgentsOwnScriptIsAWholeScript(String text) throws IOException {
    repair();
    Files.writeString(hook.file(), Files.readString(hook.file()) + text);
    repair();
    assertThat(sh(RUN)).isEqualTo("ran");
    HookRemoval.run(home);
    assertThat(hook.file()).content().startsWith("#!").endsWith(text).doesNotContain("lustre");
  }

  @Test
  void commentsAreNoHook() throws IOException {
    repair();
    assertThat(hook.hasOthers()).isFalse();
    theyWrite("#!/bin/sh\n\n  # Nothing yet.\n");
    repair();
    assertThat(hook.hasOthers()).isFalse();
  }

  @Test
  void aScriptThatIsBeingWrittenIsLeftAlone() throws IOException {
    theyWrite("#!/bin/sh\n");
    Instant written = Files.getLastModifiedTime(hook.file()).toInstant();
    assertThat(hook.repair(Optional.of(written))).isFalse();
    assertThat(hook.repair(Optional.of(written.plusSeconds(2)))).isTrue();
  }

  @Test
  void theAgentAloneDecidesOnAnEviction() throws IOException {
    theyWrite("#!/bin/sh\nexit 3\n");
    repair();
    assertThat(attempt(RUN).status()).isZero();
    assertThat(calls()).containsExactly("hook Terminate 3");
    sh("sed -i 's/exit 3/exit 0/' $H; touch $ROOT/refuse");
    assertThat(attempt(RUN).status()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Reboot", "Redeploy"})
  void aHookThatPutsOffARebootPutsOffTheRelease(String type) throws IOException {
    hook = new HookScript(home, type);
    theyWrite("#!/bin/sh\nexit 3\n");
    repair();
    assertThat(attempt(RUN).status()).isEqualTo(3);
    assertThat(calls()).isEmpty();
    sh("sed -i 's/exit 3/exit 0/' $H");
    sh(RUN);
    assertThat(calls()).containsExactly("hook " + type);
  }

  @Test
  void theSettingsStayTextAndPrivate() throws IOException {
    theyWrite("#!/bin/sh\necho \"[$SECRET]\"\n");
    repair();
    assertThat(sh(RUN + "; cat $ROOT/calls")).isEqualTo("[]\nhook Terminate '; `id` # 0");
    assertThat(sh("grep -rl '`id`' $S | xargs stat -c %a")).isEqualTo("700");
  }

  /** As on Enterprise Linux. */
  @Test
  void theRelayWorksWhereShIsBash() throws IOException {
    theyWrite("#!/usr/bin/awk -f\nBEGIN { print \"ran\" }\n");
    repair();
    sh("cp /bin/bash $ROOT/sh; sed -i \"1s|.*|#!$ROOT/sh|\" $S/" + HookRelay.NAME);
    assertThat(sh(RUN + "; cat $ROOT/calls")).isEqualTo("ran\nhook Terminate '; `id` # 0");
  }

  @Test
  void theRelayPassesShellcheck() throws IOException {
    Require.command("shellcheck");
    new HookRelay(home, Path.of("/bin/true"), Map.of("A", "b")).repair();
    assertThat(sh("shellcheck $S/" + HookRelay.NAME)).isEmpty();
  }

  @Test
  void aHomeThatNoFirstLineCanNameStillWorks() throws IOException {
    useHome("jet pack");
    theyWrite("#!/usr/bin/awk -f\nBEGIN { print \"ran\" }\n");
    repair();
    assertThat(sh("\"$H\"")).isEqualTo("ran");
    assertThat(calls()).containsExactly("hook Terminate 0");
  }

  static Stream<Arguments> chained() {
    return Stream.of(
            "",
            write("#!/bin/sh\necho first"),
            write("#!/usr/bin/awk -f\nBEGIN { print \"first\" }"),
            "printf '#!/bin/sh\\necho first' >$S/real; chmod 755 $S/real; ln -s real $H")
        .flatMap(first -> Stream.of(Arguments.of(first, false), Arguments.of(first, true)));
  }

  @ParameterizedTest
  @MethodSource("chained")
  void aChainRunsEachLinkOnceWithTheAgentAndAfterIt(String first, boolean repaired)
      throws IOException {
    String output = first.isEmpty() ? "chainer" : "chainer\nfirst";
    sh(first);
    repair();
    sh(CHAIN);
    if (repaired) {
      repair();
    }
    assertThat(sh(RUN)).isEqualTo(output);
    assertThat(calls()).containsExactly("hook Terminate 0");

    HookRemoval.run(home);
    assertThat(sh(RUN)).isEqualTo(output);
    assertThat(calls()).isEmpty();
    assertThat(sh("grep -rl 'lustre-guard\\|adopted' $S/.. || true")).isEmpty();
  }

  @Test
  void aCopyThatRemovalCannotFindGoesOnWithoutTheAgent() throws IOException {
    theyWrite("#!/bin/sh -e\necho ran\n");
    repair();
    sh("cp $H $ROOT/copy");
    HookRemoval.run(home);
    assertThat(sh("$ROOT/copy")).isEqualTo("ran");
  }

  /** Copies what 1.0.0 wrote for a node with one other hook, and returns that hook. */
  private String installWhatTheFirstVersionWrote() throws IOException {
    hook = new HookScript(home, "Preempt");
    Path stored = Path.of("src/test/resources/1.0.0/jetpack/scripts").toAbsolutePath();
    sh("cp -R '" + stored + "'/. $S; chmod -R 700 $S");
    return Files.readString(stored.resolve("onPreempt.sh.d/cd77a538ec4c3db1.sh"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatTheFirstVersionMovedAwayComesBack(boolean migrated) throws IOException {
    String theirs = installWhatTheFirstVersionWrote();
    assertThat(hook.isInPlace()).isTrue();
    assertThat(hook.leftToTheCommand()).hasSize(1);
    if (migrated) {
      repair();
      assertThat(hook.leftToTheCommand()).isEmpty();
      assertThat(sh("DIR=$ROOT $H; cat $ROOT/theirs")).isEqualTo("ran");
    }
    HookRemoval.run(home);
    assertThat(sh("ls -A $S")).isEqualTo("onPreempt.sh");
    assertThat(hook.file()).hasContent(theirs);
  }

  @Test
  void furtherPiecesRunOnceWithTheAgentAndAfterIt() throws IOException {
    installWhatTheFirstVersionWrote();
    sh("echo 'basename $0 >>$DIR/theirs; exit 1' >$H.d/0123456789abcdef.sh");
    repair();
    assertThat(hook.leftToTheCommand()).hasSize(1);
    HookRemoval.run(home);
    assertThat(sh("DIR=$ROOT $H; cat $ROOT/theirs")).isEqualTo("onPreempt.sh\nran");
    repair();
    assertThat(hook.leftToTheCommand()).isEmpty();
  }

  @Test
  void aLineThatTheFirstVersionHadNotMovedYetIsRun() throws IOException {
    installWhatTheFirstVersionWrote();
    sh("echo 'echo appended' >>$H");
    assertThat(hook.leftToTheCommand()).hasSize(2).contains(List.of(hook.file().toString()));
    repair();
    assertThat(sh(RUN)).isEqualTo("appended");
    assertThat(hook.leftToTheCommand()).hasSize(1);
  }
}
