/**
 * Turns data and functions into bytes and back. Data goes through {@link dev.filbert.serial.Codec},
 * whose built-in forms cover common types and whose fallback is Kryo; functions go through {@link
 * dev.filbert.serial.Frozen}. It uses only the public API.
 */
@NullMarked
package dev.filbert.serial;

import org.jspecify.annotations.NullMarked;
