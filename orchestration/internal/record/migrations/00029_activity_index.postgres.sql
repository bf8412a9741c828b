-- Other replicas go on writing while the index is built. A build that is interrupted leaves an invalid index, so it is dropped first.

-- +goose NO TRANSACTION
-- +goose Up
DROP INDEX CONCURRENTLY IF EXISTS events_with_counts;
CREATE INDEX CONCURRENTLY events_with_counts ON events (counts_at) WHERE counts_at IS NOT NULL;
