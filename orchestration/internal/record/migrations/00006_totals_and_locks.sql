-- +goose Up
-- What each call adds to a total. A row outlives its task, so it has its key only as a digest.
-- Amounts are decimals as text, which both databases keep exactly.
CREATE TABLE total_entries (
    name       TEXT NOT NULL,
    basis      TEXT NOT NULL, -- a digest of the total's sum and per
    key_digest TEXT NOT NULL,
    call_id    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    amount     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    PRIMARY KEY (call_id, name, basis, key_digest)
);
CREATE INDEX total_entries_by_key ON total_entries (name, basis, key_digest, at);
CREATE INDEX total_entries_by_age ON total_entries (name, basis, at);

-- The sum of each key's entries, so that reading a total does not visit them.
CREATE TABLE total_sums (
    name       TEXT NOT NULL,
    basis      TEXT NOT NULL,
    key_digest TEXT NOT NULL,
    amount     TEXT NOT NULL,
    PRIMARY KEY (name, basis, key_digest)
);

-- A key as people read it. It goes with the last task that has it.
CREATE TABLE total_keys (
    key_digest TEXT NOT NULL,
    task       TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    doc        TEXT NOT NULL,
    PRIMARY KEY (key_digest, task)
);
CREATE INDEX total_keys_by_task ON total_keys (task);

-- The line for each lock. The call with the lowest position holds it.
CREATE TABLE lock_places (
    value_digest TEXT NOT NULL,
    position     BIGINT NOT NULL,
    call_id      TEXT NOT NULL,
    task         TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    tool         TEXT NOT NULL,
    PRIMARY KEY (value_digest, position)
);
CREATE INDEX lock_places_by_task ON lock_places (task, value_digest);

CREATE INDEX calls_held ON calls (task) WHERE state = 'held';

-- Work that a change of the policy, a pause or a total has left, and how far it has come.
CREATE TABLE passes (
    kind  TEXT NOT NULL,
    name  TEXT NOT NULL,
    token TEXT NOT NULL, -- it is new each time that the pass must begin again
    done  TEXT NOT NULL, -- the id of the last task or call
    PRIMARY KEY (kind, name)
);
