package lustreguard.manual;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;
import org.junit.jupiter.api.Test;

class ManualTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern MENTION = Pattern.compile("docs/[\\w/-]+\\.(md|png)");

  /** A page's links, and the anchors that its headings make. */
  private static final class Page extends AbstractVisitor {
    final List<String> links = new ArrayList<>();
    final List<String> anchors = new ArrayList<>();
    private final IdGenerator ids = IdGenerator.builder().build();

    Page(Path file) throws IOException {
      Parser.builder().build().parse(Files.readString(file)).accept(this);
    }

    @Override
    public void visit(Heading heading) {
      anchors.add(ids.generateId(TextContentRenderer.builder().build().render(heading).strip()));
    }

    @Override
    public void visit(Link link) {
      links.add(link.getDestination());
    }

    @Override
    public void visit(Image image) {
      links.add(image.getDestination());
    }
  }

  private static List<Path> files(String... names) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String name : names) {
      try (Stream<Path> tree = Files.walk(ROOT.resolve(name))) {
        tree.filter(Files::isRegularFile).sorted().forEach(found::add);
      }
    }
    return found;
  }

  private static List<Path> pages(String... names) throws IOException {
    return files(names).stream().filter(file -> file.toString().endsWith(".md")).toList();
  }

  private static long words(String... names) throws IOException {
    long words = 0;
    for (Path page : pages(names)) {
      words += Files.readString(page).strip().split("\\s+", -1).length;
    }
    return words;
  }

  /** Links to other sites are not followed, since a test contacts no host. */
  @Test
  void everyLinkLeadsSomewhereAndEveryPageIsLinked() throws IOException {
    Set<Path> linked = new HashSet<>();
    for (Path page : pages("README.md", "CHANGELOG.md", "SECURITY.md", "docs", "licenses")) {
      for (String link : new Page(page).links) {
        if (!link.startsWith("https://")) {
          String[] parts = link.split("#", 2);
          Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize();
          assertThat(target).as("%s in %s", link, page).exists();
          if (parts.length > 1) {
            assertThat(new Page(target).anchors).as("%s in %s", link, page).contains(parts[1]);
          }
          if (!target.equals(page)) {
            linked.add(target);
          }
        }
      }
    }
    assertThat(linked).containsAll(pages("docs"));
  }

  @Test
  void thePagesThatScriptsAndMessagesNameExist() throws IOException {
    List<String> named = new ArrayList<>();
    for (Path file :
        files(
            "scripts",
            "installer",
            "specs",
            "examples",
            "templates",
            "agent/src/main",
            "admin/src/main")) {
      MENTION
          .matcher(Files.readString(file, ISO_8859_1))
          .results()
          .forEach(it -> named.add(it.group()));
    }
    assertThat(named).isNotEmpty().allSatisfy(name -> assertThat(ROOT.resolve(name)).exists());
  }

  @Test
  void theGuidesCanBeReadInAnHour() throws IOException {
    assertThat(Files.readAllLines(ROOT.resolve("README.md"))).hasSizeLessThanOrEqualTo(60);
    assertThat(words("docs/admin", "docs/jobs.md")).isLessThanOrEqualTo(5_000);
    assertThat(words("README.md", "SECURITY.md", "docs/admin", "docs/jobs.md", "docs/reference"))
        .isLessThan(20_000);
  }
}
