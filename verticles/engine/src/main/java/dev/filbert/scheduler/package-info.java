/**
 * Decides what runs where. {@code Scheduler} is a pure core that turns events into effects, and
 * {@link dev.filbert.scheduler.SchedulerVerticle} carries both. It sees plans as graphs of ids, so
 * it uses the protocol and the transport, and never loads user code.
 */
@NullMarked
package dev.filbert.scheduler;

import org.jspecify.annotations.NullMarked;
