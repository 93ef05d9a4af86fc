/** The site's own programs, run before and after a release. */
@NullMarked
package lustreguard.hooks;

import org.jspecify.annotations.NullMarked;
