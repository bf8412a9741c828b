-- The row of an end user's token now outlasts it, as an auditor's trace. Once the token has ended, its doc is empty.
-- A key remembers the form that has created it, so that sending that again creates no second.

-- +goose Up
ALTER TABLE user_tokens ADD COLUMN id TEXT NOT NULL DEFAULT ''; -- empty for a token of an earlier release, which has no trace
ALTER TABLE user_tokens ADD COLUMN minted_by TEXT NOT NULL DEFAULT '';
ALTER TABLE user_tokens ADD COLUMN trace TEXT NOT NULL DEFAULT '';
CREATE INDEX user_tokens_by_id ON user_tokens (id);
CREATE INDEX user_tokens_by_tenant ON user_tokens (tenant, id) WHERE tenant <> '';
CREATE INDEX user_tokens_live ON user_tokens (expires_at) WHERE doc <> '';

ALTER TABLE api_keys ADD COLUMN form_digest TEXT NOT NULL DEFAULT '';
