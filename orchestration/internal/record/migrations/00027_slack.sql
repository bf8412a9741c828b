-- +goose Up
-- Where a request's message is in Slack. It holds no content.
CREATE TABLE slack_messages (
    request      TEXT PRIMARY KEY REFERENCES requests ON DELETE CASCADE,
    leased_until BIGINT NOT NULL, -- until then one replica writes to it
    doc          TEXT NOT NULL
);

-- The presses whose signatures are still young enough to be replayed.
CREATE TABLE slack_presses (
    digest     TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
