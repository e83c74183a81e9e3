package dev.levee;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses LEVEE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.levee");

  /** A package may use these, and whatever they may use. */
  private static final Map<String, List<String>> ARROWS =
      Map.ofEntries(
          entry("base", List.of()),
          entry("mysql", List.of("base")),
          entry("redis", List.of("base")),
          entry("http", List.of("base")),
          entry("changes", List.of("mysql", "redis")),
          entry("cache", List.of("changes")),
          entry("documents", List.of("cache", "http")),
          entry("catalog", List.of("documents")),
          entry("users", List.of("documents")),
          entry("inventory", List.of("catalog")),
          entry("deals", List.of("inventory")),
          entry("checkout", List.of("deals", "users")),
          entry("ops", List.of("checkout")));

  @Test
  void packagesFollowTheArrows() {
    classes().should().resideInAnyPackage(patterns(ARROWS.keySet().stream())).check(LEVEE);
    for (String from : ARROWS.keySet()) {
      List<String> allowed = reach(from).toList();
      noClasses()
          .that()
          .resideInAPackage("dev.levee." + from)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              patterns(ARROWS.keySet().stream().filter(to -> !allowed.contains(to))))
          .check(LEVEE);
    }
  }

  @Test
  void onlyStartingAndStoppingBlock() {
    noClasses()
        .that()
        .doNotHaveSimpleName("Lifecycle")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("UniAwait")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .check(LEVEE);
  }

  private static Stream<String> reach(String from) {
    return Stream.concat(
        Stream.of(from), ARROWS.get(from).stream().flatMap(ArchitectureTest::reach));
  }

  private static String[] patterns(Stream<String> names) {
    return names.map(name -> "dev.levee." + name).toArray(String[]::new);
  }
}
