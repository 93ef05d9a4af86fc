package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A bracketed header with the entries and sections under it. Only the parser adds to one. */
final class Section {
  /**
   * @param rank the number of brackets
   * @param type in lower case
   * @param span the whole line, with its line break
   */
  record Header(int rank, String type, String name, int line, Span span, Span nameSpan) {}

  private final Header header;
  private final @Nullable Section parent;
  private final List<Attribute> attributes = new ArrayList<>();
  private final List<Section> children = new ArrayList<>();

  Section(Header header, @Nullable Section parent) {
    this.header = header;
    this.parent = parent;
  }

  void add(Attribute attribute) {
    attributes.add(attribute);
  }

  void add(Section child) {
    children.add(child);
  }

  /** The form in which names are compared, since a template ignores letter case. */
  static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** The entry that wins when each section overrides those before it. */
  static Optional<Attribute> last(List<Section> layers, String key) {
    for (int i = layers.size() - 1; i >= 0; i--) {
      Optional<Attribute> found = layers.get(i).attribute(key);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  Header header() {
    return header;
  }

  String name() {
    return header.name();
  }

  int line() {
    return header.line();
  }

  boolean is(String type) {
    return header.type().equals(type);
  }

  boolean isNode() {
    return is("node") || is("nodearray");
  }

  Optional<Section> parent() {
    return Optional.ofNullable(parent);
  }

  /** The outermost section that holds this one, or this one. */
  Section root() {
    Section root = this;
    while (root.parent != null) {
      root = root.parent;
    }
    return root;
  }

  List<Attribute> attributes() {
    return Collections.unmodifiableList(attributes);
  }

  List<Attribute> attributes(String key) {
    return attributes.stream().filter(entry -> entry.key().equalsIgnoreCase(key)).toList();
  }

  Optional<Attribute> attribute(String key) {
    for (int i = attributes.size() - 1; i >= 0; i--) {
      if (attributes.get(i).key().equalsIgnoreCase(key)) {
        return Optional.of(attributes.get(i));
      }
    }
    return Optional.empty();
  }

  List<Section> children() {
    return Collections.unmodifiableList(children);
  }

  List<Section> children(String type) {
    return children.stream().filter(child -> child.is(type)).toList();
  }

  /** The last line that is the section's own: an entry added later would belong to a child. */
  Span lastOwnLine() {
    return attributes.isEmpty() ? header.span() : attributes.get(attributes.size() - 1).lines();
  }

  /** The last line of the section and of all that it holds. */
  Span lastLine() {
    Section last = this;
    while (!last.children.isEmpty()) {
      last = last.children.get(last.children.size() - 1);
    }
    return last.lastOwnLine();
  }

  @Override
  public String toString() {
    String title = (header.type() + " " + header.name()).strip();
    return "[".repeat(header.rank()) + title + "]".repeat(header.rank());
  }
}
