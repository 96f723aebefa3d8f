/**
 * The cluster under the verticles: Hazelcast's members and maps, the secret that admits a node, and
 * the verticles' base class. It builds on the transport, and knows nothing of jobs.
 */
@NullMarked
package dev.filbert.cluster;

import org.jspecify.annotations.NullMarked;
