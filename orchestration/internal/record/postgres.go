package record

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// Nothing here outlasts a transaction, since a pooler may give the next one to another session.

const (
	// poolSetting has the name that pgx's own pool gives it. A migration needs two connections.
	poolSetting, defaultPool, leastPool = "pool_max_conns", "20", 2
	// A replica that freezes inside a transaction must free the task before its leases lapse.
	idleSetting, defaultIdle = "idle_in_transaction_session_timeout", "5s"
	// migrationTimeout is how long a replica waits for another that migrates, and how long a frozen one keeps the lock.
	migrationTimeout = 10 * time.Minute
	// barrierLock is shared by every transaction, so that whoever wants it alone waits for them all.
	barrierLock = "1667329132, 1"
)

func openPostgres(ctx context.Context, address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	begin := []statement{{query: "BEGIN"}, {
		"SELECT set_config('" + idleSetting + "', $1, true), pg_advisory_xact_lock_shared(" + barrierLock + ")",
		[]any{cmp.Or(config.RuntimeParams[idleSetting], defaultIdle)},
	}}
	connections, err := strconv.Atoi(cmp.Or(config.RuntimeParams[poolSetting], defaultPool))
	if err != nil || connections < leastPool {
		return nil, fmt.Errorf("%s is a whole number, and at least %d", poolSetting, leastPool)
	}
	delete(config.RuntimeParams, idleSetting)
	delete(config.RuntimeParams, poolSetting)
	if !strings.Contains(address, "default_query_exec_mode=") {
		if config.DefaultQueryExecMode, err = execMode(ctx, config); err != nil {
			return nil, err
		}
	}
	db := stdlib.OpenDB(*config)
	limit(db, connections)
	store := &Store{Reader: Reader{db, &shared{planAnew: []any{pgx.QueryExecModeCacheDescribe}, index: postgresIndex}}, close: db.Close, forUpdate: " FOR NO KEY UPDATE"}
	store.barrier = "SELECT pg_advisory_xact_lock(" + barrierLock + ")"
	store.lockByName = "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))"
	store.atomically = func(ctx context.Context, work job) error { return inPostgres(ctx, db, begin, work) }
	return store, migrateUnderLock(ctx, db)
}

func isDeadlock(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "40P01"
}

// execMode keeps statements prepared, unless a pooler is in between. A pooler makes up the process id that it greets a client with.
func execMode(ctx context.Context, config *pgx.ConnConfig) (pgx.QueryExecMode, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	var process uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&process)
	if process == conn.PgConn().PID() {
		return pgx.QueryExecModeCacheStatement, err
	}
	return pgx.QueryExecModeCacheDescribe, err
}

// migrateUnderLock does not use goose's own locking, which needs a session and leaves out the creation of its version table.
func migrateUnderLock(ctx context.Context, db *sql.DB) error {
	// To block on the lock instead would take up the pooler's connections, of which the holder needs another.
	for deadline := time.Now().Add(migrationTimeout); time.Now().Before(deadline); {
		// A migration locks tables in another order than the replicas that go on working, and may be the one that is rolled back.
		if locked, err := migrateIfFree(ctx, db); (locked || err != nil) && !isDeadlock(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
	return fmt.Errorf("other replicas have kept it from being migrated for %s", migrationTimeout)
}

func migrateIfFree(ctx context.Context, db *sql.DB) (locked bool, err error) {
	holder, err := db.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = holder.Rollback() }()
	// Earlier releases take the same lock for their session.
	if err := holder.QueryRowContext(ctx, "SELECT pg_try_advisory_xact_lock($1)", lock.DefaultLockID).Scan(&locked); !locked {
		return false, err
	}
	if _, err := holder.ExecContext(ctx, fmt.Sprintf("SET LOCAL %s = %d", idleSetting, migrationTimeout.Milliseconds())); err != nil {
		return true, err
	}
	migrated := make(chan error, 1)
	go func() { migrated <- migrate(ctx, db, goose.DialectPostgres, "*.sqlite.sql") }()
	for {
		select {
		case err := <-migrated:
			return true, err
		case <-time.After(migrationTimeout / 10): // an index may take longer to build than the holder may be idle
			_, _ = holder.ExecContext(ctx, "SELECT 1")
		}
	}
}
