/**
 * Settings: the defaults of {@code conf/filbert.conf} with what the user gave, checked at start.
 */
@NullMarked
package dev.filbert.config;

import org.jspecify.annotations.NullMarked;
