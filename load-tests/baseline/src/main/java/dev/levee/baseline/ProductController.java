package dev.levee.baseline;

import jakarta.validation.Valid;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/v1/products/{id}")
class ProductController {
  private final Catalog catalog;

  ProductController(Catalog catalog) {
    this.catalog = catalog;
  }

  @GetMapping
  ResponseEntity<byte[]> get(@PathVariable String id) {
    return catalog
        .findJson(id)
        .map(json -> ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(json))
        .orElseGet(() -> ResponseEntity.notFound().build());
  }

  @PutMapping
  Product put(@PathVariable String id, @Valid @RequestBody Product body) {
    Product product = body.withId(id);
    catalog.save(product);
    return product;
  }
}
