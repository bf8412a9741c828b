-- +goose Up
-- What a webhook trigger knows an accepted call by. It outlasts erasure, so that a late webhook's content is not kept.
CREATE TABLE callback_keys (
    key_digest TEXT NOT NULL, -- of the tool and the key
    task       TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    call_id    TEXT NOT NULL,
    retry      INTEGER NOT NULL,
    PRIMARY KEY (key_digest, call_id, retry)
);
CREATE INDEX callback_keys_by_task ON callback_keys (task);

-- Outcomes whose key no call has yet.
CREATE TABLE early_outcomes (
    key_digest  TEXT NOT NULL,
    doc_digest  TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    doc         TEXT NOT NULL,
    PRIMARY KEY (key_digest, doc_digest)
);
CREATE INDEX early_outcomes_by_age ON early_outcomes (received_at);
