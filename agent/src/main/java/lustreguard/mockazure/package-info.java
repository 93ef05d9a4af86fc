/** A stand-in for Azure's metadata service, on loopback. */
@NullMarked
package lustreguard.mockazure;

import org.jspecify.annotations.NullMarked;
