package lustreguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * The kernel's names are bytes. They become UTF-8 text here, with each stray byte kept as a lone
 * surrogate, so that any path goes back to the kernel as it came.
 */
public final class KernelText {
  private static final int STRAY_BYTES = 0xDC00;

  private KernelText() {}

  public static String decode(byte[] bytes) {
    String plain = new String(bytes, UTF_8);
    if (plain.indexOf('\uFFFD') < 0) {
      return plain;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (STRAY_BYTES | (in.get() & 0xFF)));
    }
    return out.flip().toString();
  }

  public static byte[] encode(String text) {
    if (!hasSurrogate(text)) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    text.codePoints()
        .forEach(
            point -> {
              if (isStrayByte(point)) {
                out.write(point);
              } else {
                out.writeBytes(Character.toString(point).getBytes(UTF_8));
              }
            });
    return out.toByteArray();
  }

  static boolean isStrayByte(int point) {
    return (point & ~0xFF) == STRAY_BYTES;
  }

  private static boolean hasSurrogate(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }
}
