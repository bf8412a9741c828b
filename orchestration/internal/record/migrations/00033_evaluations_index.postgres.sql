-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the indexes are built. A build that is interrupted leaves an invalid index, so each is dropped first.

-- +goose NO TRANSACTION
-- +goose Up
DROP INDEX CONCURRENTLY IF EXISTS tasks_evaluations;
CREATE INDEX CONCURRENTLY tasks_evaluations ON tasks (id) WHERE evaluation;
DROP INDEX CONCURRENTLY IF EXISTS tasks_evaluations_by_tenant;
CREATE INDEX CONCURRENTLY tasks_evaluations_by_tenant ON tasks (tenant, id) WHERE tenant <> '' AND evaluation;
