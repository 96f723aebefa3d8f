package dev.filbert.examples.nightly;

import dev.filbert.Aggregates;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.delta.Delta;
import dev.filbert.formats.JsonLines;
import dev.filbert.jdbc.Jdbc;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

public class Nightly implements Program {
  static final Duration PAUSE = Duration.ofMinutes(30);

  record Event(long customer, Instant at, String page, long cents) {}

  record Customer(long id, String country) {}

  record Session(
      LocalDate day, long customer, String country, Instant began, Instant ended, long cents) {
    Session with(Event event) {
      return new Session(day, customer, country, began, event.at(), cents + event.cents());
    }
  }

  record Totals(long sessions, long customers, long cents) {}

  record Summary(LocalDate day, String country, long sessions, long customers, long cents) {
    static Summary of(LocalDate day, String country, Totals totals) {
      return new Summary(day, country, totals.sessions(), totals.customers(), totals.cents());
    }
  }

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    LocalDate day = LocalDate.parse(args.getString("day"));
    String lake = args.getString("lake");
    String database = args.getString("database");

    var events = run.read(JsonLines.source(lake + "/events/" + day + "/*.json.gz", Event.class));
    var customers = run.read(Jdbc.source(database, "select * from customers", Customer.class));
    Dataset<Session> sessions =
        events
            .keyBy(Event::customer)
            .join(customers.keyBy(Customer::id))
            .mapToPair(joined -> Pair.of(joined.value().value(), joined.value().key()))
            .groupByKeySorted(Event::at)
            .flatMap(visitor -> sessionsOf(day, visitor.key(), visitor.value()))
            .cache();

    sessions
        .write(Delta.sink(lake + "/sessions", Session.class).partitionBy("day").replacePartitions())
        .await();
    return sessions
        .keyBy(Session::country)
        .aggregateByKey(
            Aggregates.all(
                Totals::new,
                Aggregates.count(),
                Aggregates.distinctCount(Session::customer),
                Aggregates.sumLong(Session::cents)))
        .map(country -> Summary.of(day, country.key(), country.value()))
        .write(Jdbc.sink(database, "summary", Summary.class).upsert("day", "country"));
  }

  static List<Session> sessionsOf(LocalDate day, Customer who, Iterable<Event> events) {
    List<Session> all = new ArrayList<>();
    for (Event event : events) {
      int last = all.size() - 1;
      if (last >= 0 && !event.at().isAfter(all.get(last).ended().plus(PAUSE))) {
        all.set(last, all.get(last).with(event));
      } else {
        all.add(new Session(day, who.id(), who.country(), event.at(), event.at(), event.cents()));
      }
    }
    return all;
  }
}
