package dev.filbert.cli;

import static dev.filbert.cli.Option.CA;
import static dev.filbert.cli.Option.CONF;
import static dev.filbert.cli.Option.CORES;
import static dev.filbert.cli.Option.DETACH;
import static dev.filbert.cli.Option.FOLLOW;
import static dev.filbert.cli.Option.HTTP_PORT;
import static dev.filbert.cli.Option.JAR;
import static dev.filbert.cli.Option.JOIN;
import static dev.filbert.cli.Option.JSON;
import static dev.filbert.cli.Option.MASTER;
import static dev.filbert.cli.Option.POOL;
import static dev.filbert.cli.Option.PORT;
import static dev.filbert.cli.Option.REASON;
import static dev.filbert.cli.Option.RETRIES;
import static dev.filbert.cli.Option.ROLES;
import static dev.filbert.cli.Option.SET;
import static dev.filbert.cli.Option.TIMEOUT;
import static dev.filbert.cli.Option.UI;
import static dev.filbert.cli.Option.URL;
import static dev.filbert.cli.Option.VERBOSE;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The commands, with what each accepts. */
@SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
enum Command {
  RUN(
      Command.PROGRAM,
      Integer.MAX_VALUE,
      "Run a program in this process",
      JAR,
      MASTER,
      POOL,
      JSON,
      UI,
      CONF,
      SET,
      VERBOSE),
  NODE("", 0, "Start a node of a cluster", ROLES, CORES, PORT, JOIN, HTTP_PORT, CONF, SET, VERBOSE),
  SUBMIT(
      Command.PROGRAM,
      Integer.MAX_VALUE,
      "Have a running node run a program",
      JAR,
      POOL,
      JSON,
      RETRIES,
      TIMEOUT,
      DETACH,
      URL,
      CA,
      CONF,
      SET,
      VERBOSE),
  PROGRAMS("", 0, "List the programs that a cluster can run", JSON, URL, CA, CONF, SET, VERBOSE),
  STATUS("[RUN]", 1, "Show one run, or list the latest", JSON, URL, CA, CONF, SET, VERBOSE),
  LOGS("RUN", 1, "Show what a run logged or printed", FOLLOW, JSON, URL, CA, CONF, SET, VERBOSE),
  CANCEL("RUN", 1, "Cancel a run", REASON, JSON, URL, CA, CONF, SET, VERBOSE),
  RETRY(
      "RUN", 1, "Start a failed or cancelled run again", JSON, DETACH, URL, CA, CONF, SET, VERBOSE),
  INSPECT(
      "PATH [format=csv|json|parquet|delta|text] [option[=value] ...]",
      Integer.MAX_VALUE,
      "Describe a file, folder or table, and print a record that reads it",
      VERBOSE),
  CLASSPATH("", 0, "Print the jars to compile and run against");

  private static final String PROGRAM =
      "(NAME | File.java | --jar app.jar [NAME]) [name=value ...]";

  final String operands;
  final int maxOperands;
  final String summary;
  final List<Option> options;

  Command(String operands, int maxOperands, String summary, Option... options) {
    this.operands = operands;
    this.maxOperands = maxOperands;
    this.summary = summary;
    List<Option> all = new ArrayList<>(List.of(options));
    all.add(Option.HELP);
    this.options = List.copyOf(all);
  }

  static Command named(String name) {
    return CommandLine.choose("command", name, List.of(values()));
  }

  boolean takesProgram() {
    return options.contains(JAR);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
