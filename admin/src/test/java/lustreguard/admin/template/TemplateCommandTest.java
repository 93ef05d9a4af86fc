package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.stream.Stream;
import lustreguard.admin.AdminMain;
import lustreguard.command.CommandLines;
import lustreguard.record.Version;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class TemplateCommandTest {
  private static final String SITE = Samples.read("site.txt");
  private static final String PATCHED =
      Samples.read("site-patched.txt").replace(Samples.VERSION, Version.current());

  @TempDir Path directory;

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @ParameterizedTest
  @CsvSource({"UTF-8,false", "UTF-8,true", "windows-1252,false", "UTF-16LE,true"})
  void printsThePatchedTemplateInItsOwnEncoding(Charset charset, boolean marked)
      throws IOException {
    String mark = marked ? "\ufeff" : "";
    byte[] before = (mark + SITE).replace("\n", "\r\n").getBytes(charset);
    Path file = Files.write(directory.resolve("site.txt"), before);

    assertThat(patchTo(printed, file)).isZero();

    assertThat(printed.toByteArray())
        .isEqualTo((mark + PATCHED).replace("\n", "\r\n").getBytes(charset));
    assertThat(file).hasBinaryContent(before);
    assertThat(err.toString()).contains("[[nodearray sweep]]: set EnableTerminateNotification");
  }

  @Test
  void inPlaceSwapsInAWholeFileBehindALinkAndKeepsItsMode() throws IOException {
    Path file = write(SITE);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw----"));
    Path link = Files.createSymbolicLink(directory.resolve("link"), file);
    Path oldInode = Files.createLink(directory.resolve("old"), file);

    assertThat(run("patch", "--in-place", link)).isZero();

    assertThat(Files.readString(file)).isEqualTo(PATCHED);
    assertThat(Files.readString(oldInode)).isEqualTo(SITE);
    assertThat(link).isSymbolicLink();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-rw----");
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("site.txt", "link", "old");
  }

  @Test
  void saysHowToApplyThePatchToAClusterThatExists() throws IOException {
    Path file = write(SITE);

    assertThat(run("patch", "-i", file)).isZero();

    assertThat(err.toString().lines().map(String::strip))
        .containsSubsequence(
            "cyclecloud import_template -f '" + file + "' --force",
            "cyclecloud export_parameters NAME > parameters.json",
            "cyclecloud import_cluster NAME -c 'Wind Tunnel' -f '"
                + file
                + "' -p parameters.json --force");
  }

  @Test
  void inPlaceDoesNotTouchAFileThatNeedsNothing() throws IOException {
    Path file = write(PATCHED);
    Object inode = Files.getAttribute(file, "fileKey");

    assertThat(run("patch", "-i", file)).isZero();

    assertThat(Files.getAttribute(file, "fileKey")).isEqualTo(inode);
    assertThat(err.toString()).isEqualTo(file + ": nothing to change\n");
  }

  @Test
  void aFileThatCannotBeReplacedStaysAsItWas() throws IOException {
    // The name leaves no room for that of the draft beside it, even for root.
    Path file = Files.writeString(directory.resolve("n".repeat(255)), SITE);

    assertThat(run("patch", "-i", file)).isEqualTo(1);

    assertThat(err.toString()).contains("is unchanged, as it cannot be replaced").hasLineCount(1);
    assertThat(Files.readString(file)).isEqualTo(SITE);
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() throws IOException {
    try (OutputStream full = Files.newOutputStream(Path.of("/dev/full"))) {
      assertThat(patchTo(full, write(SITE))).isEqualTo(1);
    }

    assertThat(err.toString()).contains("cannot write to standard output").hasLineCount(1);
  }

  @Test
  void aMalformedFileGetsItsLineAndNothingIsWritten() throws IOException {
    String broken = SITE.replace("[[node head]]", "[[node head]");
    Path file = write(broken);

    assertThat(patchTo(printed, file)).isEqualTo(2);
    assertThat(run("patch", "-i", file)).isEqualTo(2);
    assertThat(run("check", "--json", file)).isEqualTo(2);

    assertThat(err.toString().lines())
        .hasSize(3)
        .allMatch(line -> line.startsWith("lustre-guard-admin: " + file + ": line 23: "));
    assertThat(printed.size()).isZero();
    assertThat(out.toString()).isEmpty();
    assertThat(Files.readString(file)).isEqualTo(broken);
  }

  @Test
  void readsNoMoreThanTheLimitOfAnEndlessFile() {
    assertThat(run("check", "/dev/zero")).isEqualTo(2);

    assertThat(err.toString()).contains("line 1: the file passes 10 MiB");
  }

  @Test
  void writesNoTemplateTooLargeToReadAgain() throws IOException {
    String start = "[cluster c]\n[[nodearray a]]\n";
    Path file = write(start + "#".repeat(Source.MAX_BYTES - start.length()));

    assertThat(run("patch", "-i", file)).isEqualTo(2);

    assertThat(err.toString()).contains("would pass 10 MiB");
    assertThat(file).hasSize(Source.MAX_BYTES);
  }

  @Test
  void saysWhatIsWrongWithThePath() {
    assertThat(run("check", directory)).isEqualTo(2);
    assertThat(run("patch", "-i", directory)).isEqualTo(2);
    assertThat(run("check", directory.resolve("absent"))).isEqualTo(2);

    assertThat(err.toString())
        .containsSubsequence("is a directory", "needs a regular file", "absent: no such file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "5m", "5 min", "300s", "PT5M"})
  void takesATimeout(String timeout) throws IOException {
    assertThat(patchTo(printed, write(SITE), "--timeout", timeout)).isZero();

    assertThat(printed.toString(UTF_8)).isEqualTo(PATCHED.replaceAll("= (7|10)m", "= 5m"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"4", "16m", "1h", "7.5m", ""})
  void refusesATimeoutOutOfRange(String timeout) throws IOException {
    assertThat(patchTo(printed, write(SITE), "--timeout", timeout)).isEqualTo(2);

    assertThat(err.toString()).contains("--timeout takes whole minutes from 5 to 15");
    assertThat(printed.size()).isZero();
  }

  @Test
  void patchNamesAGapThatItCannotMend() throws IOException {
    Path file = write(SITE.replace("slurm.hpc = false", "lustre_guard.dry_run = true"));

    assertThat(run("patch", "-i", file)).isEqualTo(1);

    assertThat(err.toString()).contains("a gap remains in nodearray sweep: lustre_guard.dry_run");
    assertThat(Files.readString(file)).contains("cluster-init lustre-guard");
  }

  @Test
  void checkReportsArrayByArray() throws IOException {
    Path file = write(PATCHED.replace("true  # off", "false  # off"));

    assertThat(run("check", file)).isEqualTo(1);

    assertThat(
            out.toString()
                .lines()
                .filter(line -> !line.matches(" +(ok|note|\\?) .*|Not evaluated: .*")))
        .containsExactly(
            "cluster Wind Tunnel",
            "  node head: protected",
            "  nodearray standby: protected",
            "  nodearray mesh: protected",
            "  nodearray sweep: NOT protected",
            "    GAP   no sure notice of scale-in: EnableTerminateNotification is \"false\""
                + " (line 57); run template patch",
            "Protected: 3 of 4.");
  }

  @Test
  void checkReportsAsJson() throws IOException {
    assertThat(run("check", "--json", write(PATCHED))).isZero();

    JsonNode report = new ObjectMapper().readTree(out.toString());
    assertThat(report.get("protected").asBoolean()).isTrue();
    assertThat(report.findValuesAsText("name")).containsExactly("head", "standby", "mesh", "sweep");
    assertThat(report.at("/nodes/2/covered").valueStream().map(JsonNode::asText))
        .contains("terminate notification of 7m");
    assertThat(report.at("/nodes/2").fieldNames())
        .toIterable()
        .containsExactly(
            "cluster",
            "name",
            "type",
            "line",
            "protected",
            "covered",
            "gaps",
            "notes",
            "unevaluated");
    assertThat(report.at("/nodes/2/unevaluated").toString())
        .contains("no image is named", "AdditionalClusterInitSpecs");
  }

  @Test
  void textFromTheFileCannotForgeALineOrDriveTheTerminal() throws IOException {
    Path file = write(SITE.replace("= false  #", "= '''\u001b[2J\nProtected: 4 of 4.\n''' #"));

    assertThat(run("check", file)).isEqualTo(1);

    assertThat(out.toString()).doesNotContain("\u001b", "\nProtected: 4").contains("\\u{1b}[2J\\n");
  }

  private Path write(String text) throws IOException {
    return Files.writeString(directory.resolve("site.txt"), text);
  }

  private int run(Object... args) {
    return execute(
        AdminMain.commandLine(),
        Stream.concat(Stream.of("template"), Arrays.stream(args)).toArray());
  }

  private int patchTo(OutputStream stream, Object... args) {
    PatchCommand patch = new PatchCommand(new PrintStream(stream, false, UTF_8));
    return execute(
        CommandLines.configure(new CommandLine(patch).setCommandName("lustre-guard-admin")), args);
  }

  private int execute(CommandLine line, Object... args) {
    return line.setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(Arrays.stream(args).map(Object::toString).toArray(String[]::new));
  }
}
