package dev.filbert.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.web.testing.Site;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;

/** Checks JSON against the OpenAPI document, in which it also wants every field described. */
record ApiSchema(JsonObject document) {
  void check(String method, String path, Site.Reply reply) {
    JsonObject responses =
        document
            .getJsonObject("paths")
            .getJsonObject("/api/v1" + path)
            .getJsonObject(method)
            .getJsonObject("responses");
    JsonObject response =
        resolve(
            responses.getJsonObject(
                Integer.toString(reply.status()), responses.getJsonObject("default")));
    check(
        path,
        reply.json(),
        response
            .getJsonObject("content")
            .getJsonObject(reply.header("Content-Type"))
            .getJsonObject("schema"));
  }

  private void check(String where, Object value, JsonObject reference) {
    JsonObject schema = resolve(reference);
    if (schema.containsKey("enum")) {
      assertThat(schema.getJsonArray("enum")).as(where).contains(value);
    }
    switch (schema.getString("type", "any")) {
      case "string" -> assertThat(value).as(where).isInstanceOf(String.class);
      case "integer" -> assertThat(value).as(where).isInstanceOfAny(Integer.class, Long.class);
      case "boolean" -> assertThat(value).as(where).isInstanceOf(Boolean.class);
      case "array" ->
          ((JsonArray) value)
              .forEach(
                  item ->
                      check(where + "[]", item, schema.getJsonObject("items", new JsonObject())));
      case "object" -> checkObject(where, (JsonObject) value, schema);
      default -> {}
    }
  }

  private void checkObject(String where, JsonObject object, JsonObject schema) {
    schema
        .getJsonArray("required", new JsonArray())
        .forEach(name -> assertThat(object.fieldNames()).as(where).contains((String) name));
    for (String name : object.fieldNames()) {
      JsonObject field =
          schema
              .getJsonObject("properties", new JsonObject())
              .getJsonObject(name, schema.getJsonObject("additionalProperties"));
      assertThat(field).as("the description of %s.%s", where, name).isNotNull();
      check(where + "." + name, object.getValue(name), field);
    }
  }

  private JsonObject resolve(JsonObject schema) {
    if (schema.containsKey("$ref")) {
      return resolve(
          (JsonObject) JsonPointer.from(schema.getString("$ref").substring(1)).queryJson(document));
    } else if (!schema.containsKey("allOf")) {
      return schema;
    }
    JsonObject merged =
        JsonObject.of(
            "type", "object", "required", new JsonArray(), "properties", new JsonObject());
    for (Object part : schema.getJsonArray("allOf")) {
      merged.getJsonArray("required").addAll(resolve((JsonObject) part).getJsonArray("required"));
      merged
          .getJsonObject("properties")
          .mergeIn(resolve((JsonObject) part).getJsonObject("properties"));
    }
    return merged;
  }
}
