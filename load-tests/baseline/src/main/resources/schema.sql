CREATE TABLE IF NOT EXISTS products (
  id          VARCHAR(64) COLLATE utf8mb4_0900_bin PRIMARY KEY,
  name        VARCHAR(255) NOT NULL,
  description TEXT,
  category    VARCHAR(64) COLLATE utf8mb4_0900_bin,
  price       BIGINT NOT NULL,
  currency    CHAR(3) NOT NULL,
  KEY by_category (category, id)
);

CREATE TABLE IF NOT EXISTS inventory (
  product_id VARCHAR(64) COLLATE utf8mb4_0900_bin PRIMARY KEY,
  on_hand    BIGINT NOT NULL,
  reserved   BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS reservations (
  id              BIGINT AUTO_INCREMENT PRIMARY KEY,
  idempotency_key VARCHAR(255) COLLATE utf8mb4_0900_bin NOT NULL UNIQUE,
  request_hash    CHAR(32) CHARACTER SET ascii NOT NULL,
  user_id         VARCHAR(64) COLLATE utf8mb4_0900_bin,
  status          VARCHAR(16) CHARACTER SET ascii NOT NULL,
  expires_at      BIGINT NOT NULL,
  cart            MEDIUMTEXT NOT NULL,
  KEY by_user (user_id),
  KEY by_expiry (status, expires_at)
);
