package lustreguard.admin.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParserTest {
  private static final String START = "[cluster c]\n[[nodearray a]]\n";

  @Test
  void bracketsGiveTheRankAndIndentationDoesNot() {
    List<Section> sections =
        Parser.parse("    [cluster c]\n[[node n]]\n\t[[[[list deep]]]]\n  [[NodeArray A b ]]\n");

    assertThat(sections.get(0).children())
        .map(Section::toString)
        .containsExactly("[[node n]]", "[[nodearray A b]]");
    assertThat(sections.get(1).children()).containsExactly(sections.get(2));
  }

  @Test
  void anEntryBelongsToTheLatestHeader() {
    List<Section> sections = Parser.parse("[[node n]]\n  [[[volume v]]]\nSize = 1\n");

    assertThat(sections.get(0).attributes()).isEmpty();
    assertThat(sections.get(1).attribute("SIZE")).map(Attribute::value).hasValue("1");
  }

  static Stream<Arguments> values() {
    return Stream.of(
        arguments("k=v", "v"),
        arguments("k =", ""),
        arguments("k = =undefined", "=undefined"),
        arguments("k := {[a=1; b=2]}", "{[a=1; b=2]}"),
        arguments("k = 2 # optional", "2"),
        arguments("k = page#top", "page#top"),
        arguments("k = \"a \\\" # b\" # c", "\"a \\\" # b\""),
        arguments("k = '''one # line'''", "'''one # line'''"),
        arguments("k = '''\n[x]\n# y\n''' # z", "'''\n[x]\n# y\n'''"),
        arguments("k = '''echo 'hi''''", "'''echo 'hi''''"));
  }

  @ParameterizedTest
  @MethodSource("values")
  void readsAValue(String entry, String value) {
    List<Section> sections = Parser.parse("[s]\n" + entry + "\n");

    assertThat(sections).hasSize(1);
    assertThat(sections.get(0).attributes()).map(Attribute::value).containsExactly(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void countsLinesThroughLongValues(String newline) {
    String text = "[s]\nk = '''a\nb'''\n\n[t]".replace("\n", newline);

    assertThat(Parser.parse(text)).map(Section::line).containsExactly(1, 5);
  }

  static Stream<Arguments> malformed() {
    return Stream.of(
        arguments("", "line 1: the file is empty"),
        arguments("[project]\nname = x\n", "line 1: no [cluster name] section"),
        arguments("{\"Region\": \"x\"}", "line 1: expected key = value"),
        arguments("\nk = v\n", "line 2: \"k\" is set before the first section"),
        arguments("\n[cluster c]\n[[node defaults]]\n", "line 2: no cluster has a node"),
        arguments(START + "[[node b]\n", "line 3: the opening and closing brackets differ"),
        arguments(START + "[[node b", "line 3: expected a header"),
        arguments(START + "[[node]]", "line 3: [[node]] needs a name"),
        arguments(START + "[[nodearry b]]", "line 3: [[nodearry b]] is of no known type"),
        arguments(START + "[[[nodearray b]]]", "line 3: [[[nodearray b]]] takes two pairs"),
        arguments(START + "[[cluster-init p:s]]", "line 3: [[cluster-init p:s]] takes three pairs"),
        arguments(START + "[[cluster d]]", "line 3: [[cluster d]] takes one pair"),
        arguments(START + "[[node A]]", "line 3: [[node A]] repeats the name on line 2"),
        arguments(START + "<<<<<<< HEAD\n", "line 3: expected key = value"),
        arguments(START + "k = '''open\n\n", "line 3: the value that opens with ''' is never"),
        arguments(START + "k = '''a\nj = '''b'''", "line 3: the value that opens with ''' is not"),
        arguments(START + "\u00a0k = v", "line 3: the invisible character U+00A0"),
        arguments(START + "k = \0", "line 3: a NUL byte"),
        arguments(START + "Extends = bas\n[[node base]]", "line 3: Extends names \"bas\""),
        arguments(START + "Extends = b\n[[node b]]\nExtends = a", "line 5: Extends goes round"),
        arguments(START + "Extends = ${x ? a : b}", "line 3: cannot follow Extends"),
        arguments(START + "[cluster d]\nParentName = e", "line 4: ParentName is no cluster"),
        arguments(START + "[cluster d]\nParentName = d", "line 4: ParentName goes round"));
  }

  @ParameterizedTest
  @MethodSource("malformed")
  void namesTheLineAndTheFault(String text, String message) {
    assertThatExceptionOfType(MalformedTemplate.class)
        .isThrownBy(() -> Samples.parse(text))
        .withMessageStartingWith(message);
  }

  @Test
  void refusesAChainOfExtendsThatWouldExhaustTheStack() {
    StringBuilder text = new StringBuilder("[cluster c]\n");
    for (int i = 0; i < 20_000; i++) {
      text.append("[[node n%d]]\nExtends = n%d\n".formatted(i, i + 1));
    }

    assertThatExceptionOfType(MalformedTemplate.class)
        .isThrownBy(() -> Template.parse(text + "[[node n20000]]"))
        .withMessageContaining("more than 100 deep");
  }
}
