-- The stored runs of evaluations, and the indexes that find a tool's failures among its successes.

-- +goose Up
CREATE TABLE eval_runs (
    id         TEXT PRIMARY KEY,
    tenant     TEXT NOT NULL,
    owner      TEXT NOT NULL,
    suite      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    doc        TEXT NOT NULL,
    report     TEXT NOT NULL -- without what it quotes of its tasks
);
CREATE INDEX eval_runs_by_tenant ON eval_runs (tenant, id);
CREATE INDEX eval_runs_by_age ON eval_runs (created_at);

-- The trials that quote their task. They go when it is erased or deleted.
CREATE TABLE eval_quotes (
    run      TEXT NOT NULL REFERENCES eval_runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    task     TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    doc      TEXT NOT NULL,
    PRIMARY KEY (run, position)
);
CREATE INDEX eval_quotes_by_task ON eval_quotes (task);

CREATE INDEX events_failures ON events (tool, task, seq)
    WHERE type = 'attempt.ended' AND doc NOT LIKE '%"outcome":"succeeded"%' AND doc NOT LIKE '%"outcome":"accepted"%' AND doc NOT LIKE '%"outcome":"asked"%';
CREATE INDEX events_failures_by_tenant ON events (tenant, tool, task, seq)
    WHERE tenant <> '' AND type = 'attempt.ended' AND doc NOT LIKE '%"outcome":"succeeded"%' AND doc NOT LIKE '%"outcome":"accepted"%' AND doc NOT LIKE '%"outcome":"asked"%';
