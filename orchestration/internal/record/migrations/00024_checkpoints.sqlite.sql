-- +goose Up
-- What an orchestrator has signed. A body is JSON, exactly as it was signed.
CREATE TABLE checkpoints (
    number            BIGINT PRIMARY KEY,
    definition_events BIGINT NOT NULL,
    body              TEXT NOT NULL,
    signature         TEXT NOT NULL
);

-- The tasks that each checkpoint covers. A row outlives its task, or a deletion would leave no trace.
CREATE TABLE signed_heads (
    task       TEXT NOT NULL,
    checkpoint BIGINT NOT NULL,
    events     BIGINT NOT NULL,
    head       TEXT NOT NULL,
    origin     TEXT NOT NULL,
    people     TEXT NOT NULL,
    erased     BOOLEAN NOT NULL,
    idle_since BIGINT NOT NULL, -- 0 while anything is open
    PRIMARY KEY (task, checkpoint)
) WITHOUT ROWID;

-- For each erasure, deletion and new API key, signed in its transaction.
CREATE TABLE receipts (
    subject   TEXT NOT NULL,
    kind      TEXT NOT NULL,
    body      TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (subject, kind)
) WITHOUT ROWID;

-- Whether the checkpoints have the task as it is. A trigger clears it in the transaction of a change, however late
-- that commits, and also for a replica of an earlier release. Without a signing key it is never set.
ALTER TABLE tasks ADD COLUMN signed BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX tasks_unsigned ON tasks (id) WHERE NOT signed;

-- +goose StatementBegin
CREATE TRIGGER signed_task_changed AFTER UPDATE OF doc ON tasks WHEN old.signed
BEGIN UPDATE tasks SET signed = FALSE WHERE id = new.id; END;
-- +goose StatementEnd
