/**
 * The database in which runs outlive their node: SQLite in the state folder, or one PostgreSQL for
 * several nodes. It keeps rows and says who owns them, and knows nothing of what a record means.
 */
@NullMarked
package dev.filbert.host.store;

import org.jspecify.annotations.NullMarked;
