package dev.filbert.submitter;

import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Graphs;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** Describes the stages of a dataset: for each, its operators, from input to output. */
final class StageText {
  private static final int MAX_NOTES = 16;

  private StageText() {}

  static String of(PlannedDataset last) {
    var text = new StringBuilder();
    for (PlannedDataset dataset :
        Graphs.dependenciesFirst(List.of(last), PlannedDataset::parents)) {
      for (PlannedDataset.Shuffle shuffle : dataset.shuffles) {
        String purpose =
            (shuffle.combining() == null ? "shuffles" : "combines and shuffles")
                + " into "
                + dataset.partitions
                + " for "
                + dataset.call.site;
        describe("Stage " + shuffle.stage(), shuffle.mapped(), ", " + purpose, text);
      }
    }
    describe("Result stage", last, "", text);
    return text.toString();
  }

  /** The notes of the stage that ends in {@code root}. What lies behind a cache may not run. */
  static List<PlanNote> notesOf(PlannedDataset root) {
    return Graphs.dependenciesFirst(
            List.of(root), it -> it.level == null ? inputsOf(it) : List.of())
        .stream()
        .map(it -> it.level == null ? it.shown : null)
        .filter(Objects::nonNull)
        .distinct()
        .limit(MAX_NOTES)
        .toList();
  }

  static String ofColumns(Class<?> record, Use use) {
    List<String> read = new ArrayList<>();
    for (RecordComponent component : record.getRecordComponents()) {
      if (use.of(Part.of(record, component.getName())) != null) {
        read.add(component.getName());
      }
    }
    return "reads %d of %d columns %s"
        .formatted(read.size(), record.getRecordComponents().length, read);
  }

  private static List<PlannedDataset> inputsOf(PlannedDataset dataset) {
    return dataset.inputs.stream().map(PlannedDataset.Input::dataset).toList();
  }

  private static void describe(
      String stage, PlannedDataset root, String purpose, StringBuilder text) {
    text.append(stage)
        .append(": ")
        .append(root.partitions)
        .append(root.partitions == 1 ? " task" : " tasks")
        .append(purpose)
        .append('\n');
    Call previous = null;
    for (PlannedDataset dataset : Graphs.dependenciesFirst(List.of(root), StageText::inputsOf)) {
      String notes =
          dataset.shuffles.stream()
                  .map(shuffle -> ", reads stage " + shuffle.stage())
                  .collect(Collectors.joining())
              + dataset.note
              + (dataset.level == null ? "" : ", persisted " + dataset.level);
      // One call may make several datasets, which the user never asked about.
      if (dataset.call != previous || !notes.isEmpty()) {
        text.append("  ").append(dataset.call.site).append(notes).append('\n');
      }
      previous = dataset.call;
    }
  }
}
