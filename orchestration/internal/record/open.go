// Package record is the SQL database that decides: SQLite or PostgreSQL behind
// one implementation. It holds no rules.
package record

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open record.
type Store struct {
	Reader
	close func() error
	// atomically runs a job in a transaction, and returns once that is durable or undone.
	atomically func(context.Context, job) error
	// forUpdate locks a row. SQLite needs no such thing: it has one writer.
	forUpdate string
	// barrier waits for the transactions that are under way, and lockByName holds a name until its own ends. SQLite needs neither.
	barrier, lockByName string
	// checkpoint is nil for PostgreSQL.
	checkpoint func() (blocked bool, err error)
}

// job is a transaction's work. If it says so, no other transaction may see what it wrote until that is durable.
type job func(transaction) (private bool, err error)

// database runs statements, inside a transaction or outside.
type database interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// transaction is the database inside one.
type transaction interface {
	database
	// queue runs statements before whatever follows, which may be the one to report their failure.
	queue(context.Context, ...statement) error
	// send runs statements now, and counts the rows that they change.
	send(context.Context, ...statement) (changed int64, err error)
}

type statement struct {
	query string
	args  []any
}

// Open connects to postgres://… or sqlite:PATH, and migrates the schema.
func Open(ctx context.Context, address string) (*Store, error) {
	var open func(context.Context, string) (*Store, error)
	switch scheme, _, _ := strings.Cut(address, ":"); scheme {
	case "postgres", "postgresql":
		open = openPostgres
	case "sqlite":
		open = openSQLite
	default:
		return nil, errors.New("a database is postgres://USER:PASSWORD@HOST/NAME or sqlite:PATH")
	}
	store, err := open(ctx, address)
	if err != nil {
		if store != nil {
			_ = store.Close()
		}
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	return store, nil
}

func limit(db *sql.DB, connections int) {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
}

// migrate leaves out the files that match forOtherDatabase. Most serve both.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, forOtherDatabase string) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	others, err := fs.Glob(files, forOtherDatabase)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithTableName("migrations"), goose.WithExcludeNames(others))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("it is newer than this program: its schema has version %d, and the program knows %d; upgrade the program", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close ends all connections.
func (s *Store) Close() error { return s.close() }
