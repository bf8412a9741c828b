-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the index is built. Each step can be made again after an interruption.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS checkpoints (
    number            BIGINT PRIMARY KEY,
    definition_events BIGINT NOT NULL,
    body              TEXT NOT NULL,
    signature         TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS signed_heads (
    task       TEXT NOT NULL,
    checkpoint BIGINT NOT NULL,
    events     BIGINT NOT NULL,
    head       TEXT NOT NULL,
    origin     TEXT NOT NULL,
    people     TEXT NOT NULL,
    erased     BOOLEAN NOT NULL,
    idle_since BIGINT NOT NULL,
    PRIMARY KEY (task, checkpoint)
);

CREATE TABLE IF NOT EXISTS receipts (
    subject   TEXT NOT NULL,
    kind      TEXT NOT NULL,
    body      TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (subject, kind)
);

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION clear_signed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    new.signed := FALSE;
    RETURN new;
END $$;
-- +goose StatementEnd

-- While this waits for a long reader, such as pg_dump, every other replica waits behind it. It is better to fail.
-- +goose StatementBegin
DO $$ BEGIN
    SET LOCAL lock_timeout = '2s';
    ALTER TABLE tasks ADD COLUMN IF NOT EXISTS signed BOOLEAN NOT NULL DEFAULT FALSE;
    DROP TRIGGER IF EXISTS signed_task_changed ON tasks;
    CREATE TRIGGER signed_task_changed BEFORE UPDATE OF doc ON tasks FOR EACH ROW WHEN (old.signed) EXECUTE FUNCTION clear_signed();
END $$;
-- +goose StatementEnd

DROP INDEX CONCURRENTLY IF EXISTS tasks_unsigned;
CREATE INDEX CONCURRENTLY tasks_unsigned ON tasks (id) WHERE NOT signed;
