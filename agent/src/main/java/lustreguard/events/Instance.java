package lustreguard.events;

/**
 * What the metadata service says of this VM. All but the name may be empty.
 *
 * @param size "Standard_HB176rs_v4"
 */
public record Instance(String name, String size, String priority) {
  /** "Low" is what scale sets called Spot before it had that name. */
  public boolean isSpot() {
    return priority.equalsIgnoreCase("Spot") || priority.equalsIgnoreCase("Low");
  }
}
