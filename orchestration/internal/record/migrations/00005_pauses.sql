-- +goose Up
-- The pauses that hold. Whoever changes a row also changes the generation of the definitions.
CREATE TABLE pauses (
    id  TEXT PRIMARY KEY,
    doc TEXT NOT NULL
);
