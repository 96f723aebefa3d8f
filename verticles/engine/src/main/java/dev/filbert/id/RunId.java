package dev.filbert.id;

/** A run, throughout the cluster. The value is safe in file names, bus addresses and URLs. */
public record RunId(String value) {
  public static RunId random() {
    return new RunId(Names.random());
  }

  @Override
  public String toString() {
    return value;
  }
}
