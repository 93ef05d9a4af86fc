/** The settings: declared once, and read from flags, a file or jetpack's JSON. */
@NullMarked
package lustreguard.settings;

import org.jspecify.annotations.NullMarked;
