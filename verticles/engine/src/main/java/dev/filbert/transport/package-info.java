/**
 * How verticles reach each other: ordered, reliable and bounded messaging over the event bus, and
 * the maps that nodes share. It knows nothing of jobs, and no Hazelcast class.
 */
@NullMarked
package dev.filbert.transport;

import org.jspecify.annotations.NullMarked;
