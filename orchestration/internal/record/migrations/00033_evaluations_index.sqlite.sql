-- For the list of evaluations, which may be few among many tasks. Other tasks write nothing to these.

-- +goose Up
CREATE INDEX tasks_evaluations ON tasks (id) WHERE evaluation;
CREATE INDEX tasks_evaluations_by_tenant ON tasks (tenant, id) WHERE tenant <> '' AND evaluation;
