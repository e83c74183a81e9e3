package dev.levee.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.levee.stack.Unchecked;
import jakarta.ws.rs.HttpMethod;
import java.io.File;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The code, the OpenAPI file, the manual and the span names know the same routes and codes. */
class RoutesTest {
  private static final Path SOURCES = Path.of("src/main/java");

  private final Contract contract = new Contract();
  private final List<String> documented =
      contract.operations().stream().map(Object::toString).toList();

  @Test
  void theOpenApiFileHasEveryRouteAndNoOther() throws IOException {
    List<String> cachedReads = inSources("reads\\.serve\\(\\s*\"([^\"]+)\"");
    assertThat(inSources("(reads\\s*\\.serve\\()")).hasSameSizeAs(cachedReads);

    Stream<String> routes =
        Stream.concat(cachedReads.stream().map(path -> "GET " + path), restRoutes().stream());
    assertThat(routes.map(route -> route.replaceAll("\\{\\w+}", "{id}")))
        .containsExactlyInAnyOrderElementsOf(documented);
  }

  @Test
  void everyProblemCodeIsDocumented() throws IOException {
    List<String> codes = new ArrayList<>();
    Contract.FILE.at("/components/schemas/Code/enum").forEach(code -> codes.add(code.asText()));
    assertThat(codes)
        .hasSameElementsAs(inSources("(?:Problem\\(\\s*\\d+,|conflict\\()\\s*\"([a-z-]+)\""));
    assertThat(Files.readString(Path.of("docs/api.md")))
        .contains(codes.stream().map(code -> "`" + code + "`").toList());
  }

  @Test
  void everySettingIsDocumented() throws IOException {
    assertThat(Files.readString(Path.of("docs/configuration.md")))
        .contains(inSources("\"((?:LEVEE|MP_JWT)_[A-Z_]+)\""));
  }

  @Test
  void examplesFitTheirSchemas() {
    List<JsonNode> schemas = Contract.FILE.at("/components/schemas").findParents("examples");
    assertThat(schemas).isNotEmpty();
    schemas.forEach(
        schema -> contract.checkValue("example", schema, schema.at("/examples/0").toString()));
  }

  @Test
  void spansAreNamedForRoutesWithoutTheirIds() {
    for (String route : documented) {
      String template = route.split(" ")[1];
      for (String id : List.of("someone%40example.com", "counts")) {
        assertThat(Tracing.route(template.replace("{id}", id))).contains(template);
      }
    }
    assertThat(Tracing.route("/v1/users/u1/someone")).isEmpty();
    assertThat(Tracing.route("/v1/someone")).isEmpty();
  }

  private static List<String> restRoutes() throws IOException {
    List<String> routes = new ArrayList<>();
    for (Path file : sources()) {
      if (Files.readString(file).contains("@Path(")) {
        String name =
            SOURCES.relativize(file).toString().replace(".java", "").replace(File.separator, ".");
        Class<?> type = Unchecked.get(() -> Class.forName(name));
        for (Method method : type.getDeclaredMethods()) {
          for (Annotation annotation : method.getAnnotations()) {
            HttpMethod verb = annotation.annotationType().getAnnotation(HttpMethod.class);
            if (verb != null) {
              routes.add(verb.value() + " " + path(type) + "/" + path(method));
            }
          }
        }
      }
    }
    return routes;
  }

  private static String path(AnnotatedElement element) {
    return element.getAnnotation(jakarta.ws.rs.Path.class).value();
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  /** The first group of each match in the service's sources. */
  private static List<String> inSources(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    return sources().stream()
        .flatMap(file -> pattern.matcher(Unchecked.get(() -> Files.readString(file))).results())
        .map(match -> match.group(1))
        .toList();
  }
}
