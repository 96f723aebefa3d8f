package dev.filbert.io;

import dev.filbert.io.fs.Catalog;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileSystem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The files that a path names: one file, everything under a folder, or a glob's matches. */
final class Listing implements Catalog.Search {
  private static final int MAX_TRIES = 3;

  private static final int MAX_RACES = 1000;

  private final FileSystem system;
  private final String pattern;
  private final Map<String, Entry> files = new TreeMap<>();
  private final Map<String, String> locationByTarget = new HashMap<>();
  private final DeltaFolders tables;
  private Catalog catalog;
  private boolean matched;

  private Listing(String path) throws IOException {
    this.system = FileSystems.of(path);
    this.catalog = system;
    this.pattern = system.locate(path);
    this.tables = new DeltaFolders(system);
  }

  /** Each file once, sorted by location. An overwrite that passes by makes it start over. */
  static List<InputFile> of(String path, boolean refusesTables) throws IOException {
    for (int tries = 1, races = 0; ; tries++) {
      var listing = new Listing(path);
      List<InputFile> found = new ArrayList<>();
      try {
        for (Entry file : listing.system.search(listing)) {
          found.add(new InputFile(listing.system, file));
        }
      } catch (AccessDeniedException e) {
        throw new IOException("No permission to read " + e.getFile(), e);
      } catch (NoSuchFileException e) {
        // Unless a link is broken, a writer got ahead, and one that is busy can do so many times.
        Entry now = listing.system.find(e.getFile());
        if ((now == null || now.type != Entry.Type.OTHER) && ++races < MAX_RACES) {
          tries = 0;
          continue;
        } else if (tries < MAX_TRIES && races < MAX_RACES) {
          continue;
        }
        throw new IOException(
            "The input " + e.getFile() + " is a broken link, or has just gone", e);
      }
      if (listing.matched) {
        if (refusesTables) {
          listing.tables.refuse(listing.pattern);
        }
        return found;
      } else if (tries == MAX_TRIES) {
        throw new FileNotFoundException(
            wildcardIn(path) < 0
                ? "The input " + listing.pattern + " does not exist"
                : "No input matches " + listing.pattern);
      }
    }
  }

  @Override
  public List<Entry> filesIn(Catalog catalog) throws IOException {
    this.catalog = catalog;
    files.clear();
    locationByTarget.clear();
    matched = false;
    expand("", pattern);
    return new ArrayList<>(files.values());
  }

  /** Matches what is left of the pattern, below a location that is known. */
  private void expand(String known, String rest) throws IOException {
    int wildcard = wildcardIn(rest);
    int end = wildcard < 0 ? rest.length() : (rest + "/").indexOf('/', wildcard);
    Entry literal = catalog.find(system.locate(known + rest.substring(0, end)));
    if (literal != null) {
      // What exists is taken literally, so "report [final].csv" is not a glob.
      accept(literal, rest.substring(end));
    } else if (wildcard >= 0) {
      int start = rest.lastIndexOf('/', wildcard) + 1;
      expandGlob(known + rest.substring(0, start), rest.substring(start, end), rest.substring(end));
    }
  }

  private void expandGlob(String folder, String glob, String rest) throws IOException {
    Entry here = catalog.find(system.locate(folder));
    if (here == null || here.type == Entry.Type.FILE) {
      return;
    } else if (glob.equals("**")) {
      accept(here, rest);
    }
    PathMatcher matcher;
    try {
      matcher = Path.of("").getFileSystem().getPathMatcher("glob:" + glob);
    } catch (IllegalArgumentException e) {
      throw new IOException(
          "The input " + pattern + " does not exist, or a [ or { is open at a slash or its end", e);
    }
    for (Entry child : catalog.list(here.location)) {
      if (glob.equals("**")) {
        if (child.type == Entry.Type.FOLDER && isData(child)) {
          expandGlob(child.location, glob, rest);
        }
      } else if ((isData(child) || isHidden(glob)) && matches(matcher, child.name())) {
        accept(child, rest);
      }
    }
  }

  /** A name that the locale cannot spell must still match, so that it is reported. */
  private static boolean matches(PathMatcher matcher, String name) {
    return matcher.matches(Path.of(name.replace('\uFFFD', '?')));
  }

  private void accept(Entry match, String rest) throws IOException {
    if (!rest.isEmpty()) {
      expand(match.location, rest);
      return;
    }
    matched = true;
    tables.matched(match);
    for (Entry file :
        match.type == Entry.Type.FILE
            ? List.of(match)
            : catalog.listFiles(match.location, entry -> isData(tables.passed(entry)))) {
      String other = locationByTarget.put(system.resolve(file.location), file.location);
      if (other != null && !other.equals(file.location) && file.size > 0) {
        throw new IOException(
            ("The inputs %s and %s are one file, which would be read twice. Give a folder or glob"
                    + " that reaches only one, or start the link's name with a dot.")
                .formatted(other, file.location));
      }
      files.put(file.location, file);
    }
  }

  /** A column's name may start with an underscore, as in {@code _day=2025-12-25}. */
  private static boolean isData(Entry entry) {
    String name = entry.name();
    return !isHidden(name)
        || (name.startsWith("_") && FolderNames.holdsValue(name) && entry.type != Entry.Type.FILE);
  }

  private static boolean isHidden(String name) {
    return name.startsWith(".") || name.startsWith("_");
  }

  private static int wildcardIn(String path) {
    int first = 0;
    while (first < path.length() && "*?[{".indexOf(path.charAt(first)) < 0) {
      first++;
    }
    return first < path.length() ? first : -1;
  }
}
