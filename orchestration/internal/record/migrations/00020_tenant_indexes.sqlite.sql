-- For a tenant's lists. They leave out the rows that have no tenant, so an installation without tenants writes nothing to them.
-- +goose Up
CREATE INDEX tasks_by_tenant ON tasks (tenant, id) WHERE tenant <> '';
CREATE INDEX tasks_by_tenant_status ON tasks (tenant, status, id) WHERE tenant <> '';
CREATE INDEX tasks_by_tenant_user ON tasks (tenant, end_user, id) WHERE tenant <> '';
CREATE INDEX events_audited_by_tenant ON events (tenant, at, task, seq) WHERE tenant <> '' AND at IS NOT NULL;
CREATE INDEX events_attempts_by_tenant ON events (tenant, tool, task, seq) WHERE tenant <> '' AND type IN ('attempt.started', 'attempt.ended');
CREATE INDEX calls_by_tenant ON calls (tenant, id) WHERE tenant <> '';
CREATE INDEX requests_by_tenant ON requests (tenant, id) WHERE tenant <> '';
CREATE INDEX requests_by_tenant_status ON requests (tenant, status, id) WHERE tenant <> '';
CREATE INDEX requests_open_by_tenant ON requests (tenant, kind, role, id) WHERE tenant <> '' AND status = 'open';
CREATE INDEX total_sums_by_tenant ON total_sums (tenant, name, basis, key_digest) WHERE tenant <> '';
CREATE INDEX model_usage_by_tenant ON model_usage (tenant, all_users, day) WHERE tenant <> '';
