package dev.filbert.protocol;

import java.util.List;

/**
 * What the optimiser did in one attempt.
 *
 * @param rowsSieved those dropped as they were read, for want of a key in a broadcast side
 * @param joins the line and the method of each
 */
public record Savings(
    long filesSkipped, long rowGroupsSkipped, long rowsSieved, List<String> joins) {}
