-- +goose Up
-- While this waits for a long reader, such as pg_dump, every other replica waits behind it. It is better to fail.
SET LOCAL lock_timeout = '2s';
ALTER TABLE tasks ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
