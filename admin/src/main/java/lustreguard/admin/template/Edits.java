package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Collects changes to a template's text, written with the indentation and line breaks around them.
 * Asking twice for the same change makes it once, and of two that overlap the first is made.
 */
final class Edits {
  static final String INDENT = "    ";

  private record Splice(Span span, String replacement) {}

  private final String text;
  private final Set<Splice> splices = new LinkedHashSet<>();
  private final Set<String> summary = new LinkedHashSet<>();

  Edits(String text) {
    this.text = text;
  }

  /** Gives a section the entry, in place of any that it has under that key. */
  void set(Section section, String key, String value) {
    List<Attribute> entries = section.attributes(key);
    if (entries.isEmpty()) {
      append(section, key + " = " + value);
    }
    entries.forEach(entry -> replaceValue(entry, value));
  }

  void append(Section section, String entry) {
    Span last = section.lastOwnLine();
    insertAfter(last, List.of(indentOf(last) + entry));
  }

  /** Adds a section of the third rank after all that the node holds. */
  void appendChild(Section node, List<String> lines) {
    insertAfter(node.lastLine(), paragraph(childIndent(node), lines));
  }

  void prependChild(Section node, List<String> lines) {
    insertAfter(node.lastOwnLine(), paragraph(childIndent(node), lines));
  }

  private String childIndent(Section node) {
    return node.children().isEmpty()
        ? indentOf(node.header().span()) + INDENT
        : indentOf(node.children().get(0).header().span());
  }

  /** The lines indented, after a blank one. */
  static List<String> paragraph(String indent, List<String> lines) {
    List<String> paragraph = new ArrayList<>(List.of(""));
    lines.forEach(line -> paragraph.add(indent + line));
    return paragraph;
  }

  void replaceValue(Attribute entry, String value) {
    if (!entry.raw() && entry.value().equals(value)) {
      return;
    }
    Span old = entry.valueSpan();
    String gap = old.isEmpty() ? " " : text.substring(entry.operator().end(), old.start());
    String beforeComment = text.startsWith("#", old.end()) ? " " : "";
    replace(new Span(entry.operator().start(), old.end()), "=" + gap + value + beforeComment);
  }

  void remove(Attribute entry) {
    replace(entry.lines(), "");
  }

  /** Removes headers and entries, and leaves the comments among them. */
  void remove(Section section) {
    List<Section> doomed = new ArrayList<>(List.of(section));
    while (!doomed.isEmpty()) {
      Section next = doomed.remove(doomed.size() - 1);
      replace(next.header().span(), "");
      next.attributes().forEach(this::remove);
      doomed.addAll(next.children());
    }
  }

  void replace(Span span, String replacement) {
    splices.add(new Splice(span, replacement));
  }

  void insertAfter(Span line, List<String> lines) {
    String newline = lineBreakBefore(line.end());
    // A file that ends without a line break goes on doing so.
    boolean ended = line.end() > 0 && isBreak(text.charAt(line.end() - 1));
    String joined = String.join(newline, lines);
    replace(new Span(line.end(), line.end()), ended ? joined + newline : newline + joined);
  }

  String indentOf(Span line) {
    return text.substring(line.start(), line.trim(text).start());
  }

  private String lineBreakBefore(int offset) {
    for (int i = offset - 1; i >= 0; i--) {
      if (isBreak(text.charAt(i))) {
        return text.startsWith("\r\n", i - 1) ? "\r\n" : text.substring(i, i + 1);
      }
    }
    return "\n";
  }

  private static boolean isBreak(char c) {
    return c == '\n' || c == '\r';
  }

  /** Records for the administrator what was done to a section. */
  void explain(Section section, String change) {
    explain(section + ": " + change);
  }

  void explain(String change) {
    summary.add(change);
  }

  List<String> summary() {
    return List.copyOf(summary);
  }

  String apply() {
    List<Splice> ordered = new ArrayList<>(splices);
    ordered.sort(
        Comparator.comparingInt((Splice splice) -> splice.span().start())
            .thenComparingInt(splice -> splice.span().end()));
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Splice splice : ordered) {
      if (splice.span().start() >= copied) {
        result.append(text, copied, splice.span().start()).append(splice.replacement());
        copied = splice.span().end();
      }
    }
    return result.append(text, copied, text.length()).toString();
  }
}
