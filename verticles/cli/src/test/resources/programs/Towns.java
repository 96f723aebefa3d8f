import dev.filbert.*;
import dev.filbert.formats.Csv;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** Uses two columns of three, and gives its answer and its plan. */
public class Towns implements Program {
  record Shop(long id, String town, String owner) {}

  @Override
  public List<Parameter> parameters() {
    return List.of(Parameter.required("input", Parameter.Type.STRING, "The shops"));
  }

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    Dataset<String> towns =
        run.read(Csv.source(args.getString("input"), Shop.class))
            .filter(shop -> shop.id() > 1)
            .map(Shop::town);
    return towns.collect().compose(all -> towns.explain().map(plan -> all + plan));
  }
}
