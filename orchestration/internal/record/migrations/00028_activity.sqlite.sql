-- For the overview. The last event of a change carries what the change counts for, so counting takes no statement of its own.
-- A sweep adds those up, by the hour and by the day. What was stored before has no counts.

-- +goose Up
ALTER TABLE events ADD COLUMN counts TEXT;
ALTER TABLE events ADD COLUMN counts_at BIGINT;

-- The rows with no tenant are the sums over all tasks, whatever their tenant.
CREATE TABLE activity_sums (
    tenant TEXT NOT NULL,
    step   BIGINT NOT NULL, -- its length
    begins BIGINT NOT NULL,
    agent  TEXT NOT NULL,
    doc    TEXT NOT NULL,
    PRIMARY KEY (tenant, step, begins, agent)
);
CREATE INDEX activity_sums_by_age ON activity_sums (step, begins);

-- Its one row says when counting began. The counts from before summed_until are in the sums, and no others.
CREATE TABLE activity_progress (
    began        BIGINT NOT NULL,
    summed_until BIGINT NOT NULL
);
INSERT INTO activity_progress VALUES (unixepoch() * 1000000, 0);
