package dev.filbert.lineage;

import dev.filbert.StorageLevel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dataset of the program. It is the one thing in lineage that changes, because {@code persist},
 * {@code shared} and {@code checkpoint} also reach the datasets that were made from it earlier.
 * After its construction it is confined to the run's context.
 */
public final class Definition {
  /** What a planner has made of a definition. Kept here, it is freed when the dataset is. */
  public interface Plan {}

  private Lineage lineage;
  private @Nullable StorageLevel level;
  private @Nullable Plan plan;

  public Definition(Lineage lineage) {
    this.lineage = lineage;
  }

  public Lineage lineage() {
    return lineage;
  }

  /** The datasets that it is made from. */
  public List<Definition> inputs() {
    List<Definition> inputs = new ArrayList<>(2);
    collectReferences(lineage, inputs);
    return inputs;
  }

  public @Nullable StorageLevel level() {
    return level;
  }

  public void persist(@Nullable StorageLevel newLevel) {
    level = newLevel;
  }

  public @Nullable Plan plan() {
    return plan;
  }

  public void plan(Plan made) {
    plan = made;
  }

  /** From now on this is a saved copy of the dataset that it has been. */
  public void checkpoint(Call call, @Nullable String folder) {
    lineage = new Lineage.Checkpointed(call, setAside(), folder);
  }

  /** From now on this is the cluster's copy of the dataset that it has been. */
  public void share(Call call, String name) {
    if (!(lineage instanceof Lineage.Shared already && already.name().equals(name))) {
      lineage = new Lineage.Shared(call, setAside(), name);
      level = null;
    }
  }

  /** Lets go of all that a checkpoint was made from, which its plan holds until it is saved. */
  public void forget(Lineage.Checkpointed planned) {
    @SuppressWarnings("ReferenceEquality") // Another checkpoint may have been asked for since.
    boolean current = lineage == planned;
    lineage = current ? new Lineage.Saved(planned.call()) : lineage;
  }

  private Lineage setAside() {
    var before = new Definition(lineage);
    before.level = level;
    before.plan = plan;
    plan = null;
    return new Lineage.Reference(before);
  }

  /** One call's tree is only a few records deep. */
  private static void collectReferences(Lineage tree, List<Definition> into) {
    if (tree instanceof Lineage.Reference reference) {
      into.add(reference.dataset());
    }
    for (Lineage input : tree.inputs()) {
      collectReferences(input, into);
    }
  }
}
