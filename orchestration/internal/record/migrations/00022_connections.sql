-- +goose Up
-- One user's account at an outside service. The row outlasts its tokens, since the audit trail knows it by its id alone.
CREATE TABLE connections (
    id            TEXT PRIMARY KEY,
    tenant        TEXT NOT NULL,
    end_user      TEXT NOT NULL,
    name          TEXT NOT NULL,
    status        TEXT NOT NULL,
    version       TEXT NOT NULL, -- changes whenever the tokens do
    key_id        TEXT NOT NULL, -- this and the next are empty unless the status is active
    sealed        TEXT NOT NULL,
    refreshable   BOOLEAN NOT NULL,
    connected_at  BIGINT NOT NULL,
    refreshed_at  BIGINT,
    expires_at    BIGINT,
    refresh_after BIGINT, -- the end of the lease on a refresh, or of the pause after one that has failed
    failures      BIGINT NOT NULL, -- refreshes in a row that have failed
    failed_at     BIGINT,
    fault         TEXT NOT NULL,
    UNIQUE (end_user, tenant, name)
);
CREATE INDEX connections_by_tenant ON connections (tenant, id);
CREATE INDEX connections_by_key ON connections (key_id, id);

-- A user's way from a link to the provider and back.
CREATE TABLE consents (
    secret_digest TEXT PRIMARY KEY,
    stage         TEXT NOT NULL,
    tenant        TEXT NOT NULL,
    end_user      TEXT NOT NULL,
    name          TEXT NOT NULL,
    submitter     TEXT NOT NULL, -- of the task that waits, if one does
    key_id        TEXT NOT NULL,
    sealed        TEXT NOT NULL,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX consents_by_user ON consents (end_user, tenant, name);
CREATE INDEX consents_by_expiry ON consents (expires_at);
