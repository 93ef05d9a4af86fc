package lustreguard.tuning;

import lustreguard.lustre.Parameter;

/**
 * One parameter file.
 *
 * @param target the name in sysfs of a target, or of a whole client
 */
public record Tunable(String target, Parameter parameter) {}
