package dev.filbert.master;

import java.util.ArrayList;
import java.util.List;

/** Reads masters of the form {@code name[a,b]}. */
final class Brackets {
  private Brackets() {}

  /** What is between the brackets, or nothing if the master has another name or form. */
  static List<String> of(String master, String name) {
    List<String> arguments = new ArrayList<>();
    if (master.startsWith(name + "[") && master.endsWith("]")) {
      for (String part : master.substring(name.length() + 1, master.length() - 1).split(",", -1)) {
        arguments.add(part.strip());
      }
    }
    return arguments;
  }

  static int positive(String master, String argument, String forms) {
    int number;
    try {
      number = Integer.parseInt(argument);
    } catch (NumberFormatException e) {
      number = 0;
    }
    if (number < 1) {
      throw new IllegalArgumentException(
          "In the master '%s', '%s' must be a whole number from 1 up. It is written as: %s."
              .formatted(master, argument, forms));
    }
    return number;
  }
}
