-- +goose Up
-- The tasks that undo another. A row holds no content, and outlives the undo task, or a call could be undone twice.
CREATE TABLE undo_tasks (
    id   TEXT PRIMARY KEY,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE -- the one that is undone
);
CREATE INDEX undo_tasks_by_task ON undo_tasks (task);

-- Their calls that have had an effect, or may have.
CREATE TABLE undo_calls (
    id        TEXT PRIMARY KEY,
    undo_task TEXT NOT NULL REFERENCES undo_tasks ON DELETE CASCADE,
    tool      TEXT NOT NULL,
    undoes    TEXT NOT NULL,
    impact    TEXT NOT NULL
);
CREATE INDEX undo_calls_by_task ON undo_calls (undo_task);
