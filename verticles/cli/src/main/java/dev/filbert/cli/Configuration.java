package dev.filbert.cli;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValue;
import dev.filbert.FilbertOptions;
import dev.filbert.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Gathers settings. Later ones win: the installation's file, {@code --conf}, the environment,
 * {@code --set}, and options that stand for a setting.
 */
final class Configuration {
  private static final String VARIABLE_PREFIX = "FILBERT_SET_";
  private static final Map<Option, String> SHORTHANDS =
      Map.of(
          Option.MASTER, "master",
          Option.CORES, "executor.cores",
          Option.PORT, "cluster.port",
          Option.JOIN, "cluster.join",
          Option.HTTP_PORT, "web.port");

  private Configuration() {}

  static FilbertOptions of(CommandLine line, Map<String, String> environment) {
    var options = new FilbertOptions();
    String installed = System.getProperty("filbert.conf");
    if (installed != null) {
      // That file spells out every default, and those are not choices that someone made.
      Set<Map.Entry<String, ConfigValue>> changed = new HashSet<>(read(installed).entrySet());
      changed.removeAll(defaults().entrySet());
      setAll(options, changed);
    }
    for (String file : line.values(Option.CONF)) {
      setAll(options, read(file).entrySet());
    }
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      if (variable.getKey().startsWith(VARIABLE_PREFIX)) {
        options.set(keyOf(variable.getKey()), variable.getValue());
      }
    }
    for (Map.Entry<String, String> setting :
        CommandLine.assignments(line.values(Option.SET)).entrySet()) {
      options.set(setting.getKey(), setting.getValue());
    }
    for (Map.Entry<Option, String> shorthand : SHORTHANDS.entrySet()) {
      if (line.has(shorthand.getKey())) {
        options.set(shorthand.getValue(), line.value(shorthand.getKey()).orElseThrow());
      }
    }
    return options;
  }

  private static void setAll(FilbertOptions options, Set<Map.Entry<String, ConfigValue>> settings) {
    for (Map.Entry<String, ConfigValue> setting : settings) {
      options.set(setting.getKey(), setting.getValue().unwrapped());
    }
  }

  private static Config read(String file) {
    if (!Files.exists(Path.of(file))) {
      throw CommandException.usage("There is no settings file " + file + ".");
    }
    try {
      var strict =
          ConfigParseOptions.defaults().setAllowMissing(false).setSyntax(ConfigSyntax.CONF);
      return ConfigFactory.parseFile(Path.of(file).toFile(), strict).resolve();
    } catch (ConfigException e) {
      throw new CommandException(
          CommandException.USAGE, "Cannot read the settings in " + e.getMessage(), e);
    }
  }

  private static Config defaults() {
    return ConfigFactory.parseResources(Settings.class, "filbert.conf");
  }

  /** {@code FILBERT_SET_EXECUTOR_TASK_MEMORY} sets {@code executor.task-memory}. */
  private static String keyOf(String variable) {
    Map<String, String> keys = new TreeMap<>();
    for (Map.Entry<String, ConfigValue> setting : defaults().entrySet()) {
      String name = setting.getKey().toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
      keys.put(VARIABLE_PREFIX + name, setting.getKey());
    }
    return requireNonNull(
        keys.get(CommandLine.choose("variable", variable, List.copyOf(keys.keySet()))));
  }
}
