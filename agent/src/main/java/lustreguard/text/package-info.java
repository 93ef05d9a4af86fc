/** Text for people and for scripts: wording, escaping and JSON. */
@NullMarked
package lustreguard.text;

import org.jspecify.annotations.NullMarked;
