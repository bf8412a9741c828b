-- SQLite's file of the same number says what this is for.

-- +goose Up
-- Logical replication needs a key.
CREATE TABLE open_request_counts (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, kind TEXT NOT NULL, change BIGINT NOT NULL);

-- +goose StatementBegin
CREATE FUNCTION count_open_request() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO open_request_counts (kind, change) VALUES (coalesce(new.kind, old.kind), CASE WHEN new.status = 'open' THEN 1 ELSE -1 END);
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- One row for a whole statement, since a table that has once been large stays slow to read for a while.
-- +goose StatementBegin
CREATE FUNCTION count_new_requests() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO open_request_counts (kind, change) SELECT kind, count(*) FROM added WHERE status = 'open' AND NOT played GROUP BY kind;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER requests_opened AFTER INSERT ON requests REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION count_new_requests();

CREATE TRIGGER request_changed AFTER UPDATE ON requests
FOR EACH ROW WHEN ((old.status = 'open') <> (new.status = 'open') AND NOT new.played) EXECUTE FUNCTION count_open_request();

CREATE TRIGGER request_removed AFTER DELETE ON requests
FOR EACH ROW WHEN (old.status = 'open' AND NOT old.played) EXECUTE FUNCTION count_open_request();

INSERT INTO open_request_counts (kind, change) SELECT kind, count(*) FROM requests WHERE status = 'open' AND NOT played GROUP BY kind;
