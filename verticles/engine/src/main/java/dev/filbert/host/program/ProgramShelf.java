package dev.filbert.host.program;

import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Suggestion;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** The programs that one node can start: those registered, and those that are services. */
public final class ProgramShelf {
  private final ClassLoader loader;
  private final Map<String, Program> programs = new ConcurrentHashMap<>();
  private volatile boolean searched;

  public ProgramShelf(ClassLoader loader) {
    this.loader = loader;
  }

  public ClassLoader loader() {
    return loader;
  }

  /** Replaces any program of that name. */
  public void register(String name, Program program) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A program needs a name.");
    }
    programs.put(name, program);
  }

  /** The programs by name, for an event loop: the search, if it is still due, uses the pool. */
  public Future<SortedMap<String, Program>> all(Context context, BlockingPool pool) {
    return searched ? Future.succeededFuture(all()) : pool.call(context, this::all);
  }

  /** The programs by name. The first call blocks, since it searches the class path. */
  public SortedMap<String, Program> all() {
    if (!searched) {
      search();
    }
    return new TreeMap<>(programs);
  }

  private synchronized void search() {
    Iterator<Program> services = ServiceLoader.load(Program.class, loader).iterator();
    Set<String> reported = new HashSet<>();
    Map<String, Program> found = new HashMap<>();
    boolean done = searched;
    while (!done) {
      try {
        if (services.hasNext()) {
          Program program = services.next();
          found.merge(program.name(), program, Ambiguous::new);
        } else {
          done = true;
        }
      } catch (ServiceConfigurationError | LinkageError e) {
        // One broken program must not hide the others; the same error twice means no progress.
        LoggerFactory.getLogger(ProgramShelf.class).warn("A program could not be loaded.", e);
        done = !reported.add(e.toString());
      }
    }
    found.forEach(programs::putIfAbsent);
    searched = true;
  }

  /** The message for a name that is not among the known ones. */
  public static String unknown(String name, Collection<String> known) {
    String start =
        "There is no program '" + name.substring(0, Math.min(name.length(), 100)) + "'. ";
    return start
        + (known.isEmpty()
            ? "None is registered."
            : "Did you mean '" + Suggestion.nearest(name, known) + "'?");
  }

  public static JsonObject describe(String name, Program program) {
    JsonArray parameters = new JsonArray();
    for (Parameter parameter : program.parameters()) {
      JsonObject json =
          new JsonObject()
              .put("name", parameter.name())
              .put("type", parameter.type().name().toLowerCase(Locale.ROOT))
              .put("description", parameter.description())
              .put("required", parameter.required());
      if (parameter.defaultValue() != null) {
        json.put("default", Json.decodeValue(ResultJson.encode(parameter.defaultValue())));
      }
      if (parameter.isSecret()) {
        json.put("secret", true);
      }
      if (json.containsKey("default")) {
        JsonObject value = JsonObject.of("default", json.getValue("default"));
        json.mergeIn(
            new Masks(value, parameter.isSecret() ? List.of("default") : List.of()).args());
      }
      parameters.add(json);
    }
    return new JsonObject()
        .put("name", name)
        .put("description", program.description())
        .put("parameters", parameters);
  }
}
