package dev.filbert.jdbc;

import java.io.Serializable;
import java.util.List;

/**
 * A column that a component is written to.
 *
 * @param isTypeless as in {@link Database#isTypeless}
 * @param digits as in {@link Database#digits}
 * @param labels as in {@link Database#labels}
 */
record TargetColumn(
    SqlColumn column,
    String quoted,
    boolean isKey,
    boolean isTypeless,
    int digits,
    List<String> labels)
    implements Serializable {}
