package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/** Templates for the tests, and short ways to patch and to check one. */
final class Samples {
  /** Not the product's own, so that a release changes no expectation. */
  static final String VERSION = "3.4.5";

  private Samples() {}

  /** Text as the parser takes it: its UTF-8, a byte to a char. */
  static String bytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  static Source source(byte[] file) {
    try {
      return Source.read(new ByteArrayInputStream(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Template parse(String text) {
    return Template.parse(bytes(text));
  }

  static String read(String name) {
    try (InputStream in = Samples.class.getResourceAsStream(name)) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String patch(String text) {
    return patch(text, Optional.empty());
  }

  static String patch(String text, Optional<NoticePeriod> notice) {
    return Source.decode(new Patcher(VERSION, notice).patch(parse(text)).template().text());
  }

  static List<Verdict> check(String text) {
    return new Checker(VERSION).check(parse(text));
  }

  static List<String> gaps(String text) {
    return check(text).stream().flatMap(verdict -> verdict.gaps().stream()).toList();
  }

  static Node node(String text, String name) {
    return parse(text).clusters().stream()
        .flatMap(cluster -> cluster.nodes().stream())
        .filter(node -> node.section().name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
