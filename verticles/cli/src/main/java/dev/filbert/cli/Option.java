package dev.filbert.cli;

import java.util.Locale;

/** The options of all commands. One without a placeholder is a switch. */
enum Option {
  JAR("FILE", "Take the program from this jar"),
  MASTER("MASTER", "local[*] (the default), local[N], local-cluster[N,C,M] or filbert://HOST:PORT"),
  JSON("", "Print one JSON document"),
  UI("", "Serve the dashboard, and keep it up after the run until Ctrl-C"),
  ROLES("LIST", "Any of scheduler, executor and web (the default is all three)"),
  CORES("N", "Tasks that run at once (the default is one for each processor)"),
  PORT("PORT", "The port for other nodes (the default is 5701)"),
  JOIN("LIST", "Running nodes to join, as HOST:PORT,..."),
  HTTP_PORT("PORT", "The port for HTTP and the dashboard (the default is 4040)"),
  URL("URL", "The node to ask (the default is $FILBERT_URL, or else this machine's)"),
  CA("FILE", "Trust this PEM certificate for HTTPS"),
  DETACH("", "Print the run's id and leave it running"),
  FOLLOW("", "Keep printing until the run has ended"),
  POOL("NAME", "Share cores in this scheduler pool"),
  RETRIES("N", "Execute the program again, up to N times, if it fails"),
  TIMEOUT("TIME", "Cancel the run this long after its start, such as 30s or 2h"),
  REASON("TEXT", "Why the run is cancelled"),
  CONF("FILE", "Read settings from this file"),
  SET("KEY=VALUE", "Change one setting; may be repeated"),
  VERBOSE("", "Log more, with whole stack traces"),
  HELP("", "Show this help");

  final String placeholder;
  final String help;

  Option(String placeholder, String help) {
    this.placeholder = placeholder;
    this.help = help;
  }

  boolean takesValue() {
    return !placeholder.isEmpty();
  }

  @Override
  public String toString() {
    return "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
