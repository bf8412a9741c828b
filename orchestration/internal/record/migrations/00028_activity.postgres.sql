-- SQLite's file of the same number says what this is for.

-- +goose Up
CREATE TABLE activity_sums (
    tenant TEXT NOT NULL,
    step   BIGINT NOT NULL,
    begins BIGINT NOT NULL,
    agent  TEXT NOT NULL,
    doc    TEXT NOT NULL,
    PRIMARY KEY (tenant, step, begins, agent)
);
CREATE INDEX activity_sums_by_age ON activity_sums (step, begins);

CREATE TABLE activity_progress (
    began        BIGINT NOT NULL,
    summed_until BIGINT NOT NULL
);
INSERT INTO activity_progress VALUES (CAST(floor(extract(epoch FROM now())) AS BIGINT) * 1000000, 0);

-- While this waits for a long reader, such as pg_dump, every other replica waits behind it. It is better to fail.
SET LOCAL lock_timeout = '2s';
ALTER TABLE events ADD COLUMN counts TEXT, ADD COLUMN counts_at BIGINT;
