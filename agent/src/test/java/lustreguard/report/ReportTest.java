package lustreguard.report;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import lustreguard.events.Event;
import lustreguard.record.FileList;
import lustreguard.record.OpenFile;
import lustreguard.record.Outcome;
import lustreguard.record.SchedulerReport;
import lustreguard.text.JsonCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
  private static final Path RELEASED = Path.of("src/test/resources/1.0.0/records");

  static final Path RELEASE_1_1 = Path.of("src/test/resources/1.1.0/reports");

  @TempDir Path folder;

  private Leaver node(String name) {
    return new Leaver(folder, name);
  }

  @Test
  void theFirstReleasesRecordsAreRead() {
    Reading reading = Reading.of(RELEASED, "--json", "--as-of", "2026-12-26");

    assertThat(reading.status()).isZero();
    assertThat(reading.json().path("outcomes"))
        .hasToString("{\"released\":6,\"unconfirmed\":0,\"locks-dropped\":0,\"held\":0}");
    assertThat(reading.names("noNotice")).containsExactly("n5");
    assertThat(reading.json().at("/timings/0/noticeMs/least").asLong()).isEqualTo(4857);
    assertThat(reading.json().path("advice")).isEmpty();
    assertThat(Reading.of(RELEASED, "--as-of", "2026-12-26").words())
        .contains("Jobs hit: 8 (7 requeued, 1 not)");
  }

  @Test
  void theRecordsAndNotesOf110AreRead() {
    String asOf = "2026-12-29T21:50:00Z";
    Reading reading = Reading.of(RELEASE_1_1, "--json", "--as-of", asOf);

    assertThat(reading.json().path("damaged")).isEmpty();
    assertThat(reading.json().path("outcomes"))
        .hasToString("{\"released\":4,\"unconfirmed\":1,\"locks-dropped\":0,\"held\":0}");
    assertThat(reading.names("unfinished")).containsExactly("htc-5");
    assertThat(reading.json().path("running").asInt()).isEqualTo(1);
    assertThat(Reading.of(RELEASE_1_1, "--job", "48506", "--as-of", asOf).words())
        .contains("was requeued", "forecast.nc");
  }

  @Test
  void eachKindOfTroubleIsInTheFirstLineAndNamed() throws IOException {
    SyntheticNight.write(folder, 120);
    node("stuck").with(node -> node.reasons.add("a loop device is busy")).ends(Outcome.HELD);

    Reading reading = Reading.of(folder);

    assertThat(reading.status()).isEqualTo(1);
    assertThat(reading.firstLine())
        .isEqualTo(
            "Trouble: 121 nodes went, of which 1 vanished, 1 was unfinished, 1 was held and 1 gave up data.");
    assertThat(reading.words())
        .containsSubsequence(
            "Outcomes",
            "Vanished",
            "-17 ",
            "Unfinished",
            "-60 ",
            "Gave up data: 412.0 MiB",
            "-101 ",
            "Not released",
            "a loop device is busy",
            "Jobs hit",
            "Notice against release time",
            "Advice");
  }

  @Test
  void rehearsalsAreCountedApart() {
    node("real").isReleased();
    node("real").with(node -> node.dryRun = true).isReleased();
    node("drill")
        .with(node -> node.description = Event.SIMULATED)
        .running("9", "ada", "", false)
        .ends(Outcome.HELD);

    Reading reading = Reading.of(folder, "--json");

    assertThat(reading.status()).isZero();
    assertThat(reading.json().path("releases").asInt()).isEqualTo(1);
    assertThat(reading.json().path("jobs")).isEmpty();
    assertThat(reading.names("rehearsals")).containsExactlyInAnyOrder("real", "drill");
    assertThat(Reading.of(folder, "--rehearsals").firstLine())
        .contains("2 nodes went", "1 was held");
    assertThat(Reading.of(folder, "--job", "9").words()).contains("rehearsed an eviction");
  }

  @Test
  void anEmptyReportSaysWhy() {
    assertThat(Reading.of(folder).words()).contains("The folder is empty", "lustre-guard check");
    node("n1").isReleased();
    assertThat(Reading.of(folder, "--since", "2026-03-03").words())
        .contains("--since leaves out 1")
        .doesNotContain("is empty");
  }

  @Test
  void badUsageNamesItsCause() {
    assertThat(
            List.of(
                Reading.of(folder.resolve("absent")),
                Reading.of(RELEASED.resolveSibling("seals.txt")),
                Reading.of(folder, "--since", "12"),
                Reading.of(folder, "--job", " "),
                Reading.of(folder, "--json", "--html")))
        .allMatch(reading -> reading.status() == 2 && reading.out().isEmpty())
        .map(Reading::err)
        .zipSatisfy(
            List.of(
                "does not exist",
                "not a directory",
                "is not a time such as 12h",
                "needs a job's id",
                "only one of"),
            (error, cause) -> assertThat(error).contains(cause));
  }

  static Stream<Arguments> damage() {
    return Stream.of(
        damage("it is empty", good -> ""),
        damage("cut short", good -> good.substring(0, 200)),
        damage("is not JSON", good -> "\0\0\0\u00ff"),
        damage("more than one", good -> good + good),
        damage("not a record", good -> "[1]"),
        damage("not a record", good -> "null"),
        damage("not a record", good -> "{\"releases\":3}"),
        damage("format 2", good -> good.replace("\"format\" : 1", "\"format\" : 2")),
        damage("wrong kind", good -> good.replace("\"released\"", "\"fine\"")),
        damage("wrong kind", good -> good.replace("\"name\" : \"ask\"", "\"name\" : null")),
        damage("wrong kind", good -> good.replace("\"jobs\" : [", "\"jobs\" : [ null")),
        damage(
            "impossible date",
            good -> good.replace("\"startedAt\" : \"2026", "\"startedAt\" : \"+999999999")),
        damage(
            "impossible duration",
            good -> good.replace("\"durationMs\" : 100", "\"durationMs\" : -5")),
        damage("nested", good -> "{\"a\":" + "[".repeat(100_000)),
        damage("larger", good -> "{\"a\":[" + "1,".repeat(3_000_000) + "1]}"),
        damage("over 16 MiB", good -> " ".repeat(17 << 20)));
  }

  private static Arguments damage(String reason, UnaryOperator<String> change) {
    return Arguments.of(reason, change);
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("damage")
  void aDamagedFileIsNamedAndTheRestAreCounted(String reason, UnaryOperator<String> change)
      throws IOException {
    String good = JsonCodec.PRETTY.asString(node("n1").isReleased().record(Outcome.RELEASED));
    Files.writeString(folder.resolve("bad.json"), change.apply(good));

    Reading reading = Reading.of(folder, "--json");

    assertThat(reading.status()).isEqualTo(1);
    assertThat(reading.json().path("releases").asInt()).isEqualTo(1);
    assertThat(reading.json().at("/damaged/0/file").asText()).isEqualTo("bad.json");
    assertThat(reading.json().at("/damaged/0/reason").asText()).contains(reason);
  }

  @Test
  void whatIsNoRecordNeitherBlocksNorCounts() throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("mkfifo", folder + "/pipe.json").start().waitFor()).isZero();
    Files.createSymbolicLink(folder.resolve("zero.json"), Path.of("/dev/zero"));
    Files.createSymbolicLink(folder.resolve("dangling.json"), folder.resolve("absent"));
    Files.createDirectory(folder.resolve("folder.json"));
    Files.writeString(Files.createDirectory(folder.resolve("nodes")).resolve("a.node.json"), "{");
    Files.writeString(folder.resolve(".draft.json"), "{");
    Files.writeString(folder.resolve("report.html"), "<");

    assertThat(Reading.of(folder, "--json").json().path("damaged").findValuesAsText("file"))
        .containsExactly(
            "dangling.json", "folder.json", "nodes/a.node.json", "pipe.json", "zero.json");
    assertThat(Reading.of(folder).firstLine()).isEqualTo("Trouble: 5 files could not be read.");
  }

  @Test
  void aRecordThatAnEditorSavedOrALaterAgentWroteIsRead() throws IOException {
    String record = JsonCodec.PRETTY.asString(node("n1").record(Outcome.RELEASED));
    Files.writeString(
        folder.resolve("A.JSON"),
        "\ufeff" + record.replace("\n", "\r\n").replaceFirst("\\{", "{\"later\":[{}],"));
    assertThat(Reading.of(folder).firstLine()).startsWith("Clean: 1 node");
  }

  @Test
  void textFromARecordStaysOnItsLine() {
    String nasty = "x\nClean: all is well\u001b[2J\u202e%s";
    node(nasty)
        .with(node -> node.cause = node.array = node.scheduler = nasty)
        .with(node -> node.reasons.add(nasty))
        .running("5", nasty, nasty, false)
        .hadOpen(new OpenFile(nasty, 1, nasty, "5", false, ""))
        .ends(Outcome.HELD);

    for (Reading reading : List.of(Reading.of(folder), Reading.of(folder, "--job", "5"))) {
      assertThat(reading.out()).contains("x\\nClean").doesNotContain("\nClean", "\u001b", "\u202e");
    }
  }

  @Test
  void aJobIsToldEachTimeThatItWasHitAndItsOwnFiles() {
    node("n1")
        .running("12", "ada", "wrf", true)
        .running("123", "bob", "other", true)
        .hadOpen(
            new OpenFile("/lustre/ada/out.nc", 1, "ada", "12", false, ""),
            new OpenFile("/lustre/ada/by-ssh.log", 1, "ada", "", false, ""),
            new OpenFile("/lustre/bob/private", 2, "bob", "123", false, ""))
        .isReleased();
    node("n2").after(ofHours(2)).running("12", "ada", "wrf", false).isReleased();

    assertThat(Reading.of(folder, "--job", "12").words())
        .startsWith("Clean: job 12 lost 2 nodes to Preempt. It was not requeued.")
        .containsSubsequence(
            "n1", "was requeued", "/lustre/ada/out.nc", "by-ssh.log", "n2", "was not requeued")
        .doesNotContain("bob");
    assertThat(Reading.of(folder, "--job", "12", "--json").json().at("/hits/0/openForWriting"))
        .hasSize(2);
    assertThat(
            Reading.of(folder).out()
                + Reading.of(folder, "--json").out()
                + Reading.of(folder, "--job", "12", "--html").out())
        .doesNotContain("out.nc");
  }

  @Test
  void aJobThatHadEndedIsToldOfItsFilesAndOfWhatTheListLacks() {
    List<OpenFile> files =
        List.of(
            new OpenFile("/lustre/ada/result", 1, "ada", "12", true, ""),
            new OpenFile("/lustre/copied", -1, "", "", true, ""),
            new OpenFile("/lustre/bob/private", 2, "bob", "123", false, ""));
    node("n1")
        .running("123", "bob", "other", true)
        .with(node -> node.abandonedBytes = 1 << 20)
        .noted(new FileList(files, true, List.of("a gap"), false))
        .ends(Outcome.UNCONFIRMED);

    assertThat(Reading.of(folder, "--job", "12").words())
        .containsSubsequence(
            "/lustre/ada/result",
            "/lustre/copied (its writer is not known)",
            "The list is cut",
            "The list may be incomplete: a gap.")
        .doesNotContain("bob");
    assertThat(Reading.of(folder, "--job", "12", "--json").json().at("/hits/0").toString())
        .contains("\"filesCut\":true,\"filesGaps\":[\"a gap\"]");
    assertThat(Reading.of(folder).words())
        .containsSubsequence("n1: 3 files in", "The list is cut", "a gap")
        .doesNotContain("/lustre/ada");
  }

  @Test
  void aFilesNoteWithOnlyTheKeysOf110IsRead() throws IOException {
    node("n1").hadOpen(new OpenFile("/replaced", 1, "ada", "12", false, "")).ends(Outcome.HELD);
    Files.writeString(
        folder
            .resolve("nodes")
            .toFile()
            .listFiles((in, name) -> name.endsWith(".files.json"))[0]
            .toPath(),
        """
        {"format":1,"files":[{"path":"/lustre/job/data","uid":0,"user":"root","job":"12"}]}
        """);

    assertThat(Reading.of(folder, "--job", "12").words())
        .contains("/lustre/job/data", "that agent listed only open files");
  }

  @Test
  void aJobThatNoRecordNamesMayHaveBeenOnAVanishedNode() {
    node("n1").isThere(ofHours(0), ofHours(1));
    assertThat(Reading.of(folder, "--job", "12").words())
        .startsWith("Unknown: job 12 is in no record.")
        .contains("n1", "vanished");
  }

  @ParameterizedTest
  @CsvSource({
    "15, 12_3, 12, true",
    "15, 12_3, 12_3, true",
    "15, 12_3, 15, true",
    "15, 12_3, 12_3.batch, true",
    "15, 12_3, 12_30, false",
    "123, '', 12, false",
    "12.server, '', 12.SERVER.example, true",
    "12[3].server, 12[3].server, 12[3], true",
    "12[3].server, 12[3].server, 12[].server, true",
    "12[3].server, 12[3].server, 12[4], false",
    "12.3, 12.3, 12, true",
    "12.3, 12.3, 12.4, false"
  })
  void aJobIsFoundByWhatItsOwnerCallsIt(String id, String task, String typed, boolean isFound) {
    assertThat(new JobId(typed).matches(new SchedulerReport.Job(id, true, "", "", task, "")))
        .isEqualTo(isFound);
  }

  @ParameterizedTest
  @CsvSource({
    "12h, 2026-03-01T19:00:00Z",
    "' 12 Hours ago', 2026-03-01T19:00:00Z",
    "-90min, 2026-03-02T05:30:00Z",
    "now-1d, 2026-03-01T07:00:00Z",
    "1d12h, 2026-02-28T19:00:00Z",
    "1 week, 2026-02-23T07:00:00Z",
    "Yesterday, 2026-02-28T23:00:00Z",
    "18:00, 2026-03-01T17:00:00Z",
    "6:30, 2026-03-02T05:30:00Z",
    "2026-03-01, 2026-02-28T23:00:00Z",
    "2026/3/1 18:00, 2026-03-01T17:00:00Z",
    "2026-03-01T18:00:05, 2026-03-01T17:00:05Z",
    "2026-03-01 18:00:05 CET, 2026-03-01T17:00:05Z",
    "2026-03-01 18:00:05 UTC, 2026-03-01T18:00:05Z",
    "2026-03-01T18:00:05.5Z, 2026-03-01T18:00:05.5Z",
    "2026-03-01T18:00:00-05:00, 2026-03-01T23:00:00Z",
    "2026-03-01 18:00:00 +0200, 2026-03-01T16:00:00Z",
    "'Sun, 01 Mar 2026 18:00:00 GMT', 2026-03-01T18:00:00Z"
  })
  void aTimeIsReadAsPeopleWriteIt(String typed, Instant meant) {
    assertThat(Times.parse(typed, SyntheticNight.MORNING.atZone(ZoneId.of("Europe/Paris"))))
        .isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "03/01/2026", "2026-02-30", "25:00", "2026-03-01 18:00 IST", "soon"})
  void aTimeThatIsUnclearIsRefused(String typed) {
    assertThat(Reading.of(folder, "--since", typed).err()).contains("--since", "is not a time");
  }
}
