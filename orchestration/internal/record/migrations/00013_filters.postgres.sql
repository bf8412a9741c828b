-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the indexes are built. A build that is interrupted leaves an invalid index, so each is dropped first.

-- +goose NO TRANSACTION
-- +goose Up
DROP INDEX CONCURRENTLY IF EXISTS events_by_tool;
CREATE INDEX CONCURRENTLY events_by_tool ON events (tool, at, task, seq) WHERE at IS NOT NULL AND tool <> '';
DROP INDEX CONCURRENTLY IF EXISTS events_by_person;
CREATE INDEX CONCURRENTLY events_by_person ON events (person, at, task, seq) WHERE at IS NOT NULL AND person <> '';
DROP INDEX CONCURRENTLY IF EXISTS requests_open;
CREATE INDEX CONCURRENTLY requests_open ON requests (kind, role, id) WHERE status = 'open';
