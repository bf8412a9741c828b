package record

import (
	"slices"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/state"
)

func unfinishedTasksArePaged(f fixture) {
	create := func(user string, status api.Status, callState call.State) string {
		return f.create(state.Task{User: user, Turn: state.Turn{Status: status}}, func(d *draft) {
			d.changes.Calls = []state.ChangedCall{{New: true, Call: call.Call{ID: NewID("call"), Task: d.Task.ID, Tool: "refund", State: callState}}}
		})
	}
	withReminder, thinking := create("ann", api.Completed, call.Scheduled), create("ann", api.Running, call.Ended)
	create("ann", api.Completed, call.Ended)
	var waiting []string
	for range batch + 1 {
		waiting = append(waiting, create("bob", api.Waiting, call.Approval))
	}
	slices.Reverse(waiting)

	list := func(user, tool string) (ids []string) {
		for cursor, more := "", true; more; more = cursor != "" {
			page := must(f.Unfinished(f.Context(), TaskFilter{User: user}, tool, cursor))
			ids, cursor = append(ids, page.Items...), page.Next
		}
		return ids
	}
	assert.Equal(f, []string{thinking, withReminder}, list("ann", ""))
	assert.Equal(f, []string{withReminder}, list("ann", "refund"))
	assert.Equal(f, waiting, list("bob", ""))
	assert.Empty(f, list("", "send_mail"))
}
