-- For the sweep that adds up the overview's counts.

-- +goose Up
CREATE INDEX events_with_counts ON events (counts_at) WHERE counts_at IS NOT NULL;
