-- SQLite's file of the same number says what this is for.
-- Both tables are small. While this waits for a long reader, such as pg_dump, every caller waits behind it. It is better to fail.

-- +goose Up
SET LOCAL lock_timeout = '2s';
ALTER TABLE user_tokens ADD COLUMN id TEXT NOT NULL DEFAULT '', ADD COLUMN minted_by TEXT NOT NULL DEFAULT '', ADD COLUMN trace TEXT NOT NULL DEFAULT '';
CREATE INDEX user_tokens_by_id ON user_tokens (id);
CREATE INDEX user_tokens_by_tenant ON user_tokens (tenant, id) WHERE tenant <> '';
CREATE INDEX user_tokens_live ON user_tokens (expires_at) WHERE doc <> '';

ALTER TABLE api_keys ADD COLUMN form_digest TEXT NOT NULL DEFAULT '';
