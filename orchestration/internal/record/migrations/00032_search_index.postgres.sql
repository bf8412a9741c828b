-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the index of tasks is built. Each step can be made again after an interruption.

-- +goose NO TRANSACTION
-- +goose Up
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION clear_in_index() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    new.in_index := FALSE;
    RETURN new;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION remove_search_entry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM search_entries WHERE task = new.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- While this waits for a long reader, such as pg_dump, every other replica waits behind it. It is better to fail.
-- +goose StatementBegin
DO $$ BEGIN
    SET LOCAL lock_timeout = '2s';
    ALTER TABLE tasks ADD COLUMN IF NOT EXISTS in_index BOOLEAN NOT NULL DEFAULT FALSE;
    CREATE TABLE IF NOT EXISTS search_entries (
        task   TEXT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
        tenant TEXT NOT NULL,
        terms  INTEGER[] NOT NULL
    );
    CREATE INDEX IF NOT EXISTS search_index ON search_entries USING gin (terms);
    DROP TRIGGER IF EXISTS indexed_task_changed ON tasks;
    CREATE TRIGGER indexed_task_changed BEFORE UPDATE OF doc ON tasks FOR EACH ROW WHEN (old.in_index) EXECUTE FUNCTION clear_in_index();
    DROP TRIGGER IF EXISTS task_erased ON tasks;
    CREATE TRIGGER task_erased AFTER UPDATE OF end_user ON tasks FOR EACH ROW EXECUTE FUNCTION remove_search_entry();
END $$;
-- +goose StatementEnd

DROP INDEX CONCURRENTLY IF EXISTS tasks_not_in_index;
CREATE INDEX CONCURRENTLY tasks_not_in_index ON tasks (id) WHERE NOT in_index;
