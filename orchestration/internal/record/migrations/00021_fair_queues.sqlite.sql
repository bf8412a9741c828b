-- Where there are tenants, only a few of each one's calls to a tool are on offer at a time.
-- The others are withheld: they have withheld_at in place of queued_at, so that nobody takes their offers for lost.
-- An offer is counted while it takes up one of its tenant's places.
-- An earlier release leaves both columns as they are, so each index also tests one that it does write.

-- +goose Up
ALTER TABLE calls ADD COLUMN withheld_at BIGINT;
ALTER TABLE calls ADD COLUMN offer_counted BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX calls_withheld ON calls (tool, tenant, withheld_at, id) WHERE withheld_at IS NOT NULL AND state = 'queued';
CREATE INDEX calls_counted ON calls (tool, tenant, queued_at) WHERE offer_counted AND queued_at IS NOT NULL;
CREATE INDEX tasks_driven_by_tenant ON tasks (tenant, driven) WHERE driven AND tenant <> '';
