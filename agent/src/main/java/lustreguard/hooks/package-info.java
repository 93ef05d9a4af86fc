/** Other people's programs around a release: the site's hooks, and jetpack's hook scripts. */
@NullMarked
package lustreguard.hooks;

import org.jspecify.annotations.NullMarked;
