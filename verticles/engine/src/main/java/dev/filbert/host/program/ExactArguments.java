package dev.filbert.host.program;

import io.vertx.core.json.JsonObject;
import java.io.Serializable;
import java.math.BigDecimal;

/** Arguments that fail where a plain {@link JsonObject} would wrap a number or cut its fraction. */
public final class ExactArguments extends JsonObject implements Serializable {
  private static final long serialVersionUID = 1;

  private ExactArguments(JsonObject args) {
    super(args.getMap());
  }

  /** Arguments that no reading can change stay plain, which is quicker to send to a task. */
  public static JsonObject of(JsonObject args) {
    for (Object value : args.getMap().values()) {
      if (value instanceof Number number && number.doubleValue() != number.intValue()) {
        return new ExactArguments(args);
      }
    }
    return args;
  }

  @Override
  public Integer getInteger(String name) {
    return exact(name, super.getInteger(name), "an int");
  }

  @Override
  public Integer getInteger(String name, Integer otherwise) {
    return exact(name, super.getInteger(name, otherwise), "an int");
  }

  @Override
  public Long getLong(String name) {
    return exact(name, super.getLong(name), "a long");
  }

  @Override
  public Long getLong(String name, Long otherwise) {
    return exact(name, super.getLong(name, otherwise), "a long");
  }

  private <T extends Number> T exact(String name, T read, String type) {
    if (getValue(name) instanceof Number given
        && new BigDecimal(given.toString()).compareTo(BigDecimal.valueOf(read.longValue())) != 0) {
      throw new IllegalArgumentException(
          "The argument '" + name + "' does not fit " + type + ", as which the program reads it.");
    }
    return read;
  }
}
