package dev.filbert.id;

/**
 * Where one incarnation of a verticle receives messages.
 *
 * @param node the Vert.x node's id, which outlasts a Hazelcast merge
 * @param host the node's advertised host
 * @param name an event-bus address that is never reused
 */
public record Address(String node, String host, String name) {}
