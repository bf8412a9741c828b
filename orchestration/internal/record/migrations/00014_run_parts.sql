-- +goose Up
-- The parts of a long run of a playbook, so that one item's end does not write all the others again.
CREATE TABLE run_parts (
    call_id TEXT NOT NULL REFERENCES calls ON DELETE CASCADE,
    name    TEXT NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (call_id, name)
);
