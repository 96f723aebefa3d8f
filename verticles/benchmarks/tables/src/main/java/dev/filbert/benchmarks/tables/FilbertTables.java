package dev.filbert.benchmarks.tables;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.benchmarks.tables.programs.Chores;
import dev.filbert.benchmarks.tables.programs.Payments;
import dev.filbert.benchmarks.tables.programs.Tpch;
import dev.filbert.benchmarks.tables.programs.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs Filbert's programs, each time in a new run. */
public final class FilbertTables implements TableEngine {
  private final Filbert filbert;
  private Warehouse db;

  public FilbertTables(Tables tables, String master, Map<String, String> settings) {
    var options = new FilbertOptions().setMaster(master);
    settings.forEach(options::set);
    filbert = Filbert.start(options).await();
    db = new Warehouse(filbert.newRun("benchmark"), tables);
  }

  @Override
  public List<?> answer(Query query) {
    var tpch = new Tpch(db);
    var chores = new Chores(db);
    var payments = new Payments(db);
    return switch (query) {
      case Q1 -> tpch.q1();
      case Q2 -> tpch.q2();
      case Q3 -> tpch.q3();
      case Q4 -> tpch.q4();
      case Q5 -> tpch.q5();
      case Q6 -> tpch.q6();
      case Q7 -> tpch.q7();
      case Q8 -> tpch.q8();
      case Q9 -> tpch.q9();
      case Q10 -> tpch.q10();
      case Q11 -> tpch.q11();
      case Q12 -> tpch.q12();
      case Q13 -> tpch.q13();
      case Q14 -> tpch.q14();
      case Q15 -> tpch.q15();
      case Q16 -> tpch.q16();
      case Q17 -> tpch.q17();
      case Q18 -> tpch.q18();
      case Q19 -> tpch.q19();
      case Q20 -> tpch.q20();
      case Q21 -> tpch.q21();
      case Q22 -> tpch.q22();
      case Q18_ORDERS -> tpch.q18Orders();
      case BRANDS -> chores.brands();
      case PAIRS -> chores.pairs();
      case CSV -> chores.csv();
      case JSON -> chores.json();
      case COUNTRIES -> payments.countries();
      case MARCH -> payments.march();
      case PAGES -> payments.pages();
      case CATEGORIES -> payments.categories();
      case REWRITE -> throw new IllegalArgumentException("A rewrite gives files, not rows.");
    };
  }

  @Override
  public void rewrite(Path output) {
    new Chores(db).rewrite(output.toString());
  }

  @Override
  public void tidy() {
    db.run().close().await();
    db = new Warehouse(filbert.newRun("benchmark"), db.tables());
  }

  @Override
  public void close() {
    filbert.close().await();
  }
}
