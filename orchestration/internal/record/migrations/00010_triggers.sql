-- +goose Up
CREATE TABLE trigger_histories (
    name TEXT PRIMARY KEY,
    doc  TEXT NOT NULL
);

-- A definition holds only the id, since definitions are shown and compared.
CREATE TABLE trigger_secrets (
    id     TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    secret BYTEA NOT NULL
);
