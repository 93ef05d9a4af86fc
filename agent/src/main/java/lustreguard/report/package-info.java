/**
 * What is made of a whole {@code report-dir}: the {@code report} command's figures, text and page.
 */
@NullMarked
package lustreguard.report;

import org.jspecify.annotations.NullMarked;
