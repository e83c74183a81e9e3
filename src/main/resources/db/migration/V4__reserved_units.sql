-- Apart from `inventory`, whose rows any writer may replace. A row is never deleted, and each write
-- raises its `version`, by which the auditor knows that the product's reservations stood still.
CREATE TABLE IF NOT EXISTS reserved_units (
  product_id VARCHAR(64) PRIMARY KEY,
  units      BIGINT NOT NULL,
  version    BIGINT NOT NULL DEFAULT 0
) COLLATE utf8mb4_0900_bin;

-- The reservations bring back what plain SQL has wiped from the old column.
INSERT IGNORE INTO reserved_units (product_id, units)
SELECT line.product_id, SUM(line.quantity)
  FROM reservations,
       JSON_TABLE(IF(JSON_VALID(cart), cart, '[]'), '$[*]' COLUMNS (
         product_id VARCHAR(64) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin PATH '$[0]',
         quantity   BIGINT PATH '$[1]')) line
 WHERE status IN ('held', 'confirmed') AND line.product_id IS NOT NULL AND line.quantity > 0
 GROUP BY line.product_id;

-- The old column may know of a reservation that cannot be read.
CALL levee_once_v1('
  INSERT INTO reserved_units (product_id, units) SELECT product_id, reserved FROM inventory WHERE reserved > 0
      ON DUPLICATE KEY UPDATE units = GREATEST(units, reserved)');

-- A shipment may take `on_hand` below zero, which a later delivery makes up for. The triggers
-- refuse that to other writers.
CALL levee_once_v1('ALTER TABLE inventory DROP COLUMN reserved, DROP CHECK on_hand_is_not_negative');
