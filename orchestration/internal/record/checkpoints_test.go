package record

import (
	"context"
	"crypto/ed25519"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/signed"
	"callyard.dev/callyard/orchestration/internal/state"
)

// signing is a record with a signing key.
type signing struct {
	fixture
	keys []ed25519.PublicKey
}

func (f fixture) signing() *signing {
	s := &signing{fixture: f}
	s.rotate()
	return s
}

func (f *signing) rotate() {
	public, private, _ := ed25519.GenerateKey(nil)
	f.keys = append(f.keys, public)
	f.SignWith(private)
}

// sign is one pass of a replica that has just started.
func (f *signing) sign() { require.NoError(f, (&Signer{Store: f.Store}).Sweep(f.Context())) }

func (f *signing) verify(remembered string) api.Verification {
	return verifyAll(f.Context(), f.Store, f.keys, remembered, 7)
}

// verifyAll does what the client does.
func verifyAll(ctx context.Context, s *Store, keys []ed25519.PublicKey, remembered string, limit int) api.Verification {
	v := must(signed.NewVerifier(keys, remembered))
	for _, c := range must(s.Checkpoints(ctx, Page{Limit: 10_000})).Items {
		v.Checkpoint(c)
	}
	for page, more := (Page{Limit: limit}), v.Through() > 0; more; more = page.Cursor != "" {
		ids := must(s.SignedTaskIDs(ctx, page))
		for _, id := range ids.Items {
			v.Task(must(s.SignedTask(ctx, id, v.Through())))
		}
		page.Cursor = ids.Next
	}
	v.Chain(must(s.Verify(ctx, api.DefinitionsChain)))
	for _, key := range must(s.SignedKeys(ctx, Page{Limit: 100})).Items {
		v.Key(key)
	}
	return v.Result()
}

func (f *signing) faults() map[string]string {
	faults := map[string]string{}
	for _, fault := range f.verify("").Faults {
		faults[fault.Subject] += fault.Problem + "\n"
	}
	return faults
}

func (f fixture) edit(query string, args ...any) {
	require.NoError(f, f.write(f.Context(), query, args...))
}

func (f fixture) count(rows string) int {
	return must(one(f.Context(), f.Reader, "count", column[int], "SELECT count(*) FROM "+rows))
}

// ended makes a completed task of two events.
func (f fixture) ended() string {
	task := state.Task{Tenant: "acme", User: "ada", Submitter: "shop", Agent: "a", Turn: state.Turn{Status: api.Completed}}
	return f.create(task, func(tx *draft) { tx.Append(api.Event{Data: &api.Message{Text: "refund 20"}}) })
}

func (f fixture) goOn(id string) {
	assert.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) { tx.Append(api.Event{Data: &api.Message{Text: "more"}}) })))
}

func (f fixture) eraseTask(id string) {
	require.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) {
		tx.Append(api.Event{Data: &api.TaskErased{By: "root"}})
		tx.changes.Task.Erased, tx.changes.Task.Salt, tx.changes.Task.User, tx.changes.Erase = true, "", "", true
	})))
}

func anHonestTrailVerifies(plain fixture) {
	for range batch + 1 {
		plain.ended()
	}
	plain.eraseTask(plain.ended()) // before there is a key
	long, erased := plain.longTask(eventsAtOnce), plain.ended()
	open := plain.create(state.Task{Turn: state.Turn{Status: api.Waiting}}, nothing)
	f := plain.signing()
	assert.Contains(f, f.faults()["checkpoints"], "there are none")

	f.sign()
	first := f.verify("")
	assert.Empty(f, first.Faults)
	assert.Equal(f, []int{batch + 5, 0, 2}, []int{first.Tasks, first.Unsigned, f.count("checkpoints")})

	before := f.Work().Statements
	f.sign()
	assert.Less(f, f.Work().Statements-before, int64(5), "with no change, no task is read")
	assert.Equal(f, 2, f.count("checkpoints"))

	f.rotate()
	f.eraseTask(erased)
	f.goOn(open)
	assert.Equal(f, 2, f.verify("").Unsigned)
	assert.Empty(f, f.faults())
	f.sign()
	assert.Equal(f, 2, f.count("signed_heads WHERE checkpoint = 3"))

	unsigned := f.ended()
	require.NoError(f, f.DeleteIdle(f.Context(), time.Now()))
	f.sign()
	last := f.verify(first.Newest)
	assert.Empty(f, last.Faults)
	assert.Equal(f, []int{2, batch + 4}, []int{last.Tasks, last.Deleted})
	assert.Equal(f, []string{open, unsigned}, must(f.TaskIDs(f.Context(), Page{Limit: 9})).Items, "%s is gone too", long)

	f.keys = f.keys[1:]
	assert.Contains(f, f.faults()["checkpoints"], "none of those given")
}

func signersMissNoChange(plain fixture) {
	f := plain.signing()
	ids := []string{f.ended(), f.ended(), f.ended()}
	atOnce(6, func(i int) {
		signer := &Signer{Store: f.Store}
		for range 15 {
			if i < len(ids) {
				f.goOn(ids[i])
			} else {
				assert.NoError(f, signer.Sweep(f.Context()))
			}
		}
	})
	f.sign()
	found := f.verify("")
	assert.Empty(f, found.Faults)
	assert.Zero(f, found.Unsigned)

	// A change that commits between the signer's reading and its marking.
	f.goOn(ids[0])
	read := must(f.taskRow(f.Context(), ids[0]))
	f.goOn(ids[0])
	require.NoError(f, f.markSigned(f.Context(), []taskRow{read}))
	assert.Equal(f, 1, f.count("tasks WHERE NOT signed"))

	if f.forUpdate != "" { // SQLite has no transaction beside another
		require.NoError(f, f.Update(f.Context(), ids[1], func(tx *Tx) error {
			err := writing(func(tx *draft) { tx.Append(api.Event{Data: &api.Message{Text: "late"}}) })(tx)
			tx.exec("SELECT 1")
			f.sign()
			return err
		}))
	}
	f.sign()
	assert.Zero(f, f.verify("").Unsigned)
}

// BenchmarkCheckpoints signs and verifies b.N tasks of two events on SQLite.
func BenchmarkCheckpoints(b *testing.B) {
	ctx := b.Context()
	store := must(Open(ctx, "sqlite:"+filepath.Join(b.TempDir(), "callyard.db")))
	defer store.Close()
	public, private, _ := ed25519.GenerateKey(nil)
	store.SignWith(private)
	atOnce(b.N, func(int) {
		assert.NoError(b, store.Create(ctx, state.Task{ID: NewID("task"), Turn: state.Turn{Status: api.Completed}}, writing(func(tx *draft) {
			tx.Append(api.Event{Data: &api.Message{Text: "hello"}})
			tx.Append(api.Event{Data: &api.Message{Text: "again"}})
		})))
	})
	measure := func(what string, work func()) {
		used := func() float64 {
			return must(one(ctx, store.Reader, "size", column[float64], "SELECT sum(pgsize) FROM dbstat WHERE name IN ('checkpoints', 'signed_heads', 'receipts')"))
		}
		size, began := used(), time.Now()
		work()
		b.ReportMetric(float64(b.N)/time.Since(began).Seconds(), what+"/s")
		b.ReportMetric((used()-size)/float64(b.N), "bytes/"+what)
	}
	measure("signed", func() { require.NoError(b, (&Signer{Store: store}).Sweep(ctx)) })
	measure("verified", func() { assert.Equal(b, b.N, verifyAll(ctx, store, []ed25519.PublicKey{public}, "", 100).Tasks) })
	measure("deleted", func() { require.NoError(b, store.DeleteIdle(ctx, time.Now())) })
}
