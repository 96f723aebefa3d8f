package dev.filbert.examples.formats;

import java.math.BigDecimal;

/** A row of the table {@code orders}. */
record Order(long id, BigDecimal amount) {}
