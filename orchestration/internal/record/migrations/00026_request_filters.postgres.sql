-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the indexes are built. A build that is interrupted leaves an invalid index, so each is dropped first.
-- +goose NO TRANSACTION
-- +goose Up
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE requests ADD COLUMN IF NOT EXISTS tool TEXT, ADD COLUMN IF NOT EXISTS agent TEXT; END $$;
DROP INDEX CONCURRENTLY IF EXISTS requests_by_tool;
CREATE INDEX CONCURRENTLY requests_by_tool ON requests (tool, status, id);
DROP INDEX CONCURRENTLY IF EXISTS requests_by_agent;
CREATE INDEX CONCURRENTLY requests_by_agent ON requests (agent, status, id);
