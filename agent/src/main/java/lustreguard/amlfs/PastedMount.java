package lustreguard.amlfs;

import java.util.Iterator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a key that may hold the portal's mount command or a line of fstab, whole or in part. */
final class PastedMount {
  private static final int LONGEST = 4096;
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?i)\\d\\.\\d+(@[a-z0-9]*:|@tcp|:/)|(^|\\s)((-[ot]|lustre)\\s+\\S|[^/\\s]++(?<=:)/)");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");
  private static final Pattern NAME_FIRST = Pattern.compile("(?i)((@?tcp0?)?:)?/?(lustrefs)(/|$)");

  private final MountKey kind;
  private final String key;
  private final MountParts parts;
  private boolean typed;

  PastedMount(String group, MountKey kind, MountParts parts) {
    this.kind = kind;
    key = kind.in(group);
    this.parts = parts;
  }

  /** Without what a template's list, a web page or a clipboard wraps a value in. */
  static String unwrap(String value) {
    String plain =
        value
            .replaceAll("[\\r\\ufeff\\u200b]", "")
            .replace('\u00a0', ' ')
            .replaceAll("[\\u2018\\u2019]", "'")
            .replaceAll("[\\u201c\\u201d]", "\"")
            .replaceAll("\", *+\"", ",")
            .strip()
            .replaceFirst("^\"([^\"]*)\"$|^'([^']*)'$|^`([^`]*)`$", "$1$2$3")
            .strip();
    return plain.equals("None") ? "" : plain;
  }

  void read(String value) throws Refusal {
    if (value.length() > LONGEST) {
      throw new Refusal("it is longer than " + LONGEST + " characters");
    }
    Matcher nameFirst = NAME_FIRST.matcher(value);
    // A path may have spaces in it, so a key that holds only a path is not split into words.
    if (kind == MountKey.SUBDIRECTORY && nameFirst.lookingAt()) {
      parts.addSource(key, ":/" + nameFirst.group(3) + "/" + value.substring(nameFirst.end()));
    } else if (COMMAND.matcher(value).find()) {
      readWords(value);
    } else if (isMountPoint() && value.startsWith("/") && !value.matches("/<.*>")) {
      parts.addPoint(key, value);
    } else if (kind != MountKey.SUBDIRECTORY) {
      readWords(value);
    } else {
      parts.addSubdirectory(key, value);
    }
  }

  private void readWords(String value) throws Refusal {
    if (value.equalsIgnoreCase("lustre")) {
      throw new Refusal(value, "is only the file system's type");
    }
    // A word processor turns an option's hyphen into a dash.
    String line =
        value
            .replace("\\\n", " ")
            .replaceAll("[ \\t]*,[ \\t]*", ",")
            .replaceAll("(?m)(^| )[\\u2013\\u2014]", "$1-");
    Iterator<String> words =
        WORD.matcher(line)
            .results()
            .map(
                word ->
                    word.group(3) != null
                        ? word.group()
                        : word.group().substring(1, word.group().length() - 1))
            .iterator();
    while (words.hasNext()) {
      String word = words.next();
      boolean type = word.matches("(?i)-t|--types");
      if (!type && !word.matches("(?i)-o|--options")) {
        readWord(word);
        continue;
      }
      if (!words.hasNext()) {
        throw new Refusal(word, "has nothing after it");
      }
      String argument = words.next();
      if (argument.equalsIgnoreCase("lustre")) {
        typed = true;
      } else if (type) {
        throw new Refusal(argument, "is not the type lustre");
      } else {
        parts.addOptions(key, argument);
      }
    }
  }

  private void readWord(String word) throws Refusal {
    String folded = word.toLowerCase(Locale.ROOT);
    if (folded.matches("(-t|--types=)?lustre")) {
      typed = true;
    } else if (folded.startsWith("--options=") || folded.startsWith("-o")) {
      parts.addOptions(key, word.replaceFirst("(?i)--options=|-o", ""));
    } else if (folded.startsWith("<") || folded.matches("/<.*>")) {
      // The portal and Microsoft's pages leave the mount point for the reader to fill in.
      if (isMountPoint() || !folded.matches("(/<.*|</.*|<.*path|<.*point)>")) {
        throw new Refusal(word, "is a placeholder");
      }
    } else if (!folded.matches("|\\$|sudo|(/usr/bin/|/bin/)?mount|[012]")) {
      readPart(word, folded);
    }
  }

  private void readPart(String word, String folded) throws Refusal {
    String unescaped =
        word.replace("\\040", " ")
            .replace("\\011", "\t")
            .replace("\\012", "\n")
            .replace("\\134", "\\");
    if (word.startsWith("/")) {
      parts.addPoint(key, unescaped);
    } else if (!word.contains("=") && word.matches("(?s).*[@:].*|\\d.*\\..*")) {
      parts.addSource(key, unescaped);
    } else if (folded.equals("lustrefs")) {
      parts.addSource(key, ":/" + word);
    } else if (typed
        || kind == MountKey.MOUNT_OPTIONS
        || folded.matches("(?s).*[=,].*|noatime|flock")) {
      parts.addOptions(key, word);
    } else {
      // A lone word may be an option, a relative path, a host or the file system's name in Azure.
      throw new Refusal(word, "is no part of a mount command; a host is written NAME@tcp");
    }
  }

  private boolean isMountPoint() {
    return kind == MountKey.MOUNT_POINT;
  }
}
