-- +goose Up
-- The tokens that backends have minted for their end users. One that has expired goes when the next is minted.
CREATE TABLE user_tokens (
    digest     TEXT PRIMARY KEY, -- of the token, which is stored nowhere
    tenant     TEXT NOT NULL,
    end_user   TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    doc        TEXT NOT NULL
);
CREATE INDEX user_tokens_by_user ON user_tokens (end_user, tenant);
CREATE INDEX user_tokens_by_expiry ON user_tokens (expires_at);
