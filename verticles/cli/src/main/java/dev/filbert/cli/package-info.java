/**
 * The {@code filbert} command: {@code run} and {@code node} start the engine in this process, and
 * the other commands are clients of a node's HTTP API. A short run spends most of its time loading
 * classes, so nothing here loads a library before it is needed.
 */
@NullMarked
package dev.filbert.cli;

import org.jspecify.annotations.NullMarked;
