-- The new name also shuts out a pod of 0.1.0 that was paused or cut off during the upgrade: its
-- polls and commits need the old one.
ALTER TABLE head RENAME COLUMN identity TO drawn_for;

-- Written only so that there is something to commit. Pods pick a row at random.
CREATE TABLE IF NOT EXISTS pulses (
  place SMALLINT PRIMARY KEY,
  beats BIGINT NOT NULL
);

-- A hash of the state of the tables up to which the pod has logged what fires no trigger.
ALTER TABLE members ADD COLUMN inspected BIGINT;
