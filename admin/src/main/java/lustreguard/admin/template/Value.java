package lustreguard.admin.template;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import lustreguard.text.Text;

/**
 * What an entry comes to when the form is left at its defaults.
 *
 * @param parameter the form's parameter that supplies it, or empty
 * @param line where the entry stands, or 0 if there is none
 */
record Value(Kind kind, String text, String parameter, int line) {
  static final Value ABSENT = new Value(Kind.UNSET, "", "", 0);

  private static final Pattern INTEGER = Pattern.compile("-?\\d{1,18}");

  enum Kind {
    KNOWN,
    /** Missing, empty or {@code undefined}. */
    UNSET,
    /** Only CycleCloud can work it out. */
    EXPRESSION,
    /** Refers to a parameter that the form lacks. */
    UNDECLARED
  }

  static String unquote(String text) {
    for (String quote : new String[] {"'''", "\"\"\"", "\"", "'", "`"}) {
      if (text.length() >= 2 * quote.length() && text.startsWith(quote) && text.endsWith(quote)) {
        return text.substring(quote.length(), text.length() - quote.length()).strip();
      }
    }
    return text;
  }

  Optional<String> known() {
    return kind == Kind.KNOWN ? Optional.of(text) : Optional.empty();
  }

  boolean isSet() {
    return kind != Kind.UNSET;
  }

  boolean is(String expected) {
    return kind == Kind.KNOWN && text.equalsIgnoreCase(expected);
  }

  boolean fromForm() {
    return !parameter.isEmpty();
  }

  /** Only the form or CycleCloud can tell. */
  boolean isOpen() {
    return kind == Kind.EXPRESSION || (kind == Kind.UNSET && fromForm());
  }

  /** True whatever is entered in the form. */
  boolean alwaysTrue() {
    return is("true") && !fromForm();
  }

  OptionalLong integer() {
    return kind == Kind.KNOWN && INTEGER.matcher(text).matches()
        ? OptionalLong.of(Long.parseLong(text))
        : OptionalLong.empty();
  }

  /** Words to follow the key's name in a sentence. */
  String describe() {
    String shown = Text.shorten(text, 60);
    String origin = fromForm() ? ", the default of $" + parameter : "";
    String words =
        switch (kind) {
          case KNOWN -> "is " + Text.quote(shown) + origin;
          case UNSET -> fromForm() ? "is empty" + origin : "is not set";
          case EXPRESSION -> "depends on an expression that only CycleCloud can evaluate";
          case UNDECLARED -> "refers to $" + parameter + ", which the form does not have";
        };
    return line == 0 ? words : words + " (line " + line + ")";
  }
}
