-- The changes of a kind add up to its requests that are open and not played, so a scrape need not count them.
-- Triggers add the rows, so that they also follow what a replica of an earlier release writes.

-- +goose Up
CREATE TABLE open_request_counts (kind TEXT NOT NULL, change BIGINT NOT NULL);

-- +goose StatementBegin
CREATE TRIGGER request_opened AFTER INSERT ON requests WHEN new.status = 'open' AND NOT new.played
BEGIN INSERT INTO open_request_counts VALUES (new.kind, 1); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER request_changed AFTER UPDATE ON requests WHEN (old.status = 'open') <> (new.status = 'open') AND NOT new.played
BEGIN INSERT INTO open_request_counts VALUES (new.kind, CASE WHEN new.status = 'open' THEN 1 ELSE -1 END); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER request_removed AFTER DELETE ON requests WHEN old.status = 'open' AND NOT old.played
BEGIN INSERT INTO open_request_counts VALUES (old.kind, -1); END;
-- +goose StatementEnd

INSERT INTO open_request_counts SELECT kind, count(*) FROM requests WHERE status = 'open' AND NOT played GROUP BY kind;
