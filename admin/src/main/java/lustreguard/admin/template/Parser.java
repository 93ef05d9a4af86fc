package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** Finds the sections and entries in a template's bytes, and where each of them stands. */
final class Parser {
  private static final Pattern HEADER =
      Pattern.compile(
          "(\\[++)[ \\t]*+([A-Za-z][\\w.-]*+)((?:[ \\t][^\\[\\]]*+)?)(]++)[ \\t]*+(?:#.*+)?",
          Pattern.DOTALL);
  private static final Pattern KEY = Pattern.compile("[\\p{L}\\p{N}_\"\\ufffd].*+", Pattern.DOTALL);
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}&&[^ \\t]]");

  /** The no-break space of the 8-bit encodings. In UTF-8 this byte never follows ASCII. */
  private static final Pattern LONE_A0 = Pattern.compile("(?<![\\x80-\\xff])\\xa0");

  private static final List<String> LONG_QUOTES = List.of("'''", "\"\"\"");

  private final String text;
  private final List<Section> sections = new ArrayList<>();
  private @Nullable Section current;

  // The line being read: its number, its content, and where the next one starts.
  private int number;
  private Span line = new Span(0, 0);
  private int next;

  private Parser(String text) {
    this.text = text;
  }

  /** Every section of every rank, in the order of the text. */
  static List<Section> parse(String text) {
    Parser parser = new Parser(text);
    while (parser.advance()) {
      parser.readLine();
    }
    return List.copyOf(parser.sections);
  }

  private boolean advance() {
    if (next == text.length()) {
      return false;
    }
    number++;
    int end = next;
    for (; end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r'; end++) {
      if (text.charAt(end) == 0) {
        throw problem("a NUL byte: the file is binary, or UTF-16 without a byte order mark");
      }
    }
    line = new Span(next, end);
    next = Math.min(text.length(), end + (text.startsWith("\r\n", end) ? 2 : 1));
    return true;
  }

  private void readLine() {
    Span content = line.trim(text);
    if (isBlankOrComment(content)) {
      return;
    }
    if (text.charAt(content.start()) == '[') {
      readHeader(content);
    } else {
      readAttribute(content);
    }
  }

  private void readHeader(Span content) {
    Matcher parts = HEADER.matcher(text).region(content.start(), content.end());
    if (!parts.matches()) {
      rejectInvisible(content);
      throw problem("expected a header such as [[nodearray name]], found " + excerpt(content));
    }
    int rank = parts.group(1).length();
    if (rank != parts.group(4).length()) {
      throw problem("the opening and closing brackets differ in number in " + excerpt(content));
    }
    Span name = new Span(parts.start(3), parts.end(3)).trim(text);
    rejectInvisible(name);
    Section parent = current;
    while (parent != null && parent.header().rank() >= rank) {
      parent = parent.parent().orElse(null);
    }
    String type = Section.fold(parts.group(2));
    Span whole = new Span(line.start(), next);
    current =
        new Section(
            new Section.Header(rank, type, Value.unquote(words(name)), number, whole, name),
            parent);
    sections.add(current);
    if (parent != null) {
      parent.add(current);
    }
  }

  private void readAttribute(Span content) {
    int equals = content.start() + content.of(text).indexOf('=');
    if (equals <= content.start()) {
      throw neitherEntryNorHeader(content);
    }
    boolean raw = text.charAt(equals - 1) == ':';
    Span operator = new Span(raw ? equals - 1 : equals, equals + 1);
    Span key = new Span(content.start(), operator.start()).trim(text);
    rejectInvisible(key);
    if (!KEY.matcher(words(key)).matches()) {
      throw neitherEntryNorHeader(content);
    }
    Section section = current;
    if (section == null) {
      throw problem(excerpt(key) + " is set before the first section, such as [cluster name]");
    }
    int firstLine = number;
    int start = line.start();
    Span value = readValue(new Span(operator.end(), content.end()));
    Span lines = new Span(start, next);
    section.add(new Attribute(words(key), raw, words(value), firstLine, lines, operator, value));
  }

  private Span readValue(Span afterOperator) {
    Span rest = afterOperator.trim(text);
    for (String quotes : LONG_QUOTES) {
      if (text.startsWith(quotes, rest.start())) {
        return readLongValue(rest.start(), quotes);
      }
    }
    boolean quoted = false;
    boolean escaped = false;
    for (int i = rest.start(); i < rest.end(); i++) {
      char c = text.charAt(i);
      if (c == '#' && !quoted && (i == rest.start() || Span.isBlank(text.charAt(i - 1)))) {
        return new Span(afterOperator.start(), i).trim(text);
      }
      quoted ^= c == '"' && !escaped;
      escaped = c == '\\' && !escaped;
    }
    return rest;
  }

  private Span readLongValue(int start, String quotes) {
    int opened = number;
    int close = text.indexOf(quotes, start + quotes.length());
    if (close < 0) {
      throw problem("the value that opens with " + quotes + " is never closed");
    }
    while (line.end() < close) {
      advance();
    }
    // The value may itself end in a quote mark.
    while (text.startsWith(quotes, close + 1)) {
      close++;
    }
    int end = close + quotes.length();
    if (!isBlankOrComment(new Span(end, line.end()).trim(text))) {
      throw new MalformedTemplate(
          opened,
          "the value that opens with %s is not closed: text follows the next %s, on line %d"
              .formatted(quotes, quotes, number));
    }
    return new Span(start, end);
  }

  private boolean isBlankOrComment(Span trimmed) {
    return trimmed.isEmpty() || text.charAt(trimmed.start()) == '#';
  }

  /** Text pasted from a web page brings no-break spaces, which turn a name into another. */
  private void rejectInvisible(Span name) {
    Matcher found = INVISIBLE.matcher(words(name));
    if (found.find() || found.usePattern(LONE_A0).reset(name.of(text)).find()) {
      throw problem(
          "the invisible character U+%04X; delete it or type a plain space"
              .formatted(found.group().codePointAt(0)));
    }
  }

  private MalformedTemplate neitherEntryNorHeader(Span content) {
    rejectInvisible(content);
    return problem("expected key = value, a [section] or a # comment, found " + excerpt(content));
  }

  private String words(Span span) {
    return Source.decode(span.of(text));
  }

  private String excerpt(Span span) {
    return Text.quote(Text.shorten(words(span), 60));
  }

  private MalformedTemplate problem(String words) {
    return new MalformedTemplate(number, words);
  }
}
