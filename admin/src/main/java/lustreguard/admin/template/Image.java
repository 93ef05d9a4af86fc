package lustreguard.admin.template;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.text.Text;

/**
 * What a template says of the system that a node boots.
 *
 * @param description the image in words, with its key and its line
 * @param system empty if the template does not tell
 */
record Image(String description, Optional<OperatingSystem> system, Basis basis) {
  /** How far the system can be relied on. */
  enum Basis {
    STATED,
    /** A cluster may have been saved with another image. */
    FORM_DEFAULT,
    /** From a custom image's name, or from the words of an expression. */
    GUESS
  }

  /** Longer than any resource ID. */
  private static final int LONGEST = 600;

  private static final List<String> MARKETPLACE =
      List.of("Azure.Publisher", "Azure.Offer", "Azure.Sku");

  /** In one section, CycleCloud's node reference lets ImageId win. */
  private static final List<String> IMAGE_KEYS =
      Stream.concat(Stream.of("ImageId", "ImageName", "Image"), MARKETPLACE.stream()).toList();

  private static final List<String> SYSTEM_KEYS =
      List.of("ImageOS", "Azure.ImageOS", "Azure.OS", "JetpackPlatform");

  /** The nearest section that names an image decides, whichever of the keys it uses. */
  static Image of(Node node) {
    Image custom = null;
    for (int depth = node.layers().size() - 1; depth >= 0; depth--) {
      Section layer = node.layers().get(depth);
      Optional<Image> refused =
          inForce(node, layer, SYSTEM_KEYS)
              .map(key -> of(node, key))
              .filter(Image::isUnsupported)
              .findFirst();
      if (custom == null) {
        Optional<Image> named =
            inForce(node, layer, IMAGE_KEYS).findFirst().map(key -> of(node, key));
        if (named
                .filter(image -> image.system.isPresent() && image.basis != Basis.GUESS)
                .isPresent()
            && (refused.isEmpty() || named.orElseThrow().isUnsupported())) {
          return named.orElseThrow();
        }
        custom = named.orElse(null);
      }
      if (refused.isPresent()) {
        Image stated = refused.get();
        String which = custom == null ? nearestName(node) : custom.description + " and ";
        return new Image(which + stated.description, stated.system, stated.basis);
      }
    }
    return custom != null ? custom : new Image("no image is named", Optional.empty(), Basis.GUESS);
  }

  boolean isUnsupported() {
    return system.filter(found -> !found.supported()).isPresent();
  }

  /** Whether the spec cannot work here, whatever the form is given and the image has in it. */
  boolean isHopeless() {
    return basis == Basis.STATED && has(OperatingSystem.Support.NONE);
  }

  boolean has(OperatingSystem.Support support) {
    return system.filter(found -> found.support() == support).isPresent();
  }

  private static String nearestName(Node node) {
    return IMAGE_KEYS.stream()
        .filter(key -> node.value(key).isSet())
        .findFirst()
        .map(key -> of(node, key).description + " and ")
        .orElse("");
  }

  /** The keys that this section gives a value, which no nearer one overrides. */
  private static Stream<String> inForce(Node node, Section layer, List<String> keys) {
    return keys.stream()
        .filter(key -> layer.attribute(key).isPresent())
        .filter(key -> layer.attribute(key).equals(Section.last(node.layers(), key)))
        .filter(key -> node.value(key).isSet() || isWindowsOnly(node, node.value(key)));
  }

  private static Image of(Node node, String key) {
    boolean marketplace = MARKETPLACE.contains(key);
    List<Value> parts =
        (marketplace ? MARKETPLACE : List.of(key)).stream().map(node::value).toList();
    Value value = node.value(key);
    String text = Text.shorten(parts.stream().map(Value::text).collect(joining(":")), LONGEST);
    String description =
        "%s %s (line %d%s)"
            .formatted(
                marketplace ? "Azure.Publisher, Offer and Sku" : key,
                Text.quote(text.isEmpty() ? "$" + value.parameter() : text),
                value.line(),
                value.fromForm() && value.isSet() ? ", the default of $" + value.parameter() : "");
    boolean computed = parts.stream().anyMatch(part -> part.kind() == Value.Kind.EXPRESSION);
    boolean custom = !computed && text.contains("/");
    // Neither a resource group's name nor an image's version says anything of the system.
    String telling =
        custom
            ? text.replaceFirst("(?is)^.*?/images/([^/]*+).*+", "$1")
            : text.replaceFirst("^([^:]*+:[^:]*+:[^:]*+):[^:]*+$", "$1");
    Optional<OperatingSystem> system = OperatingSystem.namedIn(telling);
    if (isWindowsOnly(node, value)
        && (custom || system.filter(OperatingSystem::supported).isEmpty())) {
      return new Image(description, Optional.of(OperatingSystem.WINDOWS), Basis.STATED);
    }
    Basis named = parts.stream().anyMatch(Value::fromForm) ? Basis.FORM_DEFAULT : Basis.STATED;
    return new Image(description, system, computed || custom ? Basis.GUESS : named);
  }

  /** Whether the form's picker offers nothing but Windows. */
  private static boolean isWindowsOnly(Node node, Value value) {
    return node.parameters()
        .find(value.parameter())
        .filter(field -> node.parameters().resolve(field.attribute("Config.OS")).is("windows"))
        .isPresent();
  }
}
