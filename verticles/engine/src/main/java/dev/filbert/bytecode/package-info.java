/**
 * Reads the bytecode of users' functions, to learn what they look at, whether they are pure, and
 * which rows a condition cannot match. It uses column and serial.
 */
@NullMarked
package dev.filbert.bytecode;

import org.jspecify.annotations.NullMarked;
