package dev.levee.baseline;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.json.JsonMapper;

/** Fills an empty shop from NDJSON, so that one script can seed the baseline and Levee. */
@RestController
@RequestMapping("/v1/import")
class ImportController {
  private static final int BATCH = 2_000;

  record Report(int imported) {}

  private final Catalog catalog;
  private final Inventory inventory;
  private final JsonMapper json;

  ImportController(Catalog catalog, Inventory inventory, JsonMapper json) {
    this.catalog = catalog;
    this.inventory = inventory;
    this.json = json;
  }

  @PostMapping("/products")
  Report products(InputStream body) {
    return inBatches(body, Product.class, catalog::store);
  }

  @PostMapping("/inventory")
  Report inventory(InputStream body) {
    return inBatches(body, Inventory.Count.class, inventory::store);
  }

  private <T> Report inBatches(InputStream body, Class<T> type, Consumer<List<T>> store) {
    int imported = 0;
    List<T> batch = new ArrayList<>();
    try (MappingIterator<T> lines = json.readerFor(type).readValues(body)) {
      while (lines.hasNext()) {
        batch.add(lines.next());
        if (batch.size() == BATCH || !lines.hasNext()) {
          store.accept(batch);
          imported += batch.size();
          batch.clear();
        }
      }
    }
    return new Report(imported);
  }
}
