-- +goose Up
-- The keys that were created by API. One that has been revoked stays, so that the list has it.
CREATE TABLE api_keys (
    id     TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE, -- of the secret, which is stored nowhere
    tenant TEXT NOT NULL,
    doc    TEXT NOT NULL
);
CREATE INDEX api_keys_by_tenant ON api_keys (tenant, id);
