-- +goose Up
-- Each orchestrator writes its own row every second. The oldest runs the sweeps, and a silent one loses its tasks.
CREATE TABLE replicas (
    id           TEXT PRIMARY KEY,
    reaches_nats BOOLEAN NOT NULL,
    seen_at      BIGINT NOT NULL
);

-- The one that advances a task now. A replica of an earlier release leaves it as it is.
ALTER TABLE tasks ADD COLUMN replica TEXT NOT NULL DEFAULT '';
