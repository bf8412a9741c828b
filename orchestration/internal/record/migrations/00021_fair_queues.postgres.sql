-- SQLite's file of the same number says what this is for.
-- While the table is altered, every other replica may wait behind a long reader, such as pg_dump. It is better to fail.
-- They go on writing while the indexes are built. A build that is interrupted leaves an invalid index, so each is dropped first.

-- +goose NO TRANSACTION
-- +goose Up
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE calls ADD COLUMN IF NOT EXISTS withheld_at BIGINT, ADD COLUMN IF NOT EXISTS offer_counted BOOLEAN NOT NULL DEFAULT FALSE; END $$;
DROP INDEX CONCURRENTLY IF EXISTS calls_withheld;
CREATE INDEX CONCURRENTLY calls_withheld ON calls (tool, tenant, withheld_at, id) WHERE withheld_at IS NOT NULL AND state = 'queued';
DROP INDEX CONCURRENTLY IF EXISTS calls_counted;
CREATE INDEX CONCURRENTLY calls_counted ON calls (tool, tenant, queued_at) WHERE offer_counted AND queued_at IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS tasks_driven_by_tenant;
CREATE INDEX CONCURRENTLY tasks_driven_by_tenant ON tasks (tenant, driven) WHERE driven AND tenant <> '';
