package record

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/postgres"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/delivery"
	"callyard.dev/callyard/orchestration/internal/state"
)

// fixture is an empty record in one of the two databases.
type fixture struct {
	*testing.T
	*Store
	address string
}

func TestBothDatabases(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		suite(t, func(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "a b?.db") })
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		onPostgres(t, postgres.Start(t).Address)
	})
	t.Run("PostgreSQL through PgBouncer", func(t *testing.T) {
		onPostgres(t, postgres.Start(t).StartPgBouncer())
	})
}

func onPostgres(t *testing.T, listening string) {
	server := postgres.URL(listening)
	admin, err := sql.Open("pgx", server)
	require.NoError(t, err)
	defer admin.Close()
	empty := func(t *testing.T) string {
		name := NewID("db")
		_, err := admin.Exec("CREATE DATABASE " + name)
		require.NoError(t, err)
		return strings.Replace(server, "/postgres?", "/"+name+"?", 1)
	}
	suite(t, empty)
	t.Run("replicas that start together migrate once", func(t *testing.T) {
		address := empty(t)
		atOnce(4, func(int) {
			if store, err := Open(t.Context(), address); assert.NoError(t, err) {
				assert.NoError(t, store.Close())
			}
		})
	})
	t.Run("a migration that loses a deadlock is made again", func(t *testing.T) {
		migrationOutlastsADeadlock(t, empty(t))
	})
	t.Run("a frozen transaction frees its task", func(t *testing.T) {
		frozenTransactionFreesItsTask(t, empty(t))
	})
}

func suite(t *testing.T, empty func(*testing.T) string) {
	for name, test := range map[string]func(fixture){
		"the lock orders changes":        lockOrdersChanges,
		"names are linked":               namesAreLinked,
		"an ended token leaves a trace":  anEndedTokenLeavesOnlyItsTrace,
		"pauses change the generation":   pausesChangeTheGeneration,
		"unfinished tasks are paged":     unfinishedTasksArePaged,
		"every table is classed":         everyTableIsClassed,
		"a scope confines every query":   aScopeConfinesEveryQuery,
		"an honest trail verifies":       anHonestTrailVerifies,
		"signers miss no change":         signersMissNoChange,
		"tampering with tasks":           tamperingWithTasksIsNamed,
		"tampering with checkpoints":     tamperingWithCheckpointsIsNamed,
		"tampering with keys":            tamperingWithKeysIsNamed,
		"callback keys of tenants":       callbackKeysOfTenantsDoNotMeet,
		"sessions end":                   sessionsEnd,
		"newest attempts come first":     newestAttemptsComeFirst,
		"a failure changes nothing":      failureChangesNothing,
		"replies and results come once":  repliesAndResultsComeOnce,
		"content is kept exactly":        contentIsKeptExactly,
		"lists are filtered and paged":   listsArePaged,
		"search: words":                  wordsArePlainText,
		"search: pages":                  aSearchGoesOnWhereItStopped,
		"search: reach":                  aSearchStaysWithinReach,
		"index: as a scan":               theIndexFindsWhatAScanFinds,
		"index: later words":             theIndexFollowsATask,
		"index: erasure":                 nothingErasedStaysInTheIndex,
		"index: a race with erasure":     theIndexerBringsNothingBack,
		"index: odd tasks":               whatCannotBeIndexedIsStillFound,
		"a key joins one task":           keyJoinsOneTask,
		"a large backlog":                aLargeBacklogIsRequeuedInBatches,
		"calls are withheld":             callsAreWithheldInOrder,
		"a cap on running calls":         aCapOnRunningCallsHoldsInARace,
		"retention of long tasks":        retentionTakesLongTasksOneByOne,
		"signs of life":                  signsOfLifeAreStoredTogether,
		"a known state":                  aKnownStateIsWrittenOnlyIfItHolds,
		"unattended tasks":               unattendedTasksHaveNoLiveReplica,
		"requests are counted":           openRequestsAreCounted,
		"candidates":                     candidatesComeInOrder,
		"filters of earlier requests":    earlierRequestsGetTheirFilters,
		"OAuth clients":                  theFirstOAuthClientIsKept,
		"erasure of a long task":         aLongTaskIsErasedInBatches,
		"deletion of a long task":        aLongTaskIsDeletedInBatches,
		"a long run":                     aLongRunIsStoredInParts,
		"the outbox":                     outboxHandsOver,
		"queued calls are requeued":      queuedCallsAreRequeued,
		"a tool's lock orders starts":    toolLockOrdersStarts,
		"the registry does not flap":     registryDoesNotFlap,
		"definitions are versioned":      definitionsAreVersioned,
		"the generation follows changes": generationFollowsChanges,
		"definitions are audited":        changesOfDefinitionsAreAuditedAndChained,
		"the open state":                 openStateHasOnlyWhatIsUnderWay,
		"tools have a limit":             toolsHaveALimit,
		"retention":                      retentionSparesWhatIsOpen,
		"a newer database is refused":    newerDatabaseIsRefused,
		"totals are exact in a race":     totalsAreExactInARace,
		"entries leave their window":     entriesLeaveTheirWindow,
		"totals outlive their tasks":     totalsOutliveTheirTasks,
		"usage is exact in a race":       usageIsExactInARace,
		"usage is grouped":               usageIsGroupedAndOutlivesItsTasks,
		"activity is summed once":        activityIsSummedOnce,
		"a backlog of activity":          aBacklogOfActivityIsNamedAndSummed,
		"lines keep their order":         linesKeepTheirOrder,
		"a webhook meets its call":       aWebhookAndItsCallMeetInEitherOrder,
		"the history of a trigger":       aTriggersHistoryLosesNoChange,
		"embeddings":                     embeddingsAreKeptForEachModel,
	} {
		t.Run(name, func(t *testing.T) {
			address := empty(t)
			store, err := Open(t.Context(), address)
			require.NoError(t, err)
			defer store.Close()
			test(fixture{t, store, address})
		})
	}
}

func atOnce(n int, work func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { work(i) })
	}
	all.Wait()
}

// draft collects the changes of one transaction.
type draft struct {
	*Tx
	changes state.Changes
}

func writing(work func(*draft)) func(*Tx) error {
	return func(tx *Tx) error {
		d := &draft{tx, state.Changes{Task: tx.Task}}
		work(d)
		return tx.Write(d.changes)
	}
}

func (d *draft) Append(event api.Event) {
	task := &d.changes.Task
	task.LastEvent, task.UpdatedAt = task.LastEvent+1, d.Now
	event.Seq, event.Type, event.Time = task.LastEvent, event.Data.EventType(), d.Now
	d.changes.Events = append(d.changes.Events, event)
}

func (f fixture) create(task state.Task, work func(*draft)) string {
	task.ID = NewID("task")
	assert.NoError(f, f.Create(f.Context(), task, writing(func(tx *draft) {
		tx.Append(api.Event{Data: &api.Message{Text: "hello"}})
		work(tx)
	})))
	return task.ID
}

func nothing(*draft) {}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func addCall(tx *draft, c call.Call) call.Call {
	c.ID, c.Task, c.Tool, c.ChangedAt = NewID("call"), tx.Task.ID, "t", tx.changes.Task.LastEvent
	tx.changes.Calls = append(tx.changes.Calls, state.ChangedCall{Call: c, New: true})
	return c
}

func lockOrdersChanges(f fixture) {
	id := f.create(state.Task{}, nothing)
	atOnce(30, func(int) {
		assert.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) {
			tx.changes.Task.Round++
			tx.Append(api.Event{Data: &api.ModelReply{Round: tx.changes.Task.Round}})
		})))
	})
	assert.Equal(f, 30, must(f.Task(f.Context(), id)).Round)
	assert.Len(f, must(f.EventsOf(f.Context(), EventRange{Task: id, From: 3, Through: 100}, &api.ModelReply{})), 29)
	chain := must(f.Verify(f.Context(), id))
	assert.Equal(f, []int64{31, 0}, []int64{chain.Events, chain.AlteredAt})
}

func failureChangesNothing(f fixture) {
	id, refusal := f.create(state.Task{}, nothing), errors.New("no")
	err := f.Update(f.Context(), id, func(tx *Tx) error {
		assert.NoError(f, writing(func(tx *draft) { tx.Append(api.Event{Data: &api.TaskCancelled{}}) })(tx))
		return refusal
	})
	assert.ErrorIs(f, err, refusal)
	assert.Len(f, must(f.Events(f.Context(), id, 0, 10)), 1)
}

func repliesAndResultsComeOnce(f fixture) {
	for _, event := range []api.Event{{Data: &api.ModelReply{Round: 1}}, {Call: "c", Data: &api.CallResult{}}} {
		add := func(tx *draft) { tx.Append(event) }
		assert.Error(f, f.Update(f.Context(), f.create(state.Task{}, add), writing(add)))
	}
}

func contentIsKeptExactly(f fixture) {
	exact := json.RawMessage(`{"z":12345678901234567890123,"a":"\u0000 <靴> 👟"}`)
	large := append(append([]byte(`"`), bytes.Repeat([]byte("ü"), 1<<20)...), '"')
	var c call.Call
	id := f.create(state.Task{Context: exact}, func(tx *draft) { c = addCall(tx, call.Call{Arguments: exact, State: call.Running}) })
	require.NoError(f, f.Update(f.Context(), id, writing(func(tx *draft) {
		claim := contracts.Claim{Call: c.ID, Attempt: 1}
		for _, index := range []int{1, 0, 1} { // split inside a character, out of order, and repeated
			tx.SaveChunk(contracts.Chunk{Claim: claim, Index: index, Data: [][]byte{large[:2], large[2:]}[index]})
		}
		chunks := must(tx.TakeChunks(claim))
		assert.Len(f, chunks, 2)
		tx.changes.Results = map[string]api.Value{c.ID: bytes.Join(chunks, nil)}
	})))
	assert.Equal(f, exact, must(f.Task(f.Context(), id)).Context)
	assert.Equal(f, exact, must(f.Call(f.Context(), c.ID)).Arguments)
	assert.Len(f, must(f.IdenticalCalls(f.Context(), id, c.Identity(), 1)), 1)
	assert.True(f, bytes.Equal(large, must(f.Result(f.Context(), id, c.ID))))
	for _, other := range []string{"another", "nul\x00", "\xff"} {
		_, err := f.Result(f.Context(), other, c.ID)
		assert.ErrorIs(f, err, contracts.NotFound)
	}
}

func openStateHasOnlyWhatIsUnderWay(f fixture) {
	var waiting []call.Call
	var requests []api.Request
	id := f.create(state.Task{}, func(tx *draft) {
		addCall(tx, call.Call{State: call.Ended})
		for range 40 {
			request := api.Request{ID: NewID("req"), Task: tx.Task.ID, Status: api.Open, Arguments: []byte("{}")}
			waiting, requests = append(waiting, addCall(tx, call.Call{State: call.Approval, Request: request.ID})), append(requests, request)
		}
		tx.changes.Requests = append([]api.Request{{ID: NewID("req"), Task: tx.Task.ID, Status: api.Rejected}}, requests...)
	})
	open := must(f.OpenState(f.Context(), must(f.Task(f.Context(), id))))
	assert.Equal(f, waiting, open.Calls)
	assert.Equal(f, requests, open.Requests)
}

func listsArePaged(f fixture) {
	var ids []string
	for _, user := range []string{"a", "b' OR 1=1", "a", "a"} {
		ids = append(ids, f.create(state.Task{User: user, Submitter: user}, func(tx *draft) {
			tx.changes.Requests = []api.Request{{ID: NewID("req"), Task: tx.Task.ID, Status: api.Open}}
		}))
	}
	first := must(f.Tasks(f.Context(), TaskFilter{User: "a"}, Page{Limit: 2}))
	second := must(f.Tasks(f.Context(), TaskFilter{User: "a"}, Page{Limit: 2, Cursor: first.Next}))
	assert.Equal(f, []string{ids[3], ids[2], ids[0], ""}, []string{first.Items[0].ID, first.Items[1].ID, second.Items[0].ID, second.Next})
	open := RequestFilter{Status: "open"}
	assert.Len(f, must(f.Candidates(f.Context(), open, []string{"approval", "question", "outcome", ""}, []string{"finance"}, Page{Limit: 9})).Items, must(f.CountRequests(f.Context(), open, "", "", 100)))
	assert.Empty(f, must(f.Candidates(f.Context(), open, []string{"handoff"}, nil, Page{Limit: 9})).Items)
	requests := must(f.Requests(f.Context(), RequestFilter{Status: "open", Submitters: []string{"b' OR 1=1"}}, Page{Limit: 9}))
	require.Len(f, requests.Items, 1)
	assert.Equal(f, ids[1], requests.Items[0].Task)
}

func keyJoinsOneTask(f fixture) {
	earlier := make([]string, 8)
	atOnce(len(earlier), func(i int) {
		f.create(state.Task{}, func(tx *draft) { earlier[i] = must(tx.Claim(Idempotency{"key", "body"})) })
	})
	winners := 0
	for _, task := range earlier {
		if task == "" {
			winners++
		}
	}
	assert.Equal(f, 1, winners)
}

func outboxHandsOver(f fixture) {
	f.create(state.Task{}, func(tx *draft) {
		tx.insertDeliveries(delivery.Delivery{Signal: &delivery.Signal{Task: "fresh"}})
		tx.Now = tx.Now.Add(-delivery.RetryAfter)
		tx.insertDeliveries(delivery.Delivery{Signal: &delivery.Signal{Task: "overdue"}})
	})
	claimed := must(f.ClaimOverdue(f.Context()))
	require.Len(f, claimed, 1)
	assert.Equal(f, "overdue", claimed[0].Signal.Task)
	assert.Empty(f, must(f.ClaimOverdue(f.Context())))
	require.NoError(f, f.Delivered(f.Context(), []string{claimed[0].ID}))
	assert.Equal(f, 1, must(one(f.Context(), f.Reader, "count", column[int], "SELECT count(*) FROM outbox")))
}

func queuedCallsAreRequeued(f fixture) {
	hourAgo, minuteAgo := time.Now().Add(-time.Hour), time.Now().Add(-time.Minute)
	var old call.Call
	f.create(state.Task{}, func(tx *draft) {
		old = addCall(tx, call.Call{State: call.Queued, Since: hourAgo})
		addCall(tx, call.Call{State: call.Queued, Since: tx.Now})
		addCall(tx, call.Call{State: call.Running, Since: hourAgo, Lease: minuteAgo})
	})
	assert.Equal(f, Load{Queued: 2, Running: 1}, must(f.Load(f.Context(), "t")))
	assert.Len(f, must(f.Lapsed(f.Context())), 1)
	again := must(f.Requeue(f.Context(), "t", minuteAgo))
	require.Len(f, again, 1)
	assert.Equal(f, old.ID, again[0].Offer.Call)
	assert.Empty(f, must(f.Backlogged(f.Context(), minuteAgo)))
}

func aLargeBacklogIsRequeuedInBatches(f fixture) {
	hourAgo := time.Now().Add(-time.Hour)
	var ids []string
	f.create(state.Task{}, func(tx *draft) {
		for i := range deliveriesAtOnce + 1 {
			ids = append(ids, addCall(tx, call.Call{State: call.Queued, Since: hourAgo.Add(time.Duration(i) * time.Millisecond)}).ID)
		}
	})
	for batch := range slices.Chunk(ids, deliveriesAtOnce) {
		var again []string
		for _, d := range must(f.Requeue(f.Context(), "t", hourAgo.Add(time.Minute))) {
			again = append(again, d.Offer.Call)
		}
		assert.Equal(f, batch, again)
	}
}

func retentionTakesLongTasksOneByOne(f fixture) {
	for range 3 {
		f.create(state.Task{Turn: state.Turn{Status: api.Completed}, LastEvent: eventsAtOnce - 1}, nothing)
	}
	commits, atomically := 0, f.atomically
	f.atomically = func(ctx context.Context, work job) error {
		commits++
		return atomically(ctx, work)
	}
	require.NoError(f, f.DeleteIdle(f.Context(), time.Now().Add(time.Hour)))
	assert.Equal(f, 3, commits)
	assert.Empty(f, must(f.Tasks(f.Context(), TaskFilter{}, Page{Limit: 9})).Items)
}

func toolLockOrdersStarts(f fixture) {
	atOnce(12, func(int) {
		f.create(state.Task{}, func(tx *draft) {
			if must(tx.LockTool("t")).Running < 3 {
				addCall(tx, call.Call{State: call.Running, Lease: tx.Now})
			}
		})
	})
	assert.Equal(f, 3, must(f.Load(f.Context(), "t")).Running)
}

func registryDoesNotFlap(f fixture) {
	var inForce []int
	for _, step := range []string{"old", "new", "old", "new", "old", "new leaves", "old leaves"} {
		worker, leaves := strings.CutSuffix(step, " leaves")
		_, _, err := f.Register(f.Context(), contracts.Register{Worker: worker, Leaving: leaves, Tool: contracts.Tool{Name: "t", Description: worker}})
		require.NoError(f, err)
		inForce = append(inForce, must(f.Current(f.Context(), definition.KindTool, "t")).Version)
	}
	assert.Equal(f, []int{1, 2, 2, 2, 2, 1, 1}, inForce)
}

func definitionsAreVersioned(f fixture) {
	for _, agents := range [][]definition.Object{{{Kind: definition.KindAgent, Name: "a", Body: "one"}, {Kind: definition.KindAgent, Name: "b", Body: "one"}}, {{Kind: definition.KindAgent, Name: "a", Body: "two"}}, {{Kind: definition.KindAgent, Name: "a", Body: "two"}}} {
		atOnce(2, func(int) {
			_, err := f.Apply(f.Context(), definition.Application{Owner: definition.OwnerFile, Objects: agents})
			assert.NoError(f, err)
		})
	}
	assert.Equal(f, []definition.Ref{{Kind: definition.KindAgent, Name: "a", Version: 2}}, must(f.AllCurrent(f.Context(), definition.KindAgent)))
	assert.JSONEq(f, `"one"`, string(must(f.Definition(f.Context(), definition.Ref{Kind: definition.KindAgent, Name: "b", Version: 1}))))
}

func changesOfDefinitionsAreAuditedAndChained(f fixture) {
	apply := func(body string) {
		objects := []definition.Object{{Kind: definition.KindAgent, Name: "a", Body: body}}
		must(f.Apply(f.Context(), definition.Application{Owner: definition.OwnerApply, By: "ann", Objects: objects}))
	}
	apply("one")
	task := f.create(state.Task{}, func(tx *draft) { tx.Append(api.Event{Data: &api.Message{Text: "Hello", By: "ann"}}) })
	atOnce(2, func(int) { apply("two") })
	var owners []string
	for page := (Page{Limit: 1}); page.Cursor != "" || owners == nil; {
		list := must(f.Audit(f.Context(), AuditFilter{Person: "ann"}, page))
		owners, page.Cursor = append(owners, list.Items[0].Task), list.Next
	}
	assert.Equal(f, []string{api.DefinitionsChain, task, api.DefinitionsChain}, owners)

	assert.Zero(f, must(f.Verify(f.Context(), api.DefinitionsChain)).AlteredAt)
	require.NoError(f, f.write(f.Context(), "UPDATE definition_events SET doc = replace(doc, 'two', 'too')"))
	assert.EqualValues(f, 2, must(f.Verify(f.Context(), api.DefinitionsChain)).AlteredAt)

	assert.False(f, must(f.HasStartedOn(f.Context(), "file")))
	atOnce(2, func(int) { assert.NoError(f, f.StartedOn(f.Context(), "file")) })
	assert.True(f, must(f.HasStartedOn(f.Context(), "file")))
}

func generationFollowsChanges(f fixture) {
	last := must(f.Generation(f.Context()))
	changed := func() bool {
		before := last
		last = must(f.Generation(f.Context()))
		return last != before
	}
	for i, description := range []string{"first", "first", "second"} {
		_, _, err := f.Register(f.Context(), contracts.Register{Worker: "w", Tool: contracts.Tool{Name: "t", Description: description}})
		require.NoError(f, err)
		assert.Equal(f, i != 1, changed(), "registration %d", i)
	}
	agent := []definition.Object{{Kind: definition.KindAgent, Name: "a", Body: "one"}}
	must(f.Apply(f.Context(), definition.Application{Owner: definition.OwnerFile, Objects: agent, DryRun: true}))
	assert.False(f, changed(), "a dry run")
	must(f.Apply(f.Context(), definition.Application{Owner: definition.OwnerFile, Objects: agent}))
	assert.True(f, changed(), "an addition")
	must(f.Apply(f.Context(), definition.Application{Owner: definition.OwnerFile}))
	assert.True(f, changed(), "a removal")
}

func toolsHaveALimit(f fixture) {
	register := func(tool string) error {
		_, _, err := f.Register(f.Context(), contracts.Register{Worker: "w", Leaving: tool != "served", Tool: contracts.Tool{Name: tool}})
		return err
	}
	require.NoError(f, register("served"))
	require.NoError(f, f.write(f.Context(), `INSERT INTO current_definitions (kind, name, version)
		WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1) SELECT 'tool', 't' || n, 1 FROM numbers`, definition.MaxTools))
	assert.ErrorIs(f, register("another"), contracts.TooLarge)
	assert.NoError(f, register("served"))

	_, err := f.Retire(f.Context(), "served", "admin")
	assert.ErrorIs(f, err, contracts.Conflict)
	assert.True(f, must(f.Retire(f.Context(), "t2", "admin")))
	assert.NoError(f, register("another"))
	audited := must(f.Audit(f.Context(), AuditFilter{Person: "admin"}, Page{Limit: 9})).Items
	require.Len(f, audited, 1)
	assert.Equal(f, &api.DefinitionChanged{Kind: "tool", Name: "t2", Previous: 1, Owner: "apply", By: "admin"}, audited[0].Event.Data)
}

func retentionSparesWhatIsOpen(f fixture) {
	finished := f.create(state.Task{Turn: state.Turn{Status: api.Completed}}, func(tx *draft) {
		tx.changes.Results = map[string]api.Value{addCall(tx, call.Call{}).ID: api.Value("1")}
	})
	f.create(state.Task{Turn: state.Turn{Status: api.Cancelled}, Workflow: state.WorkflowState{Open: true}}, nothing)
	f.create(state.Task{Turn: state.Turn{Status: api.Waiting}}, nothing)
	require.NoError(f, f.DeleteIdle(f.Context(), time.Now().Add(-time.Hour)))
	assert.Len(f, must(f.Tasks(f.Context(), TaskFilter{}, Page{Limit: 9})).Items, 3)
	for range batch {
		f.create(state.Task{Turn: state.Turn{Status: api.Completed}}, nothing)
	}
	require.NoError(f, f.DeleteIdle(f.Context(), time.Now().Add(time.Hour)))
	assert.Len(f, must(f.Tasks(f.Context(), TaskFilter{}, Page{Limit: 9})).Items, 2, "one sweep takes more than a batch")
	assert.Empty(f, must(f.Events(f.Context(), finished, 0, 9)))
}

func newerDatabaseIsRefused(f fixture) {
	require.NoError(f, f.write(f.Context(), "INSERT INTO migrations (version_id, is_applied) VALUES (9999, TRUE)"))
	_, err := Open(f.Context(), f.address)
	assert.ErrorContains(f, err, "newer than this program")
}
