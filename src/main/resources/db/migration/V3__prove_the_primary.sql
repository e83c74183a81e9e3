-- A migration that was interrupted is run again. This passes over a statement that fails only because
-- its column or key has already come or gone.
DELIMITER //
CREATE PROCEDURE IF NOT EXISTS levee_once_v1(statement TEXT)
  SQL SECURITY INVOKER
BEGIN
  DECLARE EXIT HANDLER FOR 1054, 1060, 1061, 1091, 3821 BEGIN END;
  SET @levee_once = statement;
  PREPARE once FROM @levee_once;
  EXECUTE once;
END//
DELIMITER ;

-- The new name also shuts out a pod of 0.1.0 that was paused or cut off during the upgrade: its
-- polls and commits need the old one.
CALL levee_once_v1('ALTER TABLE head RENAME COLUMN identity TO drawn_for');

-- Written only so that there is something to commit. Pods pick a row at random.
CREATE TABLE IF NOT EXISTS pulses (
  place SMALLINT PRIMARY KEY,
  beats BIGINT NOT NULL
);

-- A hash of the state of the tables up to which the pod has logged what fires no trigger.
CALL levee_once_v1('ALTER TABLE members ADD COLUMN inspected BIGINT');
