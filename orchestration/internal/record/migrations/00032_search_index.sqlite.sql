-- The index of a search. A sweep fills it, so a round writes nothing to it.
-- Triggers keep it true, also to what a replica of an earlier release writes.

-- +goose Up
-- Whether the index has the task as it is. A search reads the others itself.
ALTER TABLE tasks ADD COLUMN in_index BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX tasks_not_in_index ON tasks (id) WHERE NOT in_index;

-- An entry is never updated, and its number never used again. With the options below, the FTS5 of SQLite 3.53
-- loses other rows if one number is deleted and inserted together.
CREATE TABLE search_entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    task   TEXT NOT NULL UNIQUE REFERENCES tasks ON DELETE CASCADE,
    tenant TEXT NOT NULL,
    terms  TEXT NOT NULL -- see search_terms.go
);

-- Without secure-delete, a deleted entry would only be marked, and stay in the file. That needs its terms, so the table above keeps them.
-- Small pages make it quicker.
CREATE VIRTUAL TABLE search_index USING fts5 (terms, content = search_entries, content_rowid = number, tokenize = ascii, detail = none, columnsize = 0);
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1), ('pgsz', 1000);

-- +goose StatementBegin
CREATE TRIGGER indexed_task_changed AFTER UPDATE OF doc ON tasks WHEN old.in_index
BEGIN UPDATE tasks SET in_index = FALSE WHERE id = new.id; END;

-- Only an erasure sets the user.
CREATE TRIGGER task_erased AFTER UPDATE OF end_user ON tasks
BEGIN DELETE FROM search_entries WHERE task = new.id; END;

CREATE TRIGGER search_entry_added AFTER INSERT ON search_entries
BEGIN INSERT INTO search_index (rowid, terms) VALUES (new.number, new.terms); END;

CREATE TRIGGER search_entry_removed AFTER DELETE ON search_entries
BEGIN INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.number, old.terms); END;
-- +goose StatementEnd
