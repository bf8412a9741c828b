-- +goose Up
-- The embeddings of tools' descriptions. A row can always be made again.
CREATE TABLE embeddings (
    digest TEXT PRIMARY KEY, -- of the model and the text
    vector BYTEA NOT NULL    -- 32-bit floats, little-endian
);
