/**
 * How records move within one attempt: operators fuse into a chain of {@link
 * dev.filbert.flow.Downstream}s that a source pushes into. It uses storage, for spills.
 */
@NullMarked
package dev.filbert.flow;

import org.jspecify.annotations.NullMarked;
