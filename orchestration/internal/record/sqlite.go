package record

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

const (
	sqliteReaders = 4
	maxPrepared   = 500
	lockWait      = 10 * time.Second
	// checkpointWait is how long a checkpoint waits for readers, and so holds up writes.
	checkpointWait = 10 * time.Millisecond
)

func openSQLite(ctx context.Context, address string) (*Store, error) {
	path, err := filepath.Abs(strings.TrimPrefix(strings.TrimPrefix(address, "sqlite:"), "//"))
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", sqliteURL(path, lockWait))
	if err != nil {
		return nil, err
	}
	limit(db, 1+sqliteReaders)
	store := &Store{Reader: Reader{&prepared{prepare: db.PrepareContext, plain: db}, &shared{realTable: "main.", index: sqliteIndex}}, close: db.Close}
	if err := migrate(ctx, db, goose.DialectSQLite3, "*.postgres.sql"); err != nil {
		return store, err
	}
	forCheckpoints, err := sql.Open("sqlite", sqliteURL(path, checkpointWait))
	if err != nil {
		return store, err
	}
	limit(forCheckpoints, 1)
	conn, err := db.Conn(ctx)
	if err != nil {
		return store, errors.Join(err, forCheckpoints.Close())
	}
	writer := &groupWriter{db: &prepared{prepare: conn.PrepareContext, plain: conn}}
	store.atomically = writer.atomically
	store.checkpoint = func() (bool, error) { return checkpoint(forCheckpoints, writer) }
	store.close = func() error { return errors.Join(forCheckpoints.Close(), conn.Close(), db.Close()) }
	return store, nil
}

func sqliteURL(path string, wait time.Duration) string {
	file := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", wait.Milliseconds()), "journal_mode(wal)", "synchronous(full)", "foreign_keys(on)",
			"temp_store(memory)", // for what a savepoint may have to take back
			"secure_delete(on)", "cache_size(-8000)",
		},
	}.Encode()}
	return file.String()
}

// prepared keeps statements, since SQLite takes longer to parse one than to run
// it. It interrupts none: no connection can go silent, and the driver would
// start a goroutine for each.
type prepared struct {
	prepare func(context.Context, string) (*sql.Stmt, error)
	plain   database

	statements sync.Map
	count      atomic.Int32
}

var (
	boundLimit = regexp.MustCompile(`LIMIT (\$\d+)`)
	numbered   = regexp.MustCompile(`\$\d+`)
)

// forSQLite respells a query so that it runs faster.
func forSQLite(query string) string {
	// A limit that is not within an expression has the query planned, and so parsed, again at every run.
	query = boundLimit.ReplaceAllString(query, "LIMIT CAST($1 AS INTEGER)")
	// The driver searches by name for each numbered value.
	for i, place := range numbered.FindAllString(query, -1) {
		if place != fmt.Sprint("$", i+1) {
			return query
		}
	}
	return numbered.ReplaceAllString(query, "?")
}

// statement returns nil for a query that is to run unprepared, which also reports its faults.
func (p *prepared) statement(query string) *sql.Stmt {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt)
	}
	if p.count.Load() >= maxPrepared {
		return nil
	}
	statement, err := p.prepare(context.Background(), forSQLite(query))
	if err != nil {
		return nil
	}
	p.count.Add(1)
	p.statements.Store(query, statement)
	return statement
}

func (p *prepared) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := p.statement(query); statement != nil {
		return statement.Query(args...)
	}
	return p.plain.QueryContext(context.Background(), query, args...)
}

func (p *prepared) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	if statement := p.statement(query); statement != nil {
		return statement.Exec(args...)
	}
	return p.plain.ExecContext(context.Background(), query, args...)
}

func (p *prepared) queue(ctx context.Context, statements ...statement) error {
	_, err := p.send(ctx, statements...)
	return err
}

func (p *prepared) send(ctx context.Context, statements ...statement) (changed int64, _ error) {
	for _, s := range statements {
		result, err := p.ExecContext(ctx, s.query, s.args...)
		if err != nil {
			return changed, err
		}
		rows, _ := result.RowsAffected() // this driver always knows
		changed += rows
	}
	return changed, nil
}
