-- A deal's price is in the currency that its product had when it was set. One whose product is
-- gone has none, and stays hidden until it is set again.
CALL levee_once_v1('ALTER TABLE deal_items ADD COLUMN currency CHAR(3), ADD KEY by_product (product_id, starts_at)');
CALL levee_once_v1('ALTER TABLE deal_candidates ADD COLUMN currency CHAR(3)');
UPDATE deal_items i JOIN products p ON p.id = i.product_id SET i.currency = p.currency WHERE i.currency IS NULL;
UPDATE deal_candidates c JOIN products p ON p.id = c.product_id SET c.currency = p.currency WHERE c.currency IS NULL;

CALL levee_once_v1('ALTER TABLE deal_sales ADD KEY by_product (product_id)');

-- From the second `since` on, slots are `seconds` long.
CREATE TABLE IF NOT EXISTS deal_calendar (
  since   BIGINT PRIMARY KEY,
  seconds BIGINT NOT NULL
);

-- A count is kept for as long as its slot runs, or one of its buyer's holds can be paid late.
CALL levee_once_v1('ALTER TABLE deal_purchases ADD COLUMN kept_until BIGINT NOT NULL DEFAULT 0,
  DROP KEY by_age, ADD KEY by_age (kept_until)');

-- Counts that were purged while a hold in their slot can still be paid.
INSERT IGNORE INTO deal_purchases (buyer, starts_at, units)
WITH bought AS (
  SELECT user_id, status, expires_at, line.*
    FROM reservations,
         JSON_TABLE(IF(JSON_VALID(cart), cart, '[]'), '$[*]' COLUMNS (
           product_id VARCHAR(64) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin PATH '$[0]',
           quantity   BIGINT PATH '$[1]',
           slot       BIGINT PATH '$[4]')) line
   WHERE user_id IS NOT NULL AND cart REGEXP '[0-9]]' AND line.slot IS NOT NULL)
SELECT UNHEX(LEFT(SHA2(CONCAT(slot, '/', product_id, '/', user_id), 256), 32)), slot,
       SUM(IF(status IN ('held', 'confirmed', 'fulfilled'), quantity, 0))
  FROM bought
 GROUP BY slot, product_id, user_id
HAVING MAX(status = 'held' OR (status = 'expired' AND expires_at > (UNIX_TIMESTAMP() - 7 * 86400) * 1000));

-- Longer than the longest slot, and than the longest hold with its late payment.
UPDATE deal_purchases SET kept_until = (UNIX_TIMESTAMP() + 31 * 86400) * 1000 WHERE kept_until = 0;

-- Whose count a reservation's deal units go back to, once its user has been erased. A row goes
-- when that count does.
CREATE TABLE IF NOT EXISTS erased_buyers (
  reservation_id CHAR(36) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  starts_at      BIGINT NOT NULL,
  product_id     VARCHAR(64) NOT NULL,
  buyer          BINARY(16) NOT NULL,
  PRIMARY KEY (reservation_id, starts_at, product_id)
) COLLATE utf8mb4_0900_bin;
