package lustreguard.amlfs;

import lustreguard.text.Text;

/** Why a key's value cannot be used. */
final class Refusal extends Exception {
  Refusal(String reason) {
    super(reason);
  }

  Refusal(String text, String fault) {
    this(quote(text) + " " + fault);
  }

  static String quote(String text) {
    return Text.quote(Text.shorten(text, 60));
  }
}
