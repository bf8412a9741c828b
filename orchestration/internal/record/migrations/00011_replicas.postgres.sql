-- SQLite's file of the same number says what this is for.

-- +goose Up
CREATE TABLE replicas (
    id           TEXT PRIMARY KEY,
    reaches_nats BOOLEAN NOT NULL,
    seen_at      BIGINT NOT NULL
);

-- While this waits for a long reader, such as pg_dump, every other replica waits behind it. It is better to fail.
SET LOCAL lock_timeout = '2s';
ALTER TABLE tasks ADD COLUMN replica TEXT NOT NULL DEFAULT '';
