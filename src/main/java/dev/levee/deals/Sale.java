package dev.levee.deals;

import dev.levee.mysql.Sql;

/** One product in one slot, which is what a quota is counted for. */
public record Sale(long slot, String productId) {
  Sql row() {
    return Sql.row(slot, productId);
  }
}
