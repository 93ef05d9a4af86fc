package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceTest {
  @ParameterizedTest
  @CsvSource({
    "UTF-8,false",
    "Shift_JIS,false",
    "UTF-8,true",
    "windows-1252,false",
    "UTF-16LE,true",
    "UTF-16BE,true"
  })
  void findsTheSyntaxAndWritesTheSameBytes(Charset charset, boolean marked) {
    String text = "# it’s the café\r\n";
    byte[] file = ((marked ? "\ufeff" : "") + text).getBytes(charset);

    Source source = Samples.source(file);

    assertThat(source.text()).startsWith("# it").endsWith("\r\n");
    assertThat(source.encode()).isEqualTo(file);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,là-bas", "windows-1252,l\ufffd-bas"})
  void aHeaderThatIsRewrittenKeepsItsBytes(Charset charset, String shown) {
    String text =
        "[cluster là-bas]\n[[node a]]\nété = 1\n[[[cluster-init dépôt/lustre-guard:default:0.1.0]]]\n";
    Source source = Samples.source(text.getBytes(charset));

    Template patched =
        new Patcher("3.4.5", Optional.empty()).patch(Template.parse(source.text())).template();

    assertThat(new String(source.with(patched.text()).encode(), charset))
        .contains("là-bas", "dépôt/lustre-guard:default:3.4.5");
    assertThat(patched.clusters().get(0).section().name()).isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8", "windows-1252"})
  void namesANoBreakSpaceInEitherEncoding(Charset charset) {
    Source source = Samples.source("[cluster c]\n[[node a]]\nKey\u00a0= 1".getBytes(charset));

    assertThatExceptionOfType(MalformedTemplate.class)
        .isThrownBy(() -> Template.parse(source.text()))
        .withMessageStartingWith("line 3: the invisible character U+00A0");
  }

  @Test
  void keepsBytesThatWindows1252LeavesUndefined() {
    byte[] file = {'#', (byte) 0x81, (byte) 0x9d, (byte) 0xe9};

    assertThat(Samples.source(file).encode()).isEqualTo(file);
  }

  @Test
  void namesTheLineOnWhichUtf16BreaksOff() {
    byte[] whole = "\ufeffa\r\nb\r\nc".getBytes(UTF_16LE);

    assertThatExceptionOfType(MalformedTemplate.class)
        .isThrownBy(() -> Samples.source(Arrays.copyOf(whole, whole.length - 1)))
        .withMessageStartingWith("line 3: the UTF-16 text is damaged");
  }

  @Test
  void takesTenMebibytesAndNotAByteMore() {
    String full = ("#".repeat(1023) + "\n").repeat(10 * 1024);

    assertThat(Samples.source(full.getBytes(UTF_8)).text()).hasSize(10 << 20);
    assertThatExceptionOfType(MalformedTemplate.class)
        .isThrownBy(() -> Samples.source((full + "#").getBytes(UTF_8)))
        .withMessageStartingWith("line 10241: the file passes 10 MiB");
  }
}
