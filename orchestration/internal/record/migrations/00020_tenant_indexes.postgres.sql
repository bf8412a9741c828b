-- SQLite's file of the same number says what this is for.
-- Other replicas go on writing while the indexes are built. A build that is interrupted leaves an invalid index, so each is dropped first.
-- +goose NO TRANSACTION
-- +goose Up
DROP INDEX CONCURRENTLY IF EXISTS tasks_by_tenant;
CREATE INDEX CONCURRENTLY tasks_by_tenant ON tasks (tenant, id) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS tasks_by_tenant_status;
CREATE INDEX CONCURRENTLY tasks_by_tenant_status ON tasks (tenant, status, id) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS tasks_by_tenant_user;
CREATE INDEX CONCURRENTLY tasks_by_tenant_user ON tasks (tenant, end_user, id) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS events_audited_by_tenant;
CREATE INDEX CONCURRENTLY events_audited_by_tenant ON events (tenant, at, task, seq) WHERE tenant <> '' AND at IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS events_attempts_by_tenant;
CREATE INDEX CONCURRENTLY events_attempts_by_tenant ON events (tenant, tool, task, seq) WHERE tenant <> '' AND type IN ('attempt.started', 'attempt.ended');
DROP INDEX CONCURRENTLY IF EXISTS calls_by_tenant;
CREATE INDEX CONCURRENTLY calls_by_tenant ON calls (tenant, id) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS requests_by_tenant;
CREATE INDEX CONCURRENTLY requests_by_tenant ON requests (tenant, id) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS requests_by_tenant_status;
CREATE INDEX CONCURRENTLY requests_by_tenant_status ON requests (tenant, status, id) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS requests_open_by_tenant;
CREATE INDEX CONCURRENTLY requests_open_by_tenant ON requests (tenant, kind, role, id) WHERE tenant <> '' AND status = 'open';
DROP INDEX CONCURRENTLY IF EXISTS total_sums_by_tenant;
CREATE INDEX CONCURRENTLY total_sums_by_tenant ON total_sums (tenant, name, basis, key_digest) WHERE tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS model_usage_by_tenant;
CREATE INDEX CONCURRENTLY model_usage_by_tenant ON model_usage (tenant, all_users, day) WHERE tenant <> '';
