/**
 * The result getter: it hosts runs and programs, and serves the public addresses. It uses the
 * layers below it, and neither the scheduler nor the executor.
 */
@NullMarked
package dev.filbert.result;

import org.jspecify.annotations.NullMarked;
