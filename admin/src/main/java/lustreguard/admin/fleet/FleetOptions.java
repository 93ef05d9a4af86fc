package lustreguard.admin.fleet;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Predicate;
import lustreguard.admin.fleet.arm.Cloud;
import lustreguard.admin.fleet.arm.Connection;
import lustreguard.admin.fleet.arm.Endpoint;
import lustreguard.admin.fleet.arm.SignIn;
import lustreguard.admin.fleet.arm.Target;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that both commands take. */
final class FleetOptions {
  @Option(
      names = "--subscription",
      paramLabel = "ID",
      defaultValue = "${env:AZURE_SUBSCRIPTION_ID}",
      description = "The subscription. Default: AZURE_SUBSCRIPTION_ID from the environment.")
  @Nullable String subscription;

  @Option(
      names = "--resource-group",
      paramLabel = "GROUP",
      description = "Look only in this group.")
  @Nullable String resourceGroup;

  @Option(names = "--cluster", paramLabel = "NAME", description = "Look only at this cluster.")
  @Nullable String cluster;

  @Option(
      names = "--credential",
      paramLabel = "KIND",
      description = "auto (the default), cli, environment or managed-identity.")
  String credential = "auto";

  @Option(
      names = "--cloud",
      paramLabel = "NAME",
      description = "public (the default), us-government or china.")
  String cloud = "public";

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description = "Another address for Resource Manager than the cloud's. It gets your token.")
  @Nullable String endpoint;

  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  Connection connect(Surroundings surroundings, Consumer<String> progress) {
    Target target = target();
    return new Connection(
        target, surroundings.credentials().apply(target), surroundings.pace(), progress);
  }

  private Target target() {
    if (subscription == null) {
      throw Failure.usage("give --subscription, or set AZURE_SUBSCRIPTION_ID");
    }
    Cloud where = choose("--cloud", cloud, Cloud.values(), choice -> choice.isCalled(cloud));
    SignIn signIn =
        choose(
            "--credential",
            credential,
            SignIn.values(),
            choice -> Text.label(choice).equalsIgnoreCase(credential));
    Endpoint address = endpoint == null ? where.endpoint() : Endpoint.parse(endpoint);
    return new Target(where, address, signIn, subscription, resourceGroup);
  }

  private static <E extends Enum<E>> E choose(
      String option, String given, E[] choices, Predicate<E> isMeant) {
    String labels = Arrays.stream(choices).map(Text::label).collect(joining(", "));
    return Arrays.stream(choices)
        .filter(isMeant)
        .findFirst()
        .orElseThrow(
            () -> Failure.usage(option + " takes one of " + labels + ", not " + Text.quote(given)));
  }
}
