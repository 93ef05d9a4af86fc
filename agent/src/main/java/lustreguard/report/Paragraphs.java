package lustreguard.report;

import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import lustreguard.text.Table;
import lustreguard.text.Text;

/** Lays out text for a terminal. Whatever it is given stays on its own lines. */
record Paragraphs(PrintWriter out) {
  private static final int WIDTH = 100;

  void line(String text) {
    out.println(Text.escape(text));
  }

  void blank() {
    out.println();
  }

  void heading(String text) {
    blank();
    line(text);
  }

  /** Later lines are indented as far as the lead reaches. */
  void prose(String lead, String text) {
    StringBuilder row = new StringBuilder(lead);
    for (String word : Text.escape(text).split(" ", -1)) {
      if (row.length() > lead.length() && row.length() + word.length() > WIDTH) {
        out.println(row.toString().stripTrailing());
        row = new StringBuilder(" ".repeat(lead.length()));
      }
      row.append(word).append(' ');
    }
    out.println(row.toString().stripTrailing());
  }

  /** A column that is empty in every row is left out. */
  <T> void table(List<String> headings, List<T> items, int most, Function<T, List<String>> cells) {
    List<List<String>> rows = items.stream().limit(most).map(cells).toList();
    List<Integer> used =
        IntStream.range(0, headings.size())
            .filter(column -> rows.stream().anyMatch(row -> !row.get(column).isEmpty()))
            .boxed()
            .toList();
    Table table = new Table(used.stream().map(headings::get).toArray(String[]::new));
    for (List<String> row : rows) {
      table.add(
          used.stream()
              .map(row::get)
              .map(cell -> cell.isEmpty() ? "-" : cell)
              .toArray(String[]::new));
    }
    table.print(out, "  ");
    if (items.size() > most) {
      line("  and " + Words.number(items.size() - most) + " more, which --json and --html have");
    }
  }
}
