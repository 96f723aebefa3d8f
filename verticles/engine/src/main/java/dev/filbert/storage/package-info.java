/**
 * Where bytes are kept: blocks in pooled memory or in files under one budget, the block store, and
 * the fetches that read another executor's blocks. It uses serialisation and the transport.
 */
@NullMarked
package dev.filbert.storage;

import org.jspecify.annotations.NullMarked;
