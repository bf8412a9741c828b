-- Requests are listed by their tool and their agent. Both are NULL in a row that an earlier release wrote, until a sweep fills them in.
-- +goose Up
ALTER TABLE requests ADD COLUMN tool TEXT;
ALTER TABLE requests ADD COLUMN agent TEXT;
CREATE INDEX requests_by_tool ON requests (tool, status, id);
CREATE INDEX requests_by_agent ON requests (agent, status, id);
