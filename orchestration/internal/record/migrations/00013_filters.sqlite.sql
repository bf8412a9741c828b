-- For the filters of the audit trail, and for the inbox.

-- +goose Up
CREATE INDEX events_by_tool ON events (tool, at, task, seq) WHERE at IS NOT NULL AND tool <> '';
CREATE INDEX events_by_person ON events (person, at, task, seq) WHERE at IS NOT NULL AND person <> '';
CREATE INDEX requests_open ON requests (kind, role, id) WHERE status = 'open';
