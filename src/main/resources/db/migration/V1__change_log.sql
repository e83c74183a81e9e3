-- The procedures and triggers that work on these tables are not migrations: dumps can leave them
-- out, so the pods install them, and put them back.

-- Changes that have no number yet. Insert-only and with no other index, so that writers never wait
-- for each other here. An empty id means everything of its kind.
CREATE TABLE IF NOT EXISTS pending (
  n    BIGINT AUTO_INCREMENT PRIMARY KEY,
  kind VARCHAR(16) CHARACTER SET ascii NOT NULL,
  id   VARCHAR(64) NOT NULL
) COLLATE utf8mb4_0900_bin;

-- A row for each commit of the sequencer. `changed` is a JSON array of [kind, id, ...], and `seq`
-- rises by its length, so that a range of seqs bounds the size of a page.
CREATE TABLE IF NOT EXISTS changes (
  seq     BIGINT PRIMARY KEY,
  changed MEDIUMTEXT NOT NULL,
  at      TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)
) COLLATE utf8mb4_0900_bin;

-- Seqs compare only within an epoch, and the log is complete above `floor`. `identity` names the
-- server and the triggers that the epoch was drawn for.
CREATE TABLE IF NOT EXISTS head (
  one      TINYINT PRIMARY KEY CHECK (one = 1),
  epoch    BIGINT NOT NULL,
  seq      BIGINT NOT NULL,
  floor    BIGINT NOT NULL,
  identity VARCHAR(80) CHARACTER SET ascii NOT NULL
);
INSERT IGNORE INTO head VALUES (1, CONV(HEX(RANDOM_BYTES(6)), 16, 10), 0, 0, '');

-- An id is random and serves for one registration; a mark is never taken back.
CREATE TABLE IF NOT EXISTS members (
  id     BIGINT PRIMARY KEY,
  seen   TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
  marked BOOLEAN NOT NULL DEFAULT FALSE
);

-- How far each of the janitor's passes has come in the log.
CREATE TABLE IF NOT EXISTS janitor (
  delay_seconds INT PRIMARY KEY,
  seq           BIGINT NOT NULL
);
INSERT IGNORE INTO janitor VALUES (0, 0), (1, 0);
