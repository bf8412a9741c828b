package builtin

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

func TestTheCLIKnowsEveryBuiltInTool(t *testing.T) {
	assert.ElementsMatch(t, append(toolnames.BuiltIn(), toolnames.FindTools), slices.Collect(maps.Keys(all)))
}

// stoppedTask is a test double of a task that has nothing under way.
type stoppedTask struct {
	Task
	zone string
}

func (stoppedTask) Now() time.Time     { return time.Date(2030, 3, 30, 12, 0, 0, 0, time.UTC) }
func (s stoppedTask) Open() state.Open { return state.Open{Task: state.Task{TimeZone: s.zone}} }

func TestANewToolNeedsNothingButItsDefinition(t *testing.T) {
	register(tool{
		name: "days_ahead", description: "Give the date some days from now.", properties: `"days":{"type":"integer"}`, required: `"days"`,
		run: typed(func(task Task, _ call.Call, args struct{ Days int }) (call.Input, error) {
			return call.Conclude{Result: jsonx.Must(task.Now().AddDate(0, 0, args.Days).Format(time.DateOnly))}, nil
		}),
	})
	defer delete(all, "days_ahead")

	assert.Equal(t, []string{"days_ahead"}, Offered(definition.Agent{Tools: []string{"*", "days_ahead"}}, state.Task{}))
	found, _ := Find("days_ahead")
	_, err := found.Schema.Check([]byte(`{"days":"two"}`))
	assert.ErrorContains(t, err, "/days")
	next, err := Run(stoppedTask{}, call.Call{Tool: "days_ahead", Arguments: []byte(`{"days":2}`)})
	require.NoError(t, err)
	assert.Equal(t, call.Conclude{Result: []byte(`"2030-04-01"`)}, next)
}

func TestWhatIsOffered(t *testing.T) {
	offered := func(task state.Task, tools ...string) []string { return Offered(definition.Agent{Tools: tools}, task) }
	assert.Empty(t, offered(state.Task{}, "*", "ask_*", "ask_model"))
	assert.ElementsMatch(t, []string{"set_reminder", "list_reminders", "cancel_reminder"}, offered(state.Task{}, "set_reminder"))
	assert.ElementsMatch(t, []string{"handoff", "read_result"}, offered(state.Task{HasExcerpt: true}, "handoff"))
}

func TestARemindersTimeIsTheUsers(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"in":"90m"}`:                         "2030-03-30T13:30:00Z",
		`{"at":"2030-03-30 18:00"}`:            "2030-03-30T17:00:00Z",
		`{"at":"2030-03-31T18:00"}`:            "2030-03-31T16:00:00Z",
		`{"at":"2030-03-31T18:00-05:00"}`:      "2030-03-31T23:00:00Z",
		`{"at":"2030-03-30T12:30"}`:            "The time must be within the next ten years",
		`{"at":"tomorrow"}`:                    "Give either at",
		`{"at":"2030-03-31T18:00","in":"90m"}`: "Give either at",
	} {
		next, err := Run(stoppedTask{zone: "Europe/Berlin"}, call.Call{Tool: "set_reminder", Arguments: []byte(arguments)})
		if err != nil {
			assert.ErrorContains(t, err, want, arguments)
		} else {
			assert.Equal(t, want, next.(call.Schedule).At.Format(time.RFC3339), arguments)
		}
	}
}
