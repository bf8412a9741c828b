package record

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// Reader holds the queries, which read the same inside a transaction and outside.
type Reader struct {
	db database
	*shared
}

// shared is what all readers of one store have in common.
type shared struct {
	statements, transactions atomic.Int64
	runs                     keptRuns
	// signingKey is nil unless the audit trail is signed.
	signingKey ed25519.PrivateKey
	// planAnew, before a query's arguments, has it planned for their values.
	planAnew []any
	// realTable, before a name, means the table and not the WITH clause that hides it. PostgreSQL needs nothing there.
	realTable string
	index     indexSQL
}

// Work counts what has been asked of the database. What only begins or ends a transaction is no statement here.
type Work struct{ Statements, Transactions int64 }

// Work returns that since the record was opened.
func (r Reader) Work() Work {
	return Work{r.statements.Load(), r.transactions.Load()}
}

// NewID mints an id that sorts by time, such as call_019b…
func NewID(prefix string) string {
	id := uuid.Must(uuid.NewV7())
	return prefix + "_" + hex.EncodeToString(id[:])
}

// all runs a query, within the context's scope. fields says where in a T each column goes.
func all[T any](ctx context.Context, r Reader, fields func(*T) []any, query string, args ...any) ([]T, error) {
	for _, arg := range args {
		// PostgreSQL would answer with an error, but no row can match.
		if s, ok := arg.(string); ok && !Storable(s) {
			return nil, nil
		}
	}
	if deadline, ok := ctx.Deadline(); !ok || time.Until(deadline) > timeout {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	query, args, err := r.confine(tenancy.Of(ctx), query, args)
	if err != nil {
		return nil, err
	}
	r.statements.Add(1)
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// filtered is all for a query with a filter. A plan that PostgreSQL has kept for a common value may read every row for a rare one.
func filtered[T any](ctx context.Context, r Reader, fields func(*T) []any, query string, f filter) ([]T, error) {
	return all(ctx, r, fields, query, slices.Concat(r.planAnew, f.args)...)
}

// Storable reports whether s can be the value of a searchable column.
func Storable(s string) bool { return !strings.Contains(s, "\x00") && strings.ToValidUTF8(s, "") == s }

// one is all for a row that must exist. Its last argument names the row.
func one[T any](ctx context.Context, r Reader, what string, fields func(*T) []any, query string, args ...any) (item T, err error) {
	items, err := all(ctx, r, fields, query, args...)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, contracts.Errorf(contracts.NotFound, "there is no %s %q", what, text.Clip(fmt.Sprint(args[len(args)-1]), 100))
	}
	return items[0], nil
}

func column[T any](v *T) []any { return []any{v} }

func docColumn[T any](v *T) []any { return []any{doc{v}} }

// doc scans a JSON column into a value.
type doc struct{ into any }

func (d doc) Scan(src any) error {
	var source []byte
	if err := (raw{(*json.RawMessage)(&source)}).Scan(src); err != nil {
		return err
	}
	return json.Unmarshal(source, d.into)
}

// raw scans a JSON column as it is. An empty column is no value.
type raw struct{ into *json.RawMessage }

func (r raw) Scan(src any) error {
	var column sql.NullString
	err := column.Scan(src)
	if column.String != "" {
		*r.into = json.RawMessage(column.String)
	}
	return err
}

func encode(v any) string { return string(jsonx.Must(v)) }

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// micros is a time column. The zero time is NULL.
func micros(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMicro(), Valid: !t.IsZero()}
}

// Page asks for the items that follow a cursor.
type Page struct {
	Cursor string
	Limit  int
}

// filter builds a WHERE clause.
type filter struct {
	terms []string
	args  []any
}

// add requires that "comparison value" holds, unless the value is empty.
func (f *filter) add(comparison, value string) {
	if value != "" {
		f.require(comparison+" %s", value)
	}
}

// addOneOf requires that an expression has one of the values, unless there are none.
func (f *filter) addOneOf(expression string, values []string) {
	if len(values) > 0 {
		f.terms = append(f.terms, expression+" IN ("+f.list(values)+")")
	}
}

// list adds values to the arguments, and returns their places.
func (f *filter) list(values []string) (places string) {
	places, f.args = placeholders(f.args, values)
	return places
}

// require adds a term, in which each %s stands for one of the values.
func (f *filter) require(term string, values ...any) {
	places := make([]any, len(values))
	for i, value := range values {
		f.args = append(f.args, value)
		places[i] = fmt.Sprintf("$%d", len(f.args))
	}
	f.terms = append(f.terms, fmt.Sprintf(term, places...))
}

func (f *filter) where() string { return " WHERE " + strings.Join(append(f.terms, "TRUE"), " AND ") }

func (f *filter) clause(order string, page Page) string {
	return f.where() + orderAndLimit(order, page)
}

// orderAndLimit asks for one row more than the page holds, to learn whether another page follows.
func orderAndLimit(order string, page Page) string {
	return fmt.Sprintf(" ORDER BY %s LIMIT %d", order, page.Limit+1)
}

func paged[T any](items []T, page Page, cursor func(T) string) api.List[T] {
	if len(items) <= page.Limit {
		return api.List[T]{Items: append([]T{}, items...)}
	}
	return api.List[T]{Items: items[:page.Limit], Next: cursor(items[page.Limit-1])}
}

// placeholders appends values to args, and returns their places for an IN list.
func placeholders(args []any, values []string) (string, []any) {
	places := make([]string, len(values))
	for i, value := range values {
		args = append(args, value)
		places[i] = fmt.Sprintf("$%d", len(args))
	}
	return strings.Join(places, ", "), args
}

// inChunks calls use with IN lists of the values, after the given arguments. They are padded, so that there is one statement to prepare.
func inChunks(values []string, before []any, use func(places string, args []any)) {
	const placesPerList = 64
	for some := range slices.Chunk(values, placesPerList) {
		size := placesPerList
		if len(values) == 1 {
			size = 1
		}
		use(placeholders(slices.Clone(before), slices.Concat(some, make([]string, size-len(some)))))
	}
}

// inserts puts many rows into few statements, of which there are few to prepare.
func inserts(into string, rows [][]any, onConflict string) (statements []statement) {
	const rowsPerInsert = 16
	for some := range slices.Chunk(rows, rowsPerInsert) {
		query, place := []byte("INSERT INTO "+into+" VALUES "), int64(0)
		for _, row := range some {
			query = append(query, '(')
			for range row {
				place++
				query = append(strconv.AppendInt(append(query, '$'), place, 10), ',')
			}
			query = append(query[:len(query)-1], "),"...)
		}
		statements = append(statements, statement{string(query[:len(query)-1]) + onConflict, slices.Concat(some...)})
	}
	return statements
}
