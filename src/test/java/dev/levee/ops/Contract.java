package dev.levee.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonMetaSchema;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.NonValidationKeyword;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import dev.levee.stack.Reply;
import dev.levee.stack.Unchecked;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The checked-in OpenAPI file, as a judge of requests and answers. */
final class Contract {
  /** A method and a path template, with what the file says of them. */
  record Operation(String method, String template, JsonNode spec) {
    boolean documents(int status) {
      return spec.path("responses").has("" + status);
    }

    /** The groups that may call it: none if anyone may. */
    List<String> groups() {
      return spec.path("security").findValues("bearer").stream()
          .map(groups -> groups.get(0).asText())
          .toList();
    }

    /** Null if it takes no body. */
    String bodyType() {
      return spec.has("requestBody") ? spec.at("/requestBody/content").fieldNames().next() : null;
    }

    @Override
    public String toString() {
      return method + " " + template.replaceAll("\\{\\w+}", "{id}");
    }
  }

  static final JsonNode FILE =
      Unchecked.get(
          () -> new YAMLMapper().readTree(new File("src/main/resources/META-INF/openapi.yaml")));

  private static final JsonSchemaFactory VALIDATORS =
      JsonSchemaFactory.getInstance(
          SpecVersion.VersionFlag.V202012,
          factory ->
              factory.metaSchema(
                  JsonMetaSchema.builder(JsonMetaSchema.getV202012())
                      .keyword(new NonValidationKeyword("components"))
                      .build()));

  private static final List<String> HEADERS =
      List.of("ETag", "Location", "Retry-After", "Cache-Status");

  private final List<Operation> operations = new ArrayList<>();
  private final Map<JsonNode, JsonSchema> schemas = new HashMap<>();
  private final Set<String> unseen = new TreeSet<>();

  Contract() {
    for (var path : FILE.get("paths").properties()) {
      for (var method : path.getValue().properties()) {
        if (!method.getKey().equals("parameters")) {
          Operation operation =
              new Operation(
                  method.getKey().toUpperCase(Locale.ROOT), path.getKey(), method.getValue());
          operations.add(operation);
          operation
              .spec()
              .get("responses")
              .fieldNames()
              .forEachRemaining(status -> unseen.add(operation + " " + status));
        }
      }
    }
  }

  List<Operation> operations() {
    return operations;
  }

  /** The documented answers that {@link #checkAnswer} has not been shown. */
  Set<String> unseen() {
    return unseen;
  }

  Operation find(String method, String target) {
    return operations.stream()
        .filter(operation -> operation.method().equals(method))
        .filter(
            operation ->
                target.matches(operation.template().replaceAll("\\{\\w+}", "[^/]+") + "(\\?.*)?"))
        .findFirst()
        .orElseThrow(() -> new AssertionError(method + " " + target + " is not documented"));
  }

  List<String> parameters(Operation operation) {
    List<String> names = new ArrayList<>();
    operation
        .spec()
        .path("parameters")
        .forEach(parameter -> names.add(resolve(parameter).get("name").asText()));
    return names;
  }

  void checkRequest(Operation operation, String target, String body) {
    for (String pair : target.contains("?") ? target.split("\\?")[1].split("&") : new String[0]) {
      assertThat(parameters(operation)).as("%s", operation).contains(pair.split("=")[0]);
    }
    assertThat(body != null).as("%s has a body", operation).isEqualTo(operation.bodyType() != null);
    if (body != null) {
      checkBody(operation, operation.spec().get("requestBody"), operation.bodyType(), body);
    }
  }

  void checkAnswer(Operation operation, Reply reply) {
    assertThat(operation.documents(reply.status())).as("%s: %s", operation, reply).isTrue();
    unseen.remove(operation + " " + reply.status());
    JsonNode response = resolve(operation.spec().get("responses").get("" + reply.status()));
    for (var header : response.path("headers").properties()) {
      JsonNode rule = resolve(header.getValue());
      String value = reply.header(header.getKey());
      if (rule.path("required").asBoolean() || !value.isEmpty()) {
        assertThat(value).as("%s: %s", operation, header.getKey()).isNotEmpty();
        assertThat(schema(rule.get("schema")).validate(TextNode.valueOf(value))).isEmpty();
      }
    }
    if (reply.succeeded()) {
      assertThat(HEADERS)
          .as("undocumented headers of %s", operation)
          .noneMatch(name -> !reply.header(name).isEmpty() && !response.path("headers").has(name));
    }
    if (response.has("content")) {
      checkBody(operation, response, reply.header("Content-Type"), reply.text());
    } else {
      assertThat(reply.text()).as("%s", operation).isEmpty();
    }
  }

  void checkValue(Object where, JsonNode schema, String json) {
    assertThat(schema(schema).validate(json, InputFormat.JSON)).as("%s: %s", where, json).isEmpty();
  }

  private void checkBody(Operation operation, JsonNode message, String type, String body) {
    JsonNode schema = message.get("content").path(type).get("schema");
    assertThat(schema).as("%s as %s", operation, type).isNotNull();
    assertThat(body).as("%s", operation).isNotEmpty();
    (type.endsWith("ndjson") ? body.lines().toList() : List.of(body))
        .forEach(json -> checkValue(operation, schema, json));
  }

  private JsonSchema schema(JsonNode schema) {
    return schemas.computeIfAbsent(
        schema,
        part -> {
          ObjectNode whole = part.deepCopy();
          whole.set("components", FILE.get("components"));
          return VALIDATORS.getSchema(
              whole, SchemaValidatorsConfig.builder().formatAssertionsEnabled(true).build());
        });
  }

  private static JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? FILE.at(node.get("$ref").asText().substring(1)) : node;
  }
}
