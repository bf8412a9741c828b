package record

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresTx is a transaction that saves round trips: whatever needs no answer, BEGIN included, goes with the next statement that does.
type postgresTx struct {
	conn   *sql.Conn
	unsent []statement
}

func inPostgres(ctx context.Context, db *sql.DB, begin []statement, work job) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	tx := &postgresTx{conn, slices.Clone(begin)}
	defer tx.release(ctx)
	if _, err := work(tx); err != nil {
		return err
	}
	_, err = tx.send(ctx, statement{query: "COMMIT"})
	return err
}

// release rolls back what has not been committed. If it cannot, it has the connection closed.
func (t *postgresTx) release(ctx context.Context) {
	_ = t.withConn(func(conn *pgx.Conn) error {
		if conn.PgConn().TxStatus() == 'I' {
			return nil
		}
		if _, err := conn.Exec(ctx, "ROLLBACK"); err != nil {
			return driver.ErrBadConn
		}
		return nil
	})
	_ = t.conn.Close()
}

func (t *postgresTx) withConn(use func(*pgx.Conn) error) error {
	return t.conn.Raw(func(conn any) error { return use(conn.(*stdlib.Conn).Conn()) })
}

func (t *postgresTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if _, err := t.send(ctx); err != nil {
		return nil, err
	}
	return t.conn.QueryContext(ctx, query, args...)
}

func (t *postgresTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	changed, err := t.send(ctx, statement{query, args})
	return driver.RowsAffected(changed), err
}

func (t *postgresTx) queue(_ context.Context, statements ...statement) error {
	t.unsent = append(t.unsent, statements...)
	return nil
}

func (t *postgresTx) send(ctx context.Context, statements ...statement) (changed int64, err error) {
	var batch pgx.Batch
	for _, s := range slices.Concat(t.unsent, statements) {
		batch.Queue(s.query, s.args...)
	}
	uncounted := len(t.unsent)
	if t.unsent = nil; batch.Len() == 0 {
		return 0, nil
	}
	err = t.withConn(func(conn *pgx.Conn) error {
		results := conn.SendBatch(ctx, &batch)
		defer results.Close()
		for i := range batch.Len() {
			tag, err := results.Exec()
			switch {
			case err != nil:
				return err
			case tag.String() == "ROLLBACK": // what COMMIT answers after a statement has failed
				return pgx.ErrTxCommitRollback
			case i >= uncounted:
				changed += tag.RowsAffected()
			}
		}
		return results.Close()
	})
	return changed, err
}
