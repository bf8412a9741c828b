package e2e

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

// retailShop is examples/retail, on the data of a folder.
type retailShop struct {
	*world
	retailData
	tasks []retailTask
	// turns has what the scripted model is to do, by the customer's message.
	turns sync.Map
}

// retailTurn is the calls of one reply, and then what the model has read of each.
type retailTurn struct {
	calls   []scripted.Call
	results chan []string
}

func startRetail(t *testing.T, folder string) *retailShop {
	t.Parallel()
	s := &retailShop{}
	s.world = newSerialWorld(t, 2*testTimeout, "", s.reply) // a replay makes thousands of calls
	folder, _ = filepath.Abs(folder)
	for name, into := range map[string]any{"db.json": &s.retailData, "tasks.json": &s.tasks} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(content, into))
	}
	s.file, _ = filepath.Abs("../examples/retail/callyard.yaml")
	s.env = []string{"OPENAI_BASE_URL=" + s.modelURL, "OPENAI_MODEL=scripted"}
	s.boot()
	s.logged(s.spawn("retail", "--data", filepath.Join(folder, "db.json"), "--nats", s.NATS), "(?s)(INFO serving.*?){17}")
	return s
}

func (s *retailShop) reply(request scripted.Request) scripted.Reply {
	said := request.Said("user")
	stored, _ := s.turns.Load(said[len(said)-1])
	turn := stored.(retailTurn)
	if request.Last().Role == "user" {
		return scripted.Reply{Calls: turn.calls}
	}
	results := request.Said("tool")
	turn.results <- results[len(results)-len(turn.calls):]
	return scripted.Reply{Text: "Is there anything else?"}
}

// retailChat is one conversation. Without a sandbox, it works on the real data.
type retailChat struct {
	*retailShop
	t                   *testing.T
	user, sandbox, task string
}

// begin has the customer say something, to which the model replies with the given calls.
func (c *retailChat) begin(words string, actions ...retailAction) (results <-chan []string) {
	turn := retailTurn{results: make(chan []string, 1)}
	for _, action := range actions {
		turn.calls = append(turn.calls, action.call())
	}
	message := api.NewMessage{Input: words + " " + rand.Text()}
	c.turns.Store(message.Input, turn)
	if c.task != "" {
		_, err := c.Send(c.ctx, c.task, message)
		require.NoError(c.t, err)
		return turn.results
	}
	in := api.NewTask{Agent: "retail", NewMessage: message, Origin: api.Origin{User: c.user}}
	if c.sandbox != "" {
		in.Evaluation = &api.Evaluation{Sandbox: c.sandbox}
	}
	task, err := c.Submit(c.ctx, in)
	require.NoError(c.t, err)
	c.task = task.ID
	return turn.results
}

// confirmation waits until the customer is asked, and returns nil if the turn ends without that.
func (c *retailChat) confirmation() *api.Request {
	task, err := c.Task(c.ctx, c.task, client.Wait(testTimeout))
	require.NoError(c.t, err)
	if task.Status == api.Completed {
		return nil
	}
	require.Equal(c.t, api.Waiting, task.Status, task.Error)
	request, err := c.Request(c.ctx, task.WaitingFor[0].Request)
	require.NoError(c.t, err)
	require.Equal(c.t, api.KindConfirmation, request.Kind, request.Reason)
	require.NotContains(c.t, request.Summary, "(none)")
	return &request
}

// say plays a whole turn, in which the customer gives the same answer whenever they are asked.
func (c *retailChat) say(words string, answer api.Choice, actions ...retailAction) (results []string, asked int) {
	turn := c.begin(words, actions...)
	for request := c.confirmation(); request != nil; request = c.confirmation() {
		_, err := c.Decide(c.ctx, request.ID, api.Decision{Decision: answer})
		require.NoError(c.t, err)
		asked++
	}
	return <-turn, asked
}

func (c *retailChat) changes() string {
	task, err := c.Call(c.ctx, api.NewCall{Tool: "get_changes", Arguments: []byte("{}"), Sandbox: c.sandbox})
	require.NoError(c.t, err)
	task, err = c.Task(c.ctx, task.ID, client.Wait(testTimeout))
	require.NoError(c.t, err)
	return string(task.Output)
}
