package dev.filbert.formats;

/** What comes first in a date such as {@code 03/04/2025}. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST
}
