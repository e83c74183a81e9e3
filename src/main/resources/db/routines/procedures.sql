-- A procedure is never altered: a change gets a new name, so that older pods keep theirs.

-- Levee's own transactions number their changes as they commit, so they gather them in a variable,
-- which is far cheaper than rows, until that grows long. Any other writer's go to `pending`.
--
-- Every poll must step over the uncommitted rows there, so one statement may add only 25,000, and
-- then one "everything" for each kind. That is "every row that was there", written as the kind with
-- a star, unless the id `may_be_new`. NOW(6) is constant within a statement. A connection can freeze
-- it across statements (SET timestamp), so "everything" is asserted again for each further row
-- rather than assumed; its negative number is what keeps it to one row.
CREATE PROCEDURE IF NOT EXISTS levee_capture_v2(
    changed_kind VARCHAR(16) CHARACTER SET ascii, changed_id VARCHAR(64) CHARACTER SET utf8mb4, may_be_new BOOLEAN)
  SQL SECURITY INVOKER
IF LENGTH(@levee_own) < 100000 THEN
  SET @levee_own = CONCAT(@levee_own, ',["', changed_kind, '",', JSON_QUOTE(changed_id), ']');
ELSE
  SET @levee_rows = IF(@levee_statement = NOW(6), @levee_rows + 1, 1), @levee_statement = NOW(6);
  IF @levee_rows <= 25000 THEN
    INSERT INTO pending (kind, id) VALUES (changed_kind, changed_id);
    IF @levee_rows = 25000 THEN
      SET @levee_last = CAST(LAST_INSERT_ID() AS SIGNED);
    END IF;
  ELSE
    INSERT INTO pending
      VALUES (-@levee_last * 8192 - CAST(CRC32(changed_kind) % 4096 AS SIGNED) * 2 - may_be_new,
              IF(may_be_new, changed_kind, CONCAT(changed_kind, '*')), '')
      ON DUPLICATE KEY UPDATE id = '';
  END IF;
END IF//

-- A line-up has thousands of rows, and a transaction of Levee's own need name its slot only once.
CREATE PROCEDURE IF NOT EXISTS levee_capture_slot_v1(slot BIGINT)
  SQL SECURITY INVOKER
IF @levee_own IS NULL OR NOT LOCATE(CONCAT('["slot","', slot, '"]'), @levee_own) THEN
  CALL levee_capture_v2('slot', slot, TRUE);
END IF//

-- Ids that differ only by what cannot be seen at their ends would pass for each other. The selector
-- that gives an emoji its colour can be seen.
CREATE PROCEDURE IF NOT EXISTS levee_check_id_v1(new_id VARCHAR(64) CHARACTER SET utf8mb4)
  SQL SECURITY INVOKER
IF new_id REGEXP '[^ -~]' THEN
  IF new_id REGEXP '[\\p{Cc}\\x{FFFD}]'
      OR CONCAT(LEFT(new_id, 1), IF(RIGHT(new_id, 2) REGEXP '\\p{Extended_Pictographic}\\x{FE0F}', '', RIGHT(new_id, 1)))
         REGEXP '[\\p{Z}\\p{Cf}\\p{Default_Ignorable_Code_Point}\\x{2800}]' THEN
    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819,
      MESSAGE_TEXT = 'id must have no control character, and no invisible one at either end';
  END IF;
END IF//

CREATE PROCEDURE IF NOT EXISTS levee_check_attributes_v1(attributes TEXT CHARACTER SET utf8mb4)
  SQL SECURITY INVOKER
IF IF(JSON_VALID(attributes), JSON_TYPE(attributes) <> 'OBJECT' OR JSON_DEPTH(attributes) > 32, TRUE) THEN
  SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819,
    MESSAGE_TEXT = 'attributes must be NULL or a JSON object, at most 31 levels deep';
END IF//

CREATE PROCEDURE IF NOT EXISTS levee_check_money_v1(price BIGINT, currency VARCHAR(3) CHARACTER SET utf8mb4)
  SQL SECURITY INVOKER
IF price NOT BETWEEN 0 AND 9007199254740991 THEN
  SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819, MESSAGE_TEXT = 'price must be from 0 to 9007199254740991';
ELSEIF NOT FIND_IN_SET(CAST(currency AS BINARY), '${currencies}') THEN
  SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819, MESSAGE_TEXT = 'currency must be an ISO 4217 code, such as GBP';
END IF//

CREATE PROCEDURE IF NOT EXISTS levee_check_offer_v1(
    price BIGINT, currency VARCHAR(3) CHARACTER SET utf8mb4, quantity BIGINT, per_user_limit BIGINT)
  SQL SECURITY INVOKER
BEGIN
  CALL levee_check_money_v1(price, currency);
  IF quantity NOT BETWEEN 0 AND 9007199254740991 OR per_user_limit NOT BETWEEN 1 AND 9007199254740991 THEN
    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819,
      MESSAGE_TEXT = 'quantity must be from 0, and per_user_limit from 1, to 9007199254740991';
  END IF;
END//

-- A read-only server may be a demoted primary, which lacks the newest writes. So may another server
-- than the pod follows, and one that can no longer commit, which only a commit shows.
CREATE PROCEDURE IF NOT EXISTS levee_require_primary_v2(pod_server CHAR(36) CHARACTER SET ascii, pod_epoch BIGINT, pulse INT)
  SQL SECURITY INVOKER
BEGIN
  DECLARE head_epoch BIGINT;
  IF @@global.read_only OR @@global.innodb_read_only THEN
    SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 1290, MESSAGE_TEXT = 'The server is read-only';
  END IF;
  IF pod_server IS NOT NULL AND pod_epoch IS NOT NULL THEN
    SELECT MAX(epoch) INTO head_epoch FROM head WHERE one = 1;
  END IF;
  IF pod_server <> @@server_uuid OR head_epoch < pod_epoch THEN
    SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 1290, MESSAGE_TEXT = 'The server is not the one that the pod follows';
  END IF;
  IF pulse IS NOT NULL THEN
    INSERT INTO pulses VALUES (pulse, 0) ON DUPLICATE KEY UPDATE beats = beats + 1;
  END IF;
END//

-- Changes with a failover, and when a trigger is dropped, moved or made again by a restore.
CREATE PROCEDURE IF NOT EXISTS levee_identify_v1(OUT current_identity VARCHAR(80) CHARACTER SET ascii)
  SQL SECURITY INVOKER
  SELECT CONCAT_WS('/', @@server_uuid, SUM(CRC32(CONCAT(trigger_name, event_object_table, created))))
    INTO current_identity
    FROM information_schema.triggers
   WHERE trigger_schema = DATABASE() AND trigger_name LIKE 'levee%'//

-- An epoch is random, yet above every earlier one that the caller knows, so that a pod can tell a
-- restored epoch from a new one. Writes during a restore can leave rows above the restored head, so
-- the head moves past them.
CREATE PROCEDURE IF NOT EXISTS levee_draw_epoch_v1(replaced BIGINT, known BIGINT)
  SQL SECURITY INVOKER
BEGIN
  DECLARE highest BIGINT;
  SELECT GREATEST(COALESCE((SELECT MAX(seq) FROM changes), 0), COALESCE((SELECT MAX(seq) FROM janitor), 0)) INTO highest;
  UPDATE head SET epoch = GREATEST(epoch, known) + 1 + CAST(CONV(HEX(RANDOM_BYTES(4)), 16, 10) AS SIGNED),
                  seq = GREATEST(seq, floor, highest)
   WHERE replaced IS NULL OR epoch = replaced;
END//

-- The sequencer: numbers the caller's own changes and one chunk of `pending`, and commits, so that a
-- write and its numbering share one flush to disk. It is one call, so that a paused pod cannot hold
-- `head`. `drained` says that the caller's changes, and all committed before, are now <= `head`.
-- A caller that had applied the whole log also gets the new row, which spares it a poll.
-- If the triggers have recorded just the changes that the caller has `foreseen`, none that matters is
-- missing, and it speaks of those alone.
CREATE PROCEDURE IF NOT EXISTS levee_commit_v3(
    pod_server CHAR(36) CHARACTER SET ascii, pod_epoch BIGINT, pulse INT, pod_applied BIGINT, foreseen JSON)
  SQL SECURITY INVOKER
BEGIN
  DECLARE chunk_size INT DEFAULT 2500;
  DECLARE waiting, taken INT DEFAULT 0;
  DECLARE first_n, last_n, head_epoch, base, next_seq BIGINT;
  DECLARE chunk JSON DEFAULT CONCAT('[', COALESCE(SUBSTRING(CONVERT(@levee_own USING utf8mb4), 2), ''), ']');
  DECLARE all_fired BOOLEAN DEFAULT chunk <=> foreseen;
  DECLARE is_committed BOOLEAN DEFAULT FALSE;
  DECLARE head_identity, current_identity VARCHAR(80) CHARACTER SET ascii;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION
  BEGIN
    ROLLBACK;
    IF NOT is_committed THEN
      RESIGNAL;
    END IF;
    -- An error would have the caller run its work again. This makes it wait for every lease to end.
    SELECT head_epoch AS epoch, base, base AS seq, TRUE AS drained, FALSE AS captured, NULL AS changed, NULL AS members;
  END;

  -- The epoch is compared below, where `head` is read anyway.
  CALL levee_require_primary_v2(pod_server, NULL, pulse);
  -- Stepping over uncommitted and unpurged rows can take long. So it is done before `head` is locked,
  -- and not by a caller whose answers rest on its own changes alone.
  IF NOT all_fired THEN
    SELECT COUNT(*), MIN(n), MAX(n) INTO waiting, first_n, last_n FROM (SELECT n FROM pending ORDER BY n LIMIT chunk_size) oldest;
  END IF;
  IF waiting OR JSON_LENGTH(chunk) > 0 THEN
    SELECT epoch, seq, drawn_for INTO head_epoch, base, head_identity FROM head WHERE one = 1 FOR UPDATE;
    -- The server has lost commits that this pod has seen, and is about to use their numbers again.
    IF base < pod_applied THEN
      CALL levee_draw_epoch_v1(pod_epoch, pod_epoch);
      SELECT epoch, seq INTO head_epoch, base FROM head WHERE one = 1;
    END IF;
    IF waiting THEN
      -- A snapshot read: it neither sees nor waits for the uncommitted rows of others.
      SELECT COUNT(*), JSON_MERGE_PRESERVE(chunk, COALESCE(JSON_ARRAYAGG(JSON_ARRAY(kind, id, n)), JSON_ARRAY()))
        INTO taken, chunk
        FROM (SELECT n, kind, id FROM pending WHERE n BETWEEN first_n AND last_n ORDER BY n LIMIT chunk_size) oldest;
      -- Row by row through the primary key. A range, or a scan that the optimizer prefers, would
      -- wait for an uncommitted row, and a range would then delete it unsequenced.
      DELETE p FROM JSON_TABLE(chunk, '$[*]' COLUMNS (n BIGINT PATH '$[2]')) c
        STRAIGHT_JOIN pending p FORCE INDEX (PRIMARY) ON p.n = c.n;
    END IF;
    IF JSON_LENGTH(chunk) > 0 THEN
      SET next_seq = base + JSON_LENGTH(chunk);
      INSERT INTO changes (seq, changed) VALUES (next_seq, chunk);
      UPDATE head SET seq = next_seq WHERE one = 1;
    END IF;
  ELSE
    SELECT epoch, seq, drawn_for INTO head_epoch, base, head_identity FROM head WHERE one = 1;
  END IF;
  IF head_epoch < pod_epoch THEN
    CALL levee_require_primary_v2(pod_server, pod_epoch, NULL);
  END IF;
  COMMIT;
  SET is_committed = TRUE, @levee_own = '';
  IF NOT all_fired THEN
    CALL levee_identify_v1(current_identity);
  END IF;
  -- Members are read after the commit: a pod that registers later sees these changes in its first poll.
  SELECT head_epoch AS epoch, base, COALESCE(next_seq, base) AS seq, GREATEST(waiting, taken) < chunk_size AS drained,
         IF(all_fired, LOCATE(@@server_uuid, head_identity) = 1, head_identity = current_identity) AS captured,
         IF(base = pod_applied AND next_seq > base, CAST(chunk AS CHAR), NULL) AS changed,
         JSON_ARRAYAGG(id) AS members
    FROM members;
  -- The caller keeps autocommit off for a moment, so that read has opened a transaction.
  COMMIT;
END//

-- The log is read in one statement, so in one snapshot. A page is the next commit and those that
-- follow it within `page_size` changes.
CREATE PROCEDURE IF NOT EXISTS levee_poll_v3(member_id BIGINT, applied BIGINT, page_size INT)
  SQL SECURITY INVOKER
BEGIN
  CALL levee_require_primary_v2(NULL, NULL, NULL);
  SELECT h.epoch, h.seq AS head, h.floor, @@server_uuid AS server, LOCATE(@@server_uuid, h.drawn_for) = 1 AS accepted,
         CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED) AS micros,
         EXISTS (SELECT 1 FROM pending) AS waiting,
         EXISTS (SELECT 1 FROM members m WHERE m.id = member_id AND NOT m.marked) AS registered,
         c.seq, c.changed
    FROM head h
    LEFT JOIN changes c
      ON c.seq > applied AND c.seq <= (SELECT MIN(seq) FROM changes WHERE seq > applied) + page_size
   WHERE h.one = 1;
END//

-- Drops rows from the start of the log, and says whether there were any. A row is kept for a minute,
-- for pods that lag. It is kept for up to `keep_seconds` if the janitor has yet to pass it, or if it
-- is among the last `history` changes.
CREATE PROCEDURE IF NOT EXISTS levee_trim_v1(keep_seconds BIGINT, history BIGINT)
  SQL SECURITY INVOKER
BEGIN
  DECLARE spent, cut BIGINT;
  SELECT LEAST(MIN(j.seq), MIN(h.seq) - history) INTO spent FROM janitor j, head h;
  SELECT MAX(seq) INTO cut FROM (SELECT seq, at FROM changes ORDER BY seq LIMIT 500) oldest
   WHERE at < NOW() - INTERVAL 1 MINUTE AND (seq <= spent OR at < NOW() - INTERVAL keep_seconds SECOND);
  IF cut IS NOT NULL THEN
    -- The floor is committed first, so that no poll takes a gap for the whole log.
    UPDATE head SET floor = GREATEST(floor, cut) WHERE one = 1;
    DELETE FROM changes WHERE seq <= cut;
  END IF;
  SELECT cut IS NOT NULL AS trimmed;
END//
