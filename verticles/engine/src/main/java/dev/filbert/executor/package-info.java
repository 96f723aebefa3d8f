/**
 * Runs attempts on task threads, and holds their outputs and cached partitions. It uses the plans
 * and everything below them, and meets the scheduler only through the protocol.
 */
@NullMarked
package dev.filbert.executor;

import org.jspecify.annotations.NullMarked;
