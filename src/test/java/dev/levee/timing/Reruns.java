package dev.levee.timing;

import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * Reads a folder of Failsafe's reports and prints the tests to run again, as {@code -Dit.test}
 * takes them. It fails on anything but passes and missed deadlines. A second argument names tests
 * that must have run.
 */
public final class Reruns {
  private final Set<String> ran = new HashSet<>();
  private final List<String> late = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    Reruns reruns = new Reruns();
    Path folder = Path.of(arguments[0]);
    try (DirectoryStream<Path> reports = Files.newDirectoryStream(folder, "TEST-*.xml")) {
      for (Path report : reports) {
        elements(parse(report), "testcase").forEach(reruns::note);
      }
    }
    reruns.compareWith(parse(folder.resolve("failsafe-summary.xml")));
    for (String due : arguments[1].split(",")) {
      if (!due.isEmpty() && !reruns.ran.contains(due)) {
        reruns.faults.add(due + " did not run");
      }
    }
    if (!reruns.faults.isEmpty()) {
      reruns.faults.forEach(fault -> System.err.println("No rerun: " + fault));
      System.exit(1);
    }
    System.out.println(String.join(",", new TreeSet<>(reruns.late)));
  }

  private void note(Element test) {
    String method = test.getAttribute("name").replaceFirst("(?s)[(\\[{].*", "");
    String name = test.getAttribute("classname") + "#" + method;
    if (elements(test, "skipped").isEmpty()) {
      ran.add(name);
    }
    for (String kind : List.of("failure", "error", "flakyFailure", "flakyError")) {
      for (Element failure : elements(test, kind)) {
        // JUnit adds a failure of the test's tear-down to the first one, as suppressed.
        if (failure.getAttribute("type").equals(MissedDeadline.class.getName())
            && !failure.getTextContent().contains("Suppressed: ")) {
          late.add(name);
        } else {
          faults.add(name + " failed, and not only by a missed deadline");
        }
      }
    }
  }

  private void compareWith(Element summary) {
    if (Boolean.parseBoolean(summary.getAttribute("timeout"))
        || !text(summary, "failureMessage").isBlank()) {
      faults.add("the tests' JVM crashed or timed out");
    }
    int failed =
        Integer.parseInt(text(summary, "failures")) + Integer.parseInt(text(summary, "errors"));
    if (faults.isEmpty() && (ran.isEmpty() || failed != late.size())) {
      faults.add("a report is missing");
    }
  }

  private static Element parse(Path file) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(file.toFile())
        .getDocumentElement();
  }

  private static String text(Element parent, String name) {
    return elements(parent, name).get(0).getTextContent();
  }

  private static List<Element> elements(Element parent, String name) {
    NodeList nodes = parent.getElementsByTagName(name);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i)).toList();
  }
}
