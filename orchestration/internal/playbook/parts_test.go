package playbook

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
)

// The run in parts is stored and loaded around every move, as the record does, and must do just what the whole one does.
func TestALongRunMovesAsAWholeOneAndWritesLittleOfItself(t *testing.T) {
	const items = 300
	var source Playbook
	require.NoError(t, json.Unmarshal([]byte(`{"name":"p","description":"d","input":{"type":"object","properties":{"ids":{"type":"array"},"to":{}}},"steps":[
		{"id":"first","call":"t","for_each":"input.ids","parallel":3,"args":{"id":"{{ item }}","to":"{{ input.to }}"},
			"on_error":{"retry":1,"then":"continue"},"undo":{"call":"u","args":{"id":"{{ result }}"}}},
		{"id":"none","call":"t","for_each":"[]"},
		{"id":"second","call":"t","for_each":"steps.first","args":{"id":"{{ item }}","failed":"{{ has(errors.first) }}"}}]}`), &source))
	program, err := Compile(source)
	require.NoError(t, err)
	whole := Runner{Run: new(Start(jsonx.Must(map[string]any{"ids": rand.New(rand.NewPCG(1, 1)).Perm(items), "to": "ann"}))), Program: program}
	split, parts, random := whole.Clone(), map[string]json.RawMessage{}, rand.New(rand.NewPCG(1, 2))

	var open []Action
	for move, large := 0, 0; ; move++ {
		moving := Runner{Run: new(split.Clone()), Program: program}
		if len(open) > 0 {
			at := random.IntN(len(open))
			ended := Ended{Slot: open[at].Slot, Result: jsonx.Must(move)}
			if whole.At == 0 && random.IntN(4) == 0 || open[at].Label == "second[200]" {
				ended.Result, ended.Error = nil, contracts.Errorf(contracts.ToolError, "no")
			}
			whole.Finish(ended)
			moving.Finish(ended)
			open = slices.Delete(open, at, at+1)
		}
		wantActions, wantEnd := whole.Next()
		actions, end := moving.Next()
		require.Equal(t, wantActions, actions)
		require.Equal(t, wantEnd, end)
		if open = append(open, actions...); end != nil {
			assert.Contains(t, end.Error.Message, "second[200] failed")
			assert.Equal(t, 2, large, "only the start of a step writes more than three pages")
			return
		}

		head, changed, stored := moving.Split()
		for name, part := range changed {
			parts[name] = jsonx.Must(part)
		}
		if len(changed) > 3 {
			large++
		}
		if split = stored; move%7 == 0 {
			split, err = head.Join(parts)
			require.NoError(t, err)
			require.Equal(t, string(jsonx.Must(whole.Run)), string(jsonx.Must(split)))
		}
	}
}
