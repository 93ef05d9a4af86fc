package lustreguard.admin.template;

import lustreguard.admin.template.Image.Basis;
import lustreguard.admin.template.OperatingSystem.Support;

/** Judges whether the spec can be installed on one node. */
final class ImageCheck {
  private ImageCheck() {}

  static boolean passes(Node node, Reach reach, Verdict verdict) {
    Image image = Image.of(node);
    if (image.isUnsupported() && !isAcceptedAnyway(node, image)) {
      verdict.gaps().add(unsupported(node, image));
      return false;
    }
    if (!reach.serves(node)) {
      verdict
          .gaps()
          .add(
              "no lustre-guard spec, since a node with an unsupported image would inherit it from"
                  + " here; move what they share to an abstract node, and extend that in both");
      return false;
    }
    if (image.has(Support.NO_CLIENT)) {
      verdict
          .unevaluated()
          .add(
              "whether the image has a Lustre client, since none can be installed: "
                  + image.description());
    } else if (image.has(Support.FULL) && image.basis() != Basis.GUESS) {
      verdict
          .covered()
          .add(
              image.system().orElseThrow().name()
                  + " is supported"
                  + (image.basis() == Basis.FORM_DEFAULT
                      ? ", if the form's image is left as it is"
                      : ""));
    } else {
      verdict.unevaluated().add("whether the system is supported: " + image.description());
    }
    return true;
  }

  /** The administrator overrules a doubt by writing the spec in the node's own section. */
  private static boolean isAcceptedAnyway(Node node, Image image) {
    boolean vouched =
        node.specs().stream().anyMatch(spec -> spec.isOurs() && node.own().contains(spec.node()));
    boolean needsNoClient = node.hasOurSpec() && !node.mayNeedClient();
    return image.has(Support.NO_CLIENT)
        ? vouched || needsNoClient
        : vouched && image.basis() == Basis.GUESS;
  }

  private static String unsupported(Node node, Image image) {
    String vouch = ", write the spec in this node's own section";
    String cure =
        image.has(Support.NO_CLIENT)
            ? ". If the image has its own Lustre client" + vouch
            : switch (image.basis()) {
              case STATED ->
                  node.hasOurSpec()
                      ? ". The spec can fail this node's converge" + Checker.PATCH
                      : "";
              case FORM_DEFAULT -> ". If the cluster uses another image, make that the default";
              case GUESS -> ". If it is one of those" + vouch;
            };
    return "unsupported image: %s %s %s. The spec supports %s%s"
        .formatted(
            image.description(),
            image.basis() == Basis.GUESS ? "looks like" : "is",
            image.system().orElseThrow().name(),
            OperatingSystem.SUPPORTED,
            cure);
  }
}
