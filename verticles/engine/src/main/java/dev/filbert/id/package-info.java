/** The ids that every layer shares. They use nothing but the JDK. */
@NullMarked
package dev.filbert.id;

import org.jspecify.annotations.NullMarked;
