package dev.levee.changes;

import java.util.List;

/**
 * A table that cached answers are made from.
 *
 * @param idColumn what its triggers log for a row, as the first of the kinds
 */
record CapturedTable(String name, String idColumn, List<Kind> kinds) {
  static final List<CapturedTable> ALL =
      List.of(
          new CapturedTable("products", "id", List.of(Kind.PRODUCT, Kind.CATEGORY)),
          new CapturedTable("users", "id", List.of(Kind.USER)),
          new CapturedTable("inventory", "product_id", List.of(Kind.STOCK)),
          new CapturedTable("reserved_units", "product_id", List.of(Kind.STOCK)),
          new CapturedTable("deal_slots", "starts_at", List.of(Kind.SLOT)),
          new CapturedTable("deal_items", "starts_at", List.of(Kind.SLOT)),
          new CapturedTable("deal_sales", "product_id", List.of(Kind.SALE)));
}
