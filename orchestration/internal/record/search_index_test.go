package record

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/tenancy"
)

// indexTasks makes one whole pass, as if all tasks had been quiet for long.
func indexTasks(ctx context.Context, store *Store) error {
	for indexer := (Indexer{Store: store}); ; {
		if err := indexer.Sweep(ctx, time.Now().Add(time.Hour)); err != nil || indexer.after == "" {
			return err
		}
	}
}

func (f fixture) indexAll() {
	require.NoError(f, indexTasks(f.Context(), f.Store))
	require.Empty(f, f.column("SELECT id FROM tasks WHERE NOT in_index"))
}

// checkIndex has FTS5 compare itself with the entries.
func (f fixture) checkIndex() {
	if f.barrier == "" {
		require.NoError(f, f.write(f.Context(), "INSERT INTO search_index (search_index, rank) VALUES ('integrity-check', 1)"))
	}
}

func (f fixture) column(query string) []string {
	return must(all(f.Context(), f.Reader, column[string], query))
}

func (f fixture) find(by Search) []string {
	found, _ := f.searchAll(f.Context(), TaskFilter{}, by)
	return found
}

func (f fixture) say(id, text string) {
	require.NoError(f, f.Update(f.Context(), id, writing(saying(&api.Message{Text: text}))))
}

// erasing has the statements of every release, none of which names the index.
var erasing = writing(func(tx *draft) { tx.changes.Task.Erased, tx.changes.Task.User, tx.changes.Erase = true, "", true })

func theIndexFindsWhatAScanFinds(f fixture) {
	random := rand.New(rand.NewPCG(21, 32))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	phrase := func() (text string) {
		for range 1 + random.IntN(5) {
			text += pick("refund", "Order", "#W123", "#W124", "4711", "ada@example.com", "O'Neil", "a", "OR", "50%", "a_b", `"q"`, `C:\t`, "{0}", "*", "-",
				"Возврат", "ΟΔΟΣ", "οδος", "Müller", "İı", "ſ", "ß", "退款申请", "王", "مرحبا", "👍🏽", "e\u0301") + pick("", " ", " ", "\n", "\u00a0", ", ")
		}
		return text
	}
	part := func() string {
		whole := []rune(phrase())
		from := random.IntN(len(whole))
		text := string(whole[from:min(len(whole), from+1+random.IntN(8))])
		return pick(text, strings.ToLower(text), strings.ToUpper(text))
	}
	goOn := func(tx *draft) {
		saying(&api.Message{Text: phrase()}, &api.CallProposed{Arguments: jsonx.Must(map[string]any{"a": []any{phrase(), random.IntN(5000)}})})(tx)
		addCall(tx, call.Call{State: call.Ended})
		tx.changes.Calls[0].Tool = pick("find", "refund")
		addRequest(tx, api.Request{Tool: pick("", "find", "refund")})
		tx.changes.Requests[0].Status = api.RequestStatus(pick("approved", "rejected"))
	}
	var ids []string
	for range 3 { // the last round stays out of the index
		f.indexAll()
		for range 20 {
			ids = append(ids, f.create(state.Task{User: phrase(), Tenant: pick("", "acme")}, goOn))
		}
		for range 5 {
			require.NoError(f, f.Update(f.Context(), pick(ids...), writing(goOn)))
		}
	}
	f.checkIndex()
	var withResults int
	for range 200 {
		by := []Search{{Text: part()}, {Text: part() + " " + part()}, {UserPart: part()}, {Text: part(), UserPart: part()}}[random.IntN(4)]
		by.Tool, by.Decision = pick("", "", "", "refund"), pick("", "", "", "rejected")
		ctx := []context.Context{f.Context(), tenancy.Only(f.Context(), "acme"), tenancy.Only(f.Context(), "")}[random.IntN(3)]
		// With so much time, a search never comes to ask the index. With none, it does at once.
		var scanned []string
		for _, task := range must(f.SearchTasks(ctx, TaskFilter{}, by, Page{Limit: len(ids)}, 24*time.Hour)).Items {
			scanned = append(scanned, task.ID)
		}
		found, _ := f.searchAll(ctx, TaskFilter{}, by)
		require.Equal(f, scanned, found, "%+q", by)
		withResults += min(1, len(found))
	}
	assert.Greater(f, withResults, 50, "or it compares too little")
}

func theIndexFollowsATask(f fixture) {
	id, indexer := f.create(state.Task{}, nothing), Indexer{Store: f.Store}
	require.NoError(f, indexer.Sweep(f.Context(), Now()))
	assert.Empty(f, f.column("SELECT task FROM search_entries"), "it may well go on")
	for _, word := range []string{"first", "second"} {
		f.say(id, word)
		assert.Equal(f, []string{id}, f.find(Search{Text: "hello " + word}), "at once")
		f.indexAll()
		assert.Equal(f, []string{id}, f.find(Search{Text: "hello " + word}), "by the index")
	}
}

func nothingErasedStaysInTheIndex(f fixture) {
	erased, kept := f.create(state.Task{User: "ada"}, nothing), f.create(state.Task{Turn: state.Turn{Status: api.Waiting}}, nothing)
	f.create(state.Task{Turn: state.Turn{Status: api.Completed}}, nothing)
	f.indexAll()
	require.NoError(f, f.Update(f.Context(), erased, erasing))
	require.NoError(f, f.DeleteIdle(f.Context(), time.Now().Add(time.Hour)))
	assert.Equal(f, []string{kept}, f.column("SELECT task FROM search_entries"))
	f.indexAll()
	assert.Equal(f, []string{kept}, f.column("SELECT task FROM search_entries"))
}

func theIndexerBringsNothingBack(f fixture) {
	id := f.create(state.Task{User: "ada"}, nothing)
	atomically := f.atomically
	f.atomically = func(ctx context.Context, work job) error { // the indexer has read the task, and is about to write
		f.atomically = atomically
		require.NoError(f, f.Update(ctx, id, erasing))
		return atomically(ctx, work)
	}
	require.NoError(f, indexTasks(f.Context(), f.Store))
	require.True(f, must(f.Task(f.Context(), id)).Erased)
	assert.Empty(f, f.column("SELECT task FROM search_entries"))

	ids := make([]string, 20)
	for i := range ids {
		ids[i] = f.create(state.Task{User: "ada"}, nothing)
	}
	atOnce(len(ids), func(i int) {
		assert.NoError(f, indexTasks(f.Context(), f.Store))
		assert.NoError(f, f.Update(f.Context(), ids[i], erasing))
	})
	assert.Empty(f, f.column("SELECT task FROM search_entries"))
}

func whatCannotBeIndexedIsStillFound(f fixture) {
	var long strings.Builder
	for i := range rune(maxTerms) {
		long.WriteRune('一' + i)
	}
	large, broken := f.create(state.Task{Tenant: "acme"}, saying(&api.Message{Text: long.String()})), f.create(state.Task{}, saying(&api.Message{Text: "other"}))
	require.NoError(f, f.write(f.Context(), "UPDATE events SET doc = 'no JSON' WHERE task = $1 AND seq = 1", broken))
	f.indexAll()
	assert.Equal(f, slices.Repeat([]string{f.index.spell(terms{anySearch})}, 2), f.column("SELECT CAST(terms AS TEXT) FROM search_entries"))
	assert.Equal(f, []string{broken}, f.find(Search{Text: "other"}))
	found, _ := f.searchAll(tenancy.Only(f.Context(), "acme"), TaskFilter{}, Search{Text: "一丁"})
	assert.Equal(f, []string{large}, found)
}

func TestAnErasedEntryLeavesSQLitesFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record.db")
	f := fixture{t, must(Open(t.Context(), "sqlite:"+path)), ""}
	defer f.Close()
	id := f.create(state.Task{User: "Lovelace"}, nothing)
	for _, word := range []string{"private", "confidential"} {
		f.say(id, word)
		f.indexAll()
	}
	stored := func() string {
		return fmt.Sprint(f.column("SELECT CAST(block AS TEXT) FROM search_index_data"), string(must(os.ReadFile(path))), string(must(os.ReadFile(path+"-wal"))))
	}
	own := strings.Fields(f.index.spell(Search{Text: "private confidential", UserPart: "Lovelace"}.terms("")))
	require.Contains(t, stored(), own[0])

	require.NoError(t, f.Update(t.Context(), id, erasing))
	require.False(t, must(f.OverwriteErased(t.Context())))
	left := stored()
	assert.Empty(t, slices.DeleteFunc(own, func(term string) bool { return len(term) < 4 || !strings.Contains(left, term) }))
	f.checkIndex()
}

func TestTermsStayAsTheyAreStored(t *testing.T) {
	assert.Equal(t, "31vh 75nz ax2c c8pi cv9z ez9e ky6b f8yb", sqliteIndex.spell(Search{Text: "#w12 退款", UserPart: "ada", Tool: "refund"}.terms("acme")))
	assert.Equal(t, "{927384}", postgresIndex.spell(Search{Tool: "refund", Decision: "rejected"}.terms("")))
}
