package lustreguard.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.record.EventRecord;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Trouble;
import lustreguard.record.Version;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The report as one page. All that comes from a record travels as JSON, which the page's script
 * only ever sets as text, and its policy lets nothing else run or load.
 */
final class Page {
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  private final Summary summary;
  private final PrintWriter out;
  private final List<String> advice;
  private final List<String> saves;
  private final Map<String, Integer> stories = new LinkedHashMap<>();
  private final IdentityHashMap<SchedulerReport.Job, Integer> storyOf = new IdentityHashMap<>();

  private Page(Summary summary, PrintWriter out) {
    this.summary = summary;
    this.out = out;
    advice = Advice.on(summary);
    saves = Saves.inWords(summary);
  }

  static void print(Summary summary, PrintWriter out) throws IOException {
    new Page(summary, out).print();
  }

  private void print() throws IOException {
    String style = resource("page.css");
    String library =
        "/*\n"
            + resource("chartjs/LICENSE.md")
            + "*/\n"
            + resource("chartjs/chart.umd.min.js").replaceFirst("//# sourceMappingURL=\\S*", "");
    String script = resource("common.js") + resource("charts.js") + resource("page.js");
    Map<String, String> slots =
        Map.of(
            "policy",
            "default-src 'none'; img-src data:; style-src %s; script-src %s %s"
                .formatted(hash(style), hash(library), hash(script)),
            "style",
            style,
            "library",
            library,
            "script",
            script,
            "verdict",
            Text.label(summary.verdict()),
            "headline",
            html(Text.escape(Headline.of(summary))),
            "text",
            html(plainText()),
            "version",
            Version.current());
    String template = resource("page.html");
    Matcher slot = SLOT.matcher(template);
    int done = 0;
    while (slot.find()) {
      out.write(template, done, slot.start() - done);
      done = slot.end();
      if (slot.group(1).equals("data")) {
        printData();
      } else {
        out.write(requireNonNull(slots.get(slot.group(1))));
      }
    }
    out.write(template.substring(done));
  }

  /** For a reader without scripts, such as a mail program. */
  private String plainText() {
    StringWriter text = new StringWriter();
    new TextReport(summary, advice, saves, Optional.empty(), new Paragraphs(new PrintWriter(text)))
        .print();
    return text.toString();
  }

  private void printData() {
    ZoneId zone = summary.question().zone();
    Map<String, Object> about = new LinkedHashMap<>();
    about.put("scope", Text.escape(summary.scope()));
    about.put("doubt", summary.doubt().orElse(""));
    about.put("asOf", Words.time(summary.question().now(), zone));
    about.put("nodes", summary.nodes());
    about.put("jobs", summary.jobs().size());
    about.put("lostJobs", summary.jobs().stream().filter(HitJob::isLost).count());
    about.put(
        "abandoned", summary.abandonedBytes() == 0 ? "" : Text.bytes(summary.abandonedBytes()));
    about.put("advice", visible(advice.stream()));
    about.put("remarks", visible(Remarks.on(summary).stream()));
    about.put("saves", visible(saves.stream()));
    about.put("cost", summary.cost().ofJobs().orElse(""));
    about.put(
        "sizes",
        Stream.concat(
                Stream.of(SizeRate.HEADINGS), summary.cost().sizes().stream().map(SizeRate::cells))
            .map(cells -> visible(cells.stream()))
            .toList());
    about.put(
        "damaged",
        visible(summary.damaged().stream().map(file -> file.file() + ": " + file.reason())));
    out.write("{\"about\":" + json(about) + ",\"rows\":[");
    String separator = "\n";
    noteStories(summary.jobs());
    noteStories(HitJob.among(summary.rehearsals()));
    for (List<NodeExit> exits : List.of(summary.exits(), summary.rehearsals())) {
      for (NodeExit one : exits) {
        out.write(separator + json(row(one, zone)));
        separator = ",\n";
      }
    }
    out.write("],\"stories\":" + json(visible(stories.keySet().stream())) + "}");
  }

  /**
   * A job's story is the same on all the nodes that went together, and most jobs have one of a few.
   */
  private void noteStories(List<HitJob> jobs) {
    for (HitJob job : jobs) {
      for (Interruption each : job.interruptions()) {
        Integer story = stories.computeIfAbsent(each.inWords(), unused -> stories.size());
        each.views().forEach(view -> storyOf.put(view, story));
      }
    }
  }

  /** An array, since keys would double a large page. common.js names its places. */
  private List<@Nullable Object> row(NodeExit one, ZoneId zone) {
    EventRecord.NodeNames node = one.node();
    return Arrays.<@Nullable Object>asList(
        one.at().getEpochSecond(),
        zone.getRules().getOffset(one.at()).getTotalSeconds(),
        one.outcome(),
        one.hadTrouble(),
        one.fate().isGone(),
        one.had(Trouble.LATE),
        one.notice().givenMs(),
        one.notice().deadlineMs(),
        one.durationMs(),
        one.processes().killed(),
        visible(
            Stream.of(
                one.cause() + (one.restored() ? ", cancelled" : ""),
                node.nodeName(),
                node.vmName(),
                node.nodeArray(),
                node.vmSize(),
                node.cluster(),
                summary.question().rehearsals() ? "" : one.rehearsal(),
                Words.harm(one),
                Words.grace(one).orElse(""),
                one.file())),
        one.course().steps().stream()
            .map(
                step ->
                    List.<Object>of(Text.escape(step.name()), step.startMs(), step.durationMs()))
            .toList(),
        one.scheduler().jobs().stream().map(this::cells).toList(),
        visible(one.users().stream()));
  }

  private List<Object> cells(SchedulerReport.Job job) {
    List<Object> cells =
        new ArrayList<>(visible(Stream.of(job.id(), job.arrayId(), job.user(), job.name())));
    cells.add(requireNonNull(storyOf.get(job)));
    return cells;
  }

  /** A browser obeys the characters that reverse the reading order, as a terminal does. */
  private static List<String> visible(Stream<String> texts) {
    return texts.map(Text::escape).toList();
  }

  /** Without a "<", nothing in it can end the element that holds it. */
  private static String json(Object value) {
    try {
      return JsonCodec.COMPACT.asString(value).replace("<", "\\u003c");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String html(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  private static String hash(String content) {
    return "'sha256-" + ByteString.encodeUtf8(content).sha256().base64() + "'";
  }

  /** A browser hashes the text after it has made every line end alike. */
  private static String resource(String name) throws IOException {
    try (InputStream in = Page.class.getResourceAsStream(name)) {
      return new String(requireNonNull(in, "the jar lacks " + name).readAllBytes(), UTF_8)
          .replace("\r\n", "\n");
    }
  }
}
