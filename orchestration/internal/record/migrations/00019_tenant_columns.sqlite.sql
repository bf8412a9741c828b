-- What is listed across tasks has its task's tenant, so that an index can keep each tenant's rows together.
-- +goose Up
ALTER TABLE events ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE files ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE pauses ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE total_entries ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE total_sums ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
ALTER TABLE definition_events ADD COLUMN tenant TEXT NOT NULL DEFAULT '';
