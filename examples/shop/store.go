package main

import (
	"context"
	"database/sql"
	_ "embed"
	"net/url"

	_ "modernc.org/sqlite" // the driver

	"callyard.dev/callyard/workers"
)

//go:embed schema.sql
var schema string

type shop struct{ db *sql.DB }

// open lets several worker processes share the file.
func open(file string) (shop, error) {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(file)+"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=foreign_keys(on)")
	if err != nil {
		return shop{}, err
	}
	s := shop{db}
	return s, s.change(context.Background(), func(tx *sql.Tx) error {
		_, err := tx.Exec(schema)
		return err
	})
}

// change runs work in one transaction.
func (s shop) change(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		// Nothing has happened yet, so even a write may be tried again.
		return workers.Retry(0, "The shop's database is not available: %v", err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func euros(cents int64) float64 { return float64(cents) / 100 }
