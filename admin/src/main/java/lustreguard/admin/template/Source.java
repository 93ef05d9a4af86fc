package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * A template's bytes, one to a char. The syntax is ASCII, so a patch keeps any 8-bit encoding
 * without knowing which it is. UTF-16, which its byte order mark declares, is edited as UTF-8.
 *
 * @param marked the encoding that the file's byte order mark names, or Latin-1 if it has none
 */
record Source(String text, Charset marked) {
  static final int MAX_BYTES = 10 << 20;

  static Source read(InputStream file) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(file)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset marked = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : ISO_8859_1;
    int limit = MAX_BYTES - (in.hasBOM() ? in.getBOM().length() : 0);
    byte[] body = in.readNBytes(limit + 1);
    if (body.length > limit) {
      throw MalformedTemplate.after(
          new String(body, 0, limit, marked),
          "the file passes 10 MiB here, which is too large for a cluster template");
    }
    Source source =
        new Source(
            new String(
                isWide(marked) ? new String(body, marked).getBytes(UTF_8) : body, ISO_8859_1),
            marked);
    int damage = Arrays.mismatch(body, source.body());
    if (damage >= 0) {
      throw MalformedTemplate.after(
          new String(body, 0, damage, marked),
          "the UTF-16 text is damaged; save the file as UTF-8");
    }
    return source;
  }

  /** A name or a value, to compare and to show. It is never written back. */
  static String decode(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  Source with(String newText) {
    return new Source(newText, marked);
  }

  byte[] encode() {
    byte[] mark = marked.equals(ISO_8859_1) ? new byte[0] : "\ufeff".getBytes(marked);
    byte[] body = body();
    return ByteBuffer.allocate(mark.length + body.length).put(mark).put(body).array();
  }

  private byte[] body() {
    return isWide(marked) ? decode(text).getBytes(marked) : text.getBytes(ISO_8859_1);
  }

  private static boolean isWide(Charset charset) {
    return charset.name().startsWith("UTF-16");
  }
}
