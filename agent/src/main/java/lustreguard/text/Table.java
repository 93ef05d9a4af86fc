package lustreguard.text;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Columns as wide as their widest cell. Cells are escaped, and a null one is a dash. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public Table(String... headings) {
    widths = new int[headings.length];
    add(headings);
  }

  public void add(@Nullable String... cells) {
    List<String> row =
        Arrays.stream(cells).map(cell -> cell == null ? "-" : Text.escape(cell)).toList();
    Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    rows.add(row);
  }

  public void print(PrintWriter out) {
    print(out, "");
  }

  public void print(PrintWriter out, String indent) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        line.append(cell).append(" ".repeat(widths[column] - cell.length() + 2));
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
