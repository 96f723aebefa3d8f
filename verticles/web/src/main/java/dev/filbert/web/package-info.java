/**
 * HTTP, WebSocket and metrics, as a client of the public event-bus addresses. {@link
 * dev.filbert.web.WebVerticle} is a server of its own; {@link dev.filbert.web.FilbertRoutes} mounts
 * in an application's.
 */
@NullMarked
package dev.filbert.web;

import org.jspecify.annotations.NullMarked;
