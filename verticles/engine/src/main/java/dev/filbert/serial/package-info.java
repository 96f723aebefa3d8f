/**
 * Turns data and functions into bytes and back. Data goes through {@link dev.filbert.serial.Codec},
 * and functions through {@link dev.filbert.serial.Frozen}. Common types have a tag of their own,
 * and any other has a form: its fields, a serializer of Kryo's, or Java serialisation. It uses only
 * the public API and {@code code}.
 */
@NullMarked
package dev.filbert.serial;

import org.jspecify.annotations.NullMarked;
