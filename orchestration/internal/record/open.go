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
	"net/url"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	_ "modernc.org/sqlite" // the driver
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	postgresConnections = 20
	sqliteReaders       = 4
)

// Store is an open record.
type Store struct {
	Reader
	readers, writers *sql.DB
	// forUpdate locks a row. SQLite needs no such thing: it has one writer.
	forUpdate string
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

func openSQLite(ctx context.Context, address string) (*Store, error) {
	path, err := filepath.Abs(strings.TrimPrefix(strings.TrimPrefix(address, "sqlite:"), "//"))
	if err != nil {
		return nil, err
	}
	file := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(10000)", "journal_mode(wal)", "synchronous(full)", "foreign_keys(on)", "secure_delete(on)"},
	}.Encode()}
	writer, err := sql.Open("sqlite", file.String())
	if err != nil {
		return nil, err
	}
	readers, err := sql.Open("sqlite", file.String())
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	store := &Store{Reader: Reader{readers}, readers: readers, writers: writer}
	limit(readers, sqliteReaders)
	limit(writer, 1)
	return store, migrate(ctx, readers, goose.DialectSQLite3)
}

func openPostgres(ctx context.Context, address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	// A replica that freezes inside a transaction must free the task before its leases lapse.
	const frozen = "idle_in_transaction_session_timeout"
	if _, set := config.RuntimeParams[frozen]; !set {
		config.RuntimeParams[frozen] = "5s"
	}
	db := stdlib.OpenDB(*config)
	limit(db, postgresConnections)
	store := &Store{Reader: Reader{db}, readers: db, writers: db, forUpdate: " FOR NO KEY UPDATE"}
	const pollSeconds, polls = 1, 600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(pollSeconds, polls))
	if err != nil {
		return store, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return store, err
	}
	defer conn.Close()
	// goose's own locking leaves out the creation of its version table.
	if err := locker.SessionLock(ctx, conn); err != nil {
		return store, err
	}
	return store, errors.Join(migrate(ctx, db, goose.DialectPostgres), locker.SessionUnlock(ctx, conn))
}

func limit(db *sql.DB, connections int) {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, goose.WithTableName("migrations"))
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

// Ping commits a write, since a database that can only be read hears no worker either.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.writers.ExecContext(ctx, `INSERT INTO gates (name, opens_at) VALUES ('ping', $1)
		ON CONFLICT (name) DO UPDATE SET opens_at = excluded.opens_at`, micros(now()))
	return err
}

// Close ends all connections.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writers.Close()) }
