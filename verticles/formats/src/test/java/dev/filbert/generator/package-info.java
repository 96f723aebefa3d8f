/**
 * Generates whole programs, and checks them against a model on plain lists and against each other.
 * {@link Trial} says how a program is checked, and {@link Operator} where a new operator joins.
 * {@link Query} makes programs over tables, for the optimiser.
 */
package dev.filbert.generator;
