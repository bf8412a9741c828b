package task_test

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// The test double's result is its arguments.
const undoable = `
agents: {a: {tools: ["*", trip]}}
policies:
  - {tools: [book], undo: {call: unbook, args: {id: "{{ result.id }}"}}}
  - {tools: [unbook], when: args.id == 'guarded', action: require_approval}
  - {tools: [unbook], when: args.id == 'final', action: deny, reason: That booking is final.}
  - {action: allow}
`

func startUndoable(t *testing.T) *testreplica.Replica {
	r := testreplica.Start(t, undoable, scripted.AsTold)
	for _, tool := range []string{"book", "unbook", "mail", "release"} {
		r.AddTool(tool, contracts.Write)
	}
	r.AddTool("look", contracts.Read)
	return r
}

func finished(r *testreplica.Replica, input string) string {
	r.T.Helper()
	task := r.Ask(input)
	r.Output(task)
	return task
}

// undoReport has a line for each call of the report.
func undoReport(r *testreplica.Replica, undo string) (lines []string, report api.UndoReport) {
	r.T.Helper()
	require.NoError(r.T, json.Unmarshal([]byte(r.Output(undo)), &report))
	for _, entry := range report.Calls {
		lines = append(lines, entry.Tool+" "+string(entry.Status))
	}
	return lines, report
}

func startUndo(r *testreplica.Replica, task string) string {
	r.T.Helper()
	return r.Must(r.Undo(r.Ctx, task, api.NewUndo{})).ID
}

// started lists the attempts of some tasks, each with its arguments.
func started(r *testreplica.Replica, tasks ...string) (attempts []string) {
	arguments := map[string]string{}
	for _, task := range tasks {
		for _, event := range testreplica.All(r, r.Events(r.Ctx, task)) {
			switch data := event.Data.(type) {
			case *api.CallProposed:
				arguments[event.Call] = string(data.Arguments)
			case *api.AttemptStarted:
				attempts = append(attempts, data.Tool+" "+arguments[event.Call])
			}
		}
	}
	return attempts
}

func TestUndoGoesBackwardsAndSaysWhatRemains(t *testing.T) {
	r := startUndoable(t)
	task := finished(r, `book {"id":"one"}`+"\nlook {}\nmail {}\n"+`book {"id":"final"}`+"\n"+`book {"no":"id"}`+"\n"+`book {"id":"two"}`)

	preview := r.Must(r.Undo(r.Ctx, task, api.NewUndo{DryRun: true})).ID
	lines, _ := undoReport(r, preview)
	assert.Equal(t, []string{"book planned", "book bad_arguments", "book failed", "mail no_undo", "book planned"}, lines)
	assert.Empty(t, started(r, preview))

	undo := startUndo(r, task)
	lines, report := undoReport(r, undo)
	assert.Equal(t, []string{"book undone", "book bad_arguments", "book failed", "mail no_undo", "book undone"}, lines)
	assert.Equal(t, 3, report.Remaining)
	assert.Contains(t, report.Calls[2].Reason, "That booking is final.")
	assert.Equal(t, []string{`unbook {"id":"two"}`, `unbook {"id":"one"}`}, started(r, undo))

	again := startUndo(r, task)
	lines, _ = undoReport(r, again)
	assert.Equal(t, []string{"book already_undone", "book bad_arguments", "book failed", "mail no_undo", "book already_undone"}, lines)
	assert.Empty(t, started(r, again))
}

func TestUndosThatRaceMakeEachCallOnce(t *testing.T) {
	r := startUndoable(t)
	task := finished(r, `book {"id":"one"}`+"\n"+`book {"id":"two"}`)
	var undos sync.Map
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() { undos.Store(startUndo(r, task), nil) })
	}
	all.Wait()
	var attempts []string
	for undo := range undos.Range {
		r.Output(undo.(string))
		attempts = append(attempts, started(r, undo.(string))...)
	}
	assert.Equal(t, []string{`unbook {"id":"two"}`, `unbook {"id":"one"}`}, attempts)
}

func TestAnUndoThatWasRejectedCanBeTriedAgain(t *testing.T) {
	r := startUndoable(t)
	task := finished(r, `book {"id":"guarded"}`)
	for _, try := range []struct {
		decision api.Choice
		want     string
	}{{api.Reject, "book failed"}, {api.Approve, "book undone"}} {
		undo := startUndo(r, task)
		request := r.OpenRequest(undo)
		assert.Equal(t, undo, startUndo(r, task), "the one under way")
		_, err := r.Decide(r.Ctx, request.ID, api.Decision{Decision: try.decision})
		require.NoError(t, err)
		lines, _ := undoReport(r, undo)
		assert.Equal(t, []string{try.want}, lines)
	}
}

func TestAnUndoWhoseOutcomeIsUnknownIsNotMadeAgain(t *testing.T) {
	r := startUndoable(t)
	task := finished(r, `book {"id":"one"}`)
	r.AnswerWith("unbook", func(int) contracts.Outcome { return contracts.Unknown })
	first := startUndo(r, task)
	request := r.OpenRequest(first)
	r.Must(r.Cancel(r.Ctx, first))

	r.AnswerWith("unbook", func(int) contracts.Outcome { return contracts.Succeeded })
	lines, _ := undoReport(r, startUndo(r, task))
	assert.Equal(t, []string{"book unknown_outcome"}, lines)

	_, err := r.Decide(r.Ctx, request.ID, api.Decision{Decision: api.SettleFailed})
	require.NoError(t, err)
	lines, _ = undoReport(r, startUndo(r, task))
	assert.Equal(t, []string{"book undone"}, lines)
}

func TestUndoLeavesAloneWhatHasFailedOrIsUnknown(t *testing.T) {
	r := startUndoable(t)
	r.AnswerWith("book", func(int) contracts.Outcome { return contracts.Failed })
	lines, _ := undoReport(r, startUndo(r, finished(r, `book {"id":"one"}`)))
	assert.Empty(t, lines)

	r.AnswerWith("book", func(int) contracts.Outcome { return contracts.Unknown })
	task := r.Ask(`book {"id":"two"}`)
	r.OpenRequest(task)
	_, err := r.Undo(r.Ctx, task, api.NewUndo{})
	require.ErrorContains(t, err, "cancel it first")
	r.Must(r.Cancel(r.Ctx, task))
	undo := startUndo(r, task)
	lines, _ = undoReport(r, undo)
	assert.Equal(t, []string{"book unknown_outcome"}, lines)

	_, err = r.Undo(r.Ctx, undo, api.NewUndo{})
	require.ErrorContains(t, err, "is itself an undo")
}

func TestPlaybooksAndUndoShareWhatHasBeenUndone(t *testing.T) {
	r := startUndoable(t)
	applyText(r, `
name: trip
steps:
  - {id: hotel, call: book, args: {id: hotel}}
  - {id: car, call: book, args: {id: car}, undo: {call: release, args: {car: "{{ steps.car.id }}"}}}
  - {id: tell, call: mail}
`)
	want := []string{`release {"car":"car"}`, `unbook {"id":"hotel"}`}
	undo := startUndo(r, finished(r, "trip {}"))
	lines, _ := undoReport(r, undo)
	assert.Equal(t, []string{"mail no_undo", "book undone", "book undone"}, lines)
	assert.Equal(t, want, started(r, undo))

	r.AnswerWith("mail", func(int) contracts.Outcome { return contracts.Failed })
	failed := finished(r, "trip {}")
	assert.Equal(t, want, started(r, failed)[3:], "a playbook that fails takes a step with no undo of its own back by the rule's")
	lines, _ = undoReport(r, startUndo(r, failed))
	assert.Equal(t, []string{"book already_undone", "book already_undone"}, lines)
}

func TestErasingATaskErasesItsUndo(t *testing.T) {
	r := startUndoable(t)
	task := finished(r, `book {"id":"private"}`+"\nmail {}")
	undo := startUndo(r, task)
	r.Output(undo)
	r.Must(r.Erase(r.Ctx, task))
	for _, entry := range testreplica.All(r, r.Audit(r.Ctx, client.AuditFilter{})) {
		written, _ := json.Marshal(entry)
		assert.NotContains(t, string(written), "private")
	}
	assert.True(t, r.Must(r.Task(r.Ctx, undo)).Erased)

	lines, _ := undoReport(r, startUndo(r, task))
	assert.Equal(t, []string{"mail erased", "book already_undone"}, lines)
}
