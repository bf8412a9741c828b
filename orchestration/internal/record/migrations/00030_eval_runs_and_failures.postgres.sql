-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the indexes are built. Each step can be made again after an interruption.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS eval_runs (
    id         TEXT PRIMARY KEY,
    tenant     TEXT NOT NULL,
    owner      TEXT NOT NULL,
    suite      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    doc        TEXT NOT NULL,
    report     TEXT NOT NULL -- without what it quotes of its tasks
);
CREATE INDEX IF NOT EXISTS eval_runs_by_tenant ON eval_runs (tenant, id);
CREATE INDEX IF NOT EXISTS eval_runs_by_age ON eval_runs (created_at);

-- The trials that quote their task. They go when it is erased or deleted.
CREATE TABLE IF NOT EXISTS eval_quotes (
    run      TEXT NOT NULL REFERENCES eval_runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    task     TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    doc      TEXT NOT NULL,
    PRIMARY KEY (run, position)
);
CREATE INDEX IF NOT EXISTS eval_quotes_by_task ON eval_quotes (task);

DROP INDEX CONCURRENTLY IF EXISTS events_failures;
CREATE INDEX CONCURRENTLY events_failures ON events (tool, task, seq)
    WHERE type = 'attempt.ended' AND doc NOT LIKE '%"outcome":"succeeded"%' AND doc NOT LIKE '%"outcome":"accepted"%' AND doc NOT LIKE '%"outcome":"asked"%';
DROP INDEX CONCURRENTLY IF EXISTS events_failures_by_tenant;
CREATE INDEX CONCURRENTLY events_failures_by_tenant ON events (tenant, tool, task, seq)
    WHERE tenant <> '' AND type = 'attempt.ended' AND doc NOT LIKE '%"outcome":"succeeded"%' AND doc NOT LIKE '%"outcome":"accepted"%' AND doc NOT LIKE '%"outcome":"asked"%';
