/** A Vert.x service that embeds Filbert, starts a report on request and shows its progress. */
@NullMarked
package dev.filbert.examples.service;

import org.jspecify.annotations.NullMarked;
