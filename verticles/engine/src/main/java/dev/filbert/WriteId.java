package dev.filbert;

import java.io.Serializable;

/**
 * One write of a resumable run, for a {@link Sink.Resumable}.
 *
 * @param name 32 hex digits, made from the run, the destination and the write's number there. It is
 *     the same in every try
 * @param tryNumber which try of the run is writing, from 1
 */
public record WriteId(String name, int tryNumber) implements Serializable {}
