package lustreguard.amlfs;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The servers in a mount source, as convert_hostnames in Lustre's mount_utils.c takes them. A colon
 * comes before a failover server, and a comma before another NID of the same one.
 */
final class Nids {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final String IPV6 =
      "(?:(?=[^@,]*::)[\\p{XDigit}:]++|(?:\\p{XDigit}{1,4}:){7}\\p{XDigit}{1,4})(?=@)";
  private static final Pattern NID =
      Pattern.compile("\\G(?!$)(" + IPV6 + "|[^@,:]*+)(?:@([^,:]*+))?([,:]|$)");
  private static final Pattern HOST = Pattern.compile("(?!\\d++(\\.|$))\\p{Alnum}[\\w.-]*+");
  // The types in LNet's nidstrings.c. On the second kind an address may be a plain number.
  private static final Pattern NETWORK =
      Pattern.compile("(tcp|o2ib|gip|(gni|kfi|efa|bxi3f|ptlf|lo))(?:0|(\\d{1,5}))?");

  private Nids() {}

  /** Spelt as the kernel lists them. A lone word is a host only in a whole source. */
  static String canonical(String servers, boolean isWholeSource) throws Refusal {
    StringBuilder all = new StringBuilder();
    for (Matcher nid = NID.matcher(servers); nid.find(); ) {
      String address = nid.group(1);
      String written = nid.group(2) == null || nid.group(2).isEmpty() ? "tcp" : nid.group(2);
      Matcher network = NETWORK.matcher(written.toLowerCase(Locale.ROOT));
      if (!network.matches()) {
        throw new Refusal(written, "is not one of Lustre's networks, such as tcp or o2ib1");
      }
      if (nid.group(2) == null && !isWholeSource && address.matches("[^.]+")) {
        throw new Refusal(address, "is not a file system's name, such as /lustrefs, nor a NID");
      }
      if (network.group(2) == null || !address.matches("\\d+")) {
        check(address);
      }
      all.append(address).append('@').append(network.group(1));
      all.append(requireNonNullElse(network.group(3), "")).append(nid.group(3));
    }
    return all.toString().replaceFirst("[,:]$", "");
  }

  private static void check(String address) throws Refusal {
    if (address.equals(AmlfsKeys.PLACEHOLDER_ADDRESS)) {
      throw new Refusal(address, "is a placeholder, and belongs to a stranger");
    }
    if (!address.contains(":")
        && !IPV4.matcher(address).matches()
        && !HOST.matcher(address).matches()) {
      throw new Refusal(address, "is not an IPv4 address, nor a host's name");
    }
  }
}
