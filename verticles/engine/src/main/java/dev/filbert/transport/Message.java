package dev.filbert.transport;

/** A record that verticles send each other. Its components must suit the engine's codec. */
public interface Message {}
