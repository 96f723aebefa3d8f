/**
 * The records that verticles exchange: the protocol's one definition. Executors and submitters each
 * hold a session with the leading scheduler, within which messages arrive once and in order.
 */
@NullMarked
package dev.filbert.protocol;

import org.jspecify.annotations.NullMarked;
