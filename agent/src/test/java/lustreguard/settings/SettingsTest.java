package lustreguard.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.testing.Fixtures;
import lustreguard.time.GracePeriod;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class SettingsTest {
  private static Layer file(String text) {
    return SettingsFile.parse(text.getBytes(UTF_8), "f");
  }

  private static Settings settings(Layer layer) {
    assertThat(layer.problems()).isEmpty();
    return new Settings(layer, new Layer());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "grace-preempt = 7s",
        "\uFEFFgrace-preempt=7s\r\n",
        "# a\rGRACE_PREEMPT = \"7 S\"\r",
        "Grace Preempt\t=\t'7000ms' # why",
        "lustre_guard.grace_preempt = 7.0 seconds",
        "grace-preempt\u00A0=\u00A0“7\u00A0s”",
        "grace-preempt = 7s\ngrace-preempt = 7000ms\n; note",
        "grace-preempt =\n--grace-preempt=7s"
      })
  void anUntidyFileReadsLikeACleanOne(String text) {
    assertThat(settings(file(text)).gracePreempt())
        .isEqualTo(GracePeriod.fixed(Duration.ofSeconds(7)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM", "windows-1252"})
  void anyEditorsEncodingIsRead(String charset) {
    assertThat(
            settings(
                    SettingsFile.parse(
                        "# é\nspare-user = zoë\n".getBytes(Charset.forName(charset)), "f"))
                .sparedUsers())
        .contains("zoë", "munge");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mount = /a\nmount = /b c/",
        "mount = /a, /b c",
        "mount = \"/a\", '/b c'",
        "mount = \"/a,/b c\"",
        "mount = /a /b c,",
        "mount = /a,\u00A0/b c",
        "mount = /a;//b c"
      })
  void aListCanBeRepeatedOrOnOneLine(String text) {
    assertThat(settings(file(text)).selection().mounts()).containsExactly("/a", "/b c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      grace = 3          | needs a unit, as in 3s
      grace = 3,5s       | is not a duration
      grace = -1s        | is not a duration
      grace = atuo       | 3s or 2m, nor auto
      grace = 999999999h | more than a year
      gracee = 3s        | did you mean grace?
      grace 3s           | expected key = value
      grace = "3s        | a quote is not closed
      grace = "3" s      | text follows the closing quote
      mount = lustre     | is not an absolute path
      dry-run = ture     | neither true nor false
      scheduler = lsf    | is not one of auto, none, slurm
      node-name = a,b    | is not one name
      endpoint = http://127.0.0.1/metadata | only the scheme, host and port
      shield = spot      | is not one of auto, on, off
      webhook-on = true  | is not one of all, trouble
      flush-interval = 2 | needs a unit
      flush-interval = 50ms | is not from 100ms to 1h
      flush-interval = off | set shield = off
      lock-age = 0       | is under 1s
      max-unwritten = 0  | to leave Lustre's limits alone, give off
      max-unwritten = 64MiB | is not a duration
      max-cached = 16    | needs a unit, as in 16GiB
      max-cached = 0     | to leave the cache to Lustre, give off
      max-cached = 1,5G  | is not a size
      webhook-format = https://h/s3cret | is not one of record, slack, teams
      report-dir = https://h/s3cret | is not an absolute path
      webhook_url = https://h/s3cret | did you mean webhook?
      webhook = ftp://h/s3cret | is not an http:// or https:// URL
      webhook: https://h/s3cret?a=b | expected key = value
      """)
  void aBadLineIsNamedWithItsCause(String line, String cause) {
    assertThat(file("\n" + line).problems())
        .singleElement()
        .asString()
        .startsWith("f:2: ")
        .contains(cause)
        .doesNotContain("s3cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          grace_checkpoint  | "1 min"           | 60s
          grace_checkpoint  | 0                 | 0s
          grace_checkpoint  | false             | 0s
          grace_checkpoint  | "AUTO"            | auto
          grace_preempt     | " Auto "          | auto
          grace             | "Automatic"       | auto
          Requeue           | "No"              | false
          abandon_unwritten | "Disabled"        | false
          shield            | true              | on
          shield            | "Off"             | off
          shield            | "AUTO"            | auto
          flush_interval    | "0.5 s"           | 500ms
          lock_age          | "1 hr"            | 3600s
          lock_age          | "None"            | none
          lock_age          | false             | none
          webhook_format    | "Slack"           | slack
          webhook_format    | "Microsoft Teams" | teams
          webhook_on        | "Trouble"         | trouble
          """)
  void aTemplatesKeyAndALineMeanTheSame(String key, String json, String value) {
    Map<Setting, List<String>> expected = Map.of(Setting.named(key).orElseThrow(), List.of(value));
    byte[] fromJetpack = ("{\"lustre_guard\": {\"" + key + "\": " + json + "}}").getBytes(UTF_8);
    assertThat(settings(SettingsJson.parse(fromJetpack)).given()).isEqualTo(expected);
    assertThat(settings(file(key + " = " + json)).given()).isEqualTo(expected);
    assertThat(settings(file(SettingsFile.render(expected))).given()).isEqualTo(expected);
  }

  @Test
  void aNoBreakSpaceFromAWebPageIsASpace() {
    String keys = "{\"spare_user\": \"a,\u00A0b\", \"report_dir\": \"\u00A0/r\u00A0\"}";
    assertThat(SettingsFile.render(settings(SettingsJson.parse(keys.getBytes(UTF_8))).given()))
        .isEqualTo("spare-user = a\nspare-user = b\nreport-dir = /r\n");
  }

  @Test
  void aLaterFileCanTakeALockAgeBack() {
    Layer layer = file("lock-age = 30s");
    assertThat(settings(layer).shield().lockAge()).hasValue(Duration.ofSeconds(30));
    layer.overrideWith(file("lock-age = none"));
    assertThat(settings(layer).shield().lockAge()).isEmpty();
  }

  @Test
  void theListingSaysWhereEachValueCameFromAndReadsBack() {
    Layer files = file("grace = 1s\nmount = /a, /b\nmount = /c");
    files.overrideWith(SettingsFile.parse("\ngrace = 2s".getBytes(UTF_8), "f.d/odd\nname.conf"));
    Layer flags = new Layer();
    flags.add(Setting.SHIELD, "on", "--shield");
    Settings settings = new Settings(files, flags);

    String text = SettingsListing.text(settings);
    assertThat(text)
        .contains(
            "# mount, from f:2 and f:3\nmount = /a\nmount = /b\nmount = /c\n",
            "# grace, from f.d/odd\\nname.conf:2\ngrace = 2s\n",
            "# shield, from --shield\nshield = on\n")
        .containsSubsequence("# The defaults:\n", "\nrequeue = true\n");
    assertThat(settings(file(text)).shown()).isEqualTo(settings.shown());
    Map<String, List<SettingsListing.Sourced>> json = SettingsListing.withSources(settings);
    assertThat(json.get("mount")).extracting("source").containsExactly("f:2", "f:2", "f:3");
    assertThat(json.get("requeue")).containsExactly(new SettingsListing.Sourced("true", "default"));
  }

  @Test
  void twoValuesForOneSettingAreAnError() {
    assertThat(file("grace = 1s\ngrace = 2s").problems())
        .containsExactly("f:2: grace: given again with another value (first at f:1: grace)");
  }

  @Test
  void valuesThatConflictAreAnError() {
    assertThat(settings(file("poll-interval = 10ms\nmount = /a\nignore-mount = /a/")).conflicts())
        .hasSize(2);
  }

  @Test
  void flagsWinAndReplaceAList() {
    CommandLine line = new CommandLine(CommandSpec.create());
    Flags.declare(line);
    line.parseArgs("--mount", "/c", "--dry-run=false", "--acknowledge", "--grace", "1m");
    Settings settings =
        new Settings(
            file("mount = /a\ndry-run = on\nacknowledge = off\ngrace-preempt = 0"),
            Flags.read(line));
    assertThat(settings.selection().mounts()).containsExactly("/c");
    assertThat(
            List.of(
                settings.dryRun(),
                settings.acknowledge(),
                settings.grace(),
                settings.gracePreempt()))
        .containsExactly(
            false,
            true,
            GracePeriod.fixed(Duration.ofMinutes(1)),
            GracePeriod.fixed(Duration.ZERO));
  }

  @Test
  void eachGraceIsAutoUnlessItIsSet() {
    Settings settings = settings(file(""));
    assertThat(List.of(settings.gracePreempt(), settings.graceCheckpoint(), settings.grace()))
        .containsExactly(
            GracePeriod.AUTO_PREEMPT, GracePeriod.AUTO_WARNING, GracePeriod.AUTO_OTHER);
  }

  @Test
  void theDefaultsAreThoseOfTheManual() {
    String manual = Fixtures.projectFile("docs/reference/settings.md");
    for (Setting setting : Setting.values()) {
      assertThat(manual)
          .contains(
              "| `"
                  + setting.key()
                  + "` | "
                  + (setting.fallback.isEmpty() ? "" : "`" + setting.fallback + "`"));
    }
  }

  @Test
  void aTemplatesKeysMayBeOfAnyJsonType() {
    Settings settings =
        settings(
            SettingsJson.parse(
                "{\"dry_run\":true,\"spare_user\":[\"a\",1001],\"webhook\":null,\"grace\":\"\"}"
                    .getBytes(UTF_8)));
    assertThat(SettingsFile.render(settings.given()))
        .isEqualTo("dry-run = true\nspare-user = a\nspare-user = 1001\n");
  }

  @Test
  void aTemplatesValueCannotAddALine() {
    assertThat(
            SettingsJson.parse("{\"report_dir\":\"/a\\ndry-run = true\"}".getBytes(UTF_8))
                .problems())
        .singleElement()
        .asString()
        .contains("control character");
  }

  @Test
  void azuresAddressIsChosenOnlyOnAzure() {
    Optional<HttpUrl> azure = Endpoint.choose(Optional.empty(), true);
    Optional<HttpUrl> loopback = Optional.of(HttpUrl.get("http://127.0.0.1:1"));
    assertThat(azure).get().matches(Endpoint::isAzure);
    assertThat(Endpoint.choose(Optional.empty(), false)).isEmpty();
    assertThat(Endpoint.choose(azure, false)).isEmpty();
    assertThat(Endpoint.choose(loopback, false)).isEqualTo(loopback);
  }

  @Test
  void aRehearsalLeavesJetpackAloneUnlessItsHomeIsSet() {
    assertThat(
            Stream.of(
                    "",
                    "endpoint = http://127.0.0.1:1",
                    "endpoint = http://127.0.0.1:1\njetpack-home = /j")
                .map(text -> settings(file(text)).worksWithJetpack()))
        .containsExactly(true, false, true);
  }

  @Provide
  Arbitrary<String> awkwardText() {
    return Arbitraries.strings().withChars("ab /#\"'=,;\\$“”").ofMaxLength(12);
  }

  @Property(seed = "3")
  void whatIsWrittenIsReadBack(@ForAll("awkwardText") String text) {
    Layer layer = new Layer();
    layer.add(Setting.REPORT_DIR, "/" + text, "here");
    layer.add(Setting.MOUNT, "/" + text, "here");
    layer.add(Setting.SPARE_USER, text, "here");
    Map<Setting, List<String>> given = new Settings(layer, new Layer()).given();
    assertThat(settings(file(SettingsFile.render(given))).given()).isEqualTo(given);
    assertThat(settings(SettingsJson.parse(SettingsJson.render(given).getBytes(UTF_8))).given())
        .isEqualTo(given);
  }

  @ParameterizedTest
  @CsvSource({"1h30m,5400", "1 h 30 min,5400", "2M5S,125", "0,0", ".5m,30"})
  void aTimeMayHaveSeveralUnits(String text, long seconds) {
    assertThat(Durations.parse(text)).hasSeconds(seconds);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1h30", "1 1s", "1234567890s", "1s,", "-1s"})
  void aTimeThatIsInDoubtIsRefused(String text) {
    assertThatThrownBy(() -> Durations.parse(text)).isInstanceOf(BadValue.class);
  }

  @Property(seed = "5")
  void anyBytesGiveSettingsOrProblems(@ForAll byte[] content) {
    Layer layer = SettingsFile.parse(content, "f");
    Map<Setting, List<String>> given = new Settings(layer, new Layer()).given();
    assertThat(layer.problems()).allMatch(problem -> problem.startsWith("f:"));
    assertThat(settings(file(SettingsFile.render(given))).given()).isEqualTo(given);
  }

  @ParameterizedTest
  @CsvSource({
    "max-unwritten, 5 sec, 5s",
    "max-unwritten, OFF, off",
    "max-unwritten, none, off",
    "max-cached, 16 GB, 16GiB",
    "max-cached, 1.5g, 1536MiB",
    "max-cached, 2048MiB, 2GiB",
    "max-cached, Unlimited, off"
  })
  void theShieldsLimitsAreReadHoweverTheyAreSpelt(String key, String typed, String plain) {
    Kind kind = key.equals("max-cached") ? Kind.MAX_CACHED : Kind.MAX_UNWRITTEN;
    assertThat(kind.read(typed)).containsExactly(plain);
  }
}
