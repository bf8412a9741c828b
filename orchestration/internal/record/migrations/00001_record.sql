-- One schema serves SQLite and PostgreSQL. Times are microseconds since 1970.
-- A row's "doc" is its Go value as JSON; other columns exist to be searched,
-- or because they are large and written once.

-- +goose Up
CREATE TABLE tasks (
    id         TEXT PRIMARY KEY,
    agent      TEXT NOT NULL,
    end_user   TEXT NOT NULL,
    submitter  TEXT NOT NULL,
    context    TEXT NOT NULL,
    evaluation BOOLEAN NOT NULL,
    status     TEXT NOT NULL,
    driven     BOOLEAN NOT NULL,
    attend_at  BIGINT,
    idle_since BIGINT,
    doc        TEXT NOT NULL
);
CREATE INDEX tasks_by_status ON tasks (status, id);
CREATE INDEX tasks_by_agent ON tasks (agent, id);
CREATE INDEX tasks_by_user ON tasks (end_user, id);
CREATE INDEX tasks_by_submitter ON tasks (submitter, id);
CREATE INDEX tasks_driven ON tasks (id) WHERE driven;
CREATE INDEX tasks_by_attend_at ON tasks (attend_at) WHERE attend_at IS NOT NULL;
CREATE INDEX tasks_by_idle_since ON tasks (idle_since) WHERE idle_since IS NOT NULL;

CREATE TABLE canned_results (
    task TEXT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    doc  TEXT NOT NULL
);

CREATE TABLE events (
    task   TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    seq    BIGINT NOT NULL,
    type   TEXT NOT NULL,
    parent TEXT NOT NULL,
    once   TEXT,
    digest TEXT NOT NULL, -- of the task's salt and the doc
    hash   TEXT NOT NULL, -- of the hash before, the digest, and what survives erasure
    at     BIGINT, -- set for the events that the audit lists
    tool   TEXT NOT NULL,
    person TEXT NOT NULL,
    doc    TEXT NOT NULL,
    PRIMARY KEY (task, seq)
);
CREATE INDEX events_audited ON events (at, task, seq) WHERE at IS NOT NULL;
CREATE INDEX events_attempts ON events (tool, task, seq) WHERE type IN ('attempt.started', 'attempt.ended');
-- One reply for each round, and one result for each call.
CREATE UNIQUE INDEX events_once ON events (task, once) WHERE once IS NOT NULL;

CREATE TABLE calls (
    id         TEXT PRIMARY KEY,
    task       TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    tool       TEXT NOT NULL,
    arguments  TEXT NOT NULL,
    identity   TEXT NOT NULL, -- a digest of the tool and the arguments
    state      TEXT NOT NULL,
    changed_at BIGINT NOT NULL, -- the task's last event when the state last changed
    queued_at  BIGINT,
    lease      BIGINT,
    doc        TEXT NOT NULL
);
CREATE INDEX calls_by_task ON calls (task, identity, changed_at);
CREATE INDEX calls_open ON calls (task, id) WHERE state <> 'ended';
CREATE INDEX calls_queued ON calls (tool, queued_at) WHERE queued_at IS NOT NULL;
CREATE INDEX calls_leased ON calls (tool, lease) WHERE lease IS NOT NULL;

-- Each result that its call.result event does not hold whole.
CREATE TABLE results (
    call_id TEXT PRIMARY KEY REFERENCES calls ON DELETE CASCADE,
    result  BYTEA NOT NULL
);

CREATE TABLE runs (
    call_id TEXT PRIMARY KEY REFERENCES calls ON DELETE CASCADE,
    doc     TEXT NOT NULL
);

-- Parts of results on their way in. Any replica may receive any of them.
CREATE TABLE chunks (
    call_id  TEXT NOT NULL REFERENCES calls ON DELETE CASCADE,
    attempt  INTEGER NOT NULL,
    position INTEGER NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (call_id, attempt, position)
);

CREATE TABLE requests (
    id     TEXT PRIMARY KEY,
    task   TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    kind   TEXT NOT NULL,
    status TEXT NOT NULL,
    played BOOLEAN NOT NULL,
    doc    TEXT NOT NULL
);
CREATE INDEX requests_by_status ON requests (status, id);
CREATE INDEX requests_by_kind ON requests (kind, status, id);
CREATE INDEX requests_by_task ON requests (task, id);

CREATE TABLE idempotency_keys (
    key_digest  TEXT PRIMARY KEY,
    body_digest TEXT NOT NULL,
    task        TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE
);
CREATE INDEX idempotency_keys_by_task ON idempotency_keys (task);

-- How clients that keep no task id find their task again.
CREATE TABLE joins (
    key_digest TEXT NOT NULL,
    task       TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    position   BIGINT NOT NULL, -- the task's last event before the client's message
    doc        TEXT NOT NULL,
    PRIMARY KEY (key_digest, task, position)
);
CREATE INDEX joins_by_task ON joins (task, position);

CREATE TABLE outbox (
    id  TEXT PRIMARY KEY,
    due BIGINT NOT NULL,
    doc TEXT NOT NULL
);
CREATE INDEX outbox_by_due ON outbox (due);

CREATE TABLE definitions (
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    digest     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    doc        TEXT NOT NULL,
    PRIMARY KEY (kind, name, version),
    UNIQUE (kind, name, digest)
);

CREATE TABLE current_definitions (
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
);

-- Who put which version of an agent, the policies or a playbook in force. An object's last row says who owns it.
CREATE TABLE applications (
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    position INTEGER NOT NULL,
    doc      TEXT NOT NULL,
    PRIMARY KEY (kind, name, position)
);

CREATE TABLE workers (
    tool    TEXT NOT NULL,
    worker  TEXT NOT NULL,
    version INTEGER NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (tool, worker)
);

-- Rows to lock, for what is not one task's. A tool's row also holds its rate limit's clock.
CREATE TABLE gates (
    name     TEXT PRIMARY KEY,
    opens_at BIGINT
);

-- Who is signed in to the console. Only the browser has the token itself.
CREATE TABLE sessions (
    token_digest TEXT PRIMARY KEY,
    expires_at   BIGINT NOT NULL,
    doc          TEXT NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
