/** JMH benchmarks of the engine's hot loops, which are why those loops are written as they are. */
@NullMarked
package dev.filbert.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
