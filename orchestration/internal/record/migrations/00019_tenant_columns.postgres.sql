-- SQLite's file of the same number says what this is for.
-- Other replicas lock these tables in every order, so each is altered in a transaction of its own.
-- While one waits for a long reader, such as pg_dump, every other replica waits behind it. It is better to fail.
-- +goose NO TRANSACTION
-- +goose Up
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE events ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE calls ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE requests ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE files ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE pauses ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE total_entries ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE total_sums ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
DO $$ BEGIN SET LOCAL lock_timeout = '2s'; ALTER TABLE definition_events ADD COLUMN IF NOT EXISTS tenant TEXT NOT NULL DEFAULT ''; END $$;
