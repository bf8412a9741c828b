package lifecycle_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/builtin"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/playbook"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// memory is a test double for the record and the clock. It holds one task, and applies inputs as package commit does.
type memory struct {
	*shared

	task     state.Task
	events   []api.Event
	calls    []call.Call
	requests []api.Request
	runs     map[string]playbook.Run
	results  map[string]api.Value
	canned   []api.CannedResult
	versions []*definition.Version
	// applications counts how often the last input was applied until it needed nothing more.
	applications int
	// compared, if set, is given what an input and an Advance lead to as one change, and as two.
	compared   func(asOne, asTwo any)
	onlyTrying bool
}

var (
	start  = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	models = round.Models{
		"first":  {Settings: api.ModelSettings{Name: "first"}, Attempts: 2},
		"second": {Settings: api.ModelSettings{Name: "second"}, Attempts: 2},
	}
	inForce, firstRules = loadDefinitions("testdata/definitions.yaml")
)

func newMemory(agent string) *memory { return newShared().newTask(agent) }

func (s *shared) newTask(agent string) *memory {
	m := &memory{
		shared: s, task: state.Task{ID: s.newID("task"), Agent: agent, User: "ann", Submitter: "app"},
		runs: map[string]playbook.Run{}, results: map[string]api.Value{},
	}
	s.tasks = append(s.tasks, m)
	return m
}

func loadDefinitions(name string) (definition.Set, []policy.Rule) {
	var file struct {
		Tools     []contracts.Tool            `json:"tools"`
		Agents    map[string]definition.Agent `json:"agents"`
		Policies  []policy.Rule               `json:"policies"`
		Playbooks []playbook.Playbook         `json:"playbooks"`
	}
	if err := must(configfile.Load(name, &file)).Err(); err != nil {
		panic(err)
	}
	var versions []*definition.Version
	add := func(kind definition.Kind, name string, body any) {
		versions = append(versions, definition.NewVersion(definition.Ref{Kind: kind, Name: name, Version: 1}, jsonx.Must(body)))
	}
	for _, tool := range file.Tools {
		add(definition.KindTool, tool.Name, tool)
	}
	for name, agent := range file.Agents {
		add(definition.KindAgent, name, agent.WithDefaults())
	}
	for _, p := range file.Playbooks {
		add(definition.KindPlaybook, p.Name, p)
	}
	add(definition.KindPolicy, definition.PolicyName, file.Policies)
	return definition.NewSet(versions...), file.Policies
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// person has a role of their own name too.
func person(name string) access.Principal {
	return access.Principal{Name: name, Roles: []string{access.Submitter, access.Approver, access.Evaluator, name}}
}

func (m *memory) open() state.Open {
	open := state.Open{Task: m.task}
	for i := range m.calls {
		if m.calls[i].State != call.Ended {
			open.Calls = append(open.Calls, m.calls[i])
		}
	}
	for i := range m.requests {
		if m.requests[i].Status == api.Open {
			open.Requests = append(open.Requests, m.requests[i])
		}
	}
	return open
}

func (m *memory) apply(input lifecycle.Input) (lifecycle.Outcome, error) {
	check := m.expectTogether(input)
	outcome, err := m.decide(input)
	if err == nil {
		m.write(&outcome.Changes)
		check(outcome)
	}
	return outcome, err
}

func (m *memory) decide(input lifecycle.Input) (lifecycle.Outcome, error) {
	open, calls, requests := m.open(), m.minted["call"], m.minted["req"]
	env := lifecycle.Env{
		Now: m.now, HealthySince: m.healthySince, Definitions: m.inForce, Models: models, NewID: m.newID, PublicURL: "https://callyard.example",
		Connections:      connections,
		BeginSpan:        func(parent string, _ time.Time) (tracing.Long, string) { return tracing.Long{}, parent },
		WebhookEndpoints: func(_, _ string) []string { return []string{"endpoint"} },
	}
	for m.applications = 1; ; m.applications++ {
		outcome, err := lifecycle.Apply(open, input, env)
		if len(outcome.Needs) == 0 && err == nil {
			return outcome, nil
		}
		if m.minted["call"], m.minted["req"] = calls, requests; err != nil {
			return outcome, err
		}
		if env.Answers == nil {
			env.Answers = need.Answers{}
		}
		for _, missing := range outcome.Needs {
			if _, stores := missing.(need.NewVersion); stores && m.onlyTrying {
				return outcome, errNotFound
			}
			env.Answers[missing] = must(m.answer(missing))
		}
	}
}

var errNotFound = contracts.Errorf(contracts.NotFound, "the record has no such thing")

func (m *memory) answer(missing need.Need) (need.Answer, error) {
	switch n := missing.(type) {
	case need.Call:
		if found := m.call(n.ID); found != nil {
			return n.With(*found, nil)
		}
		return n.With(call.Call{}, errNotFound)
	case need.CallsSince:
		return n.With(m.callsThat(func(c *call.Call) bool { return c.ChangedAt >= n.Event }), nil)
	case need.IdenticalCalls:
		return n.With(m.callsThat(func(c *call.Call) bool {
			return c.ChangedAt >= n.Since && strings.Contains(n.Identity, c.Tool) && c.Identity() == n.Identity
		}), nil)
	case need.Request:
		if found := m.request(n.ID); found != nil {
			return n.With(*found, nil)
		}
		return n.With(api.Request{}, errNotFound)
	case need.Excerpt:
		if result, found := m.results[n.Call]; found {
			return n.With(transcript.ExcerptAt(n.Call, result, n.Offset), nil)
		}
		return n.With("", errNotFound)
	case need.Past:
		return n.With(state.Past{Events: m.events, Calls: m.calls, Results: m.results}, nil)
	case need.Run:
		return n.With(m.runs[n.Call], nil)
	case need.CannedResults:
		return n.With(m.canned, nil)
	case need.Workers:
		return n.With(m.workers, nil)
	case need.ToolUse:
		return n.With(need.Use{NextStart: m.nextStarts[n.Tool]}, nil)
	case need.Token:
		return n.With(slices.Contains(m.connected, n.Connection), nil)
	case need.Total:
		return n.With(m.sum(n), nil)
	case need.Line:
		return n.With(m.line(n.Value), nil)
	case need.CallbackKey:
		return n.With(need.KeyUse{Early: m.early[n.Key]}, nil)
	case need.NewVersion:
		ref := definition.Ref{Kind: n.Kind, Name: n.Name, Version: len(m.versions) + 1}
		m.versions = append(m.versions, definition.NewVersion(ref, []byte(n.Source)))
		return n.With(ref, nil)
	case need.Definition:
		if at := slices.IndexFunc(m.versions, func(v *definition.Version) bool { return v.Ref == n.Ref }); at >= 0 {
			return n.With(m.versions[at], nil)
		}
		if retired := inForce.Exactly(n.Ref); retired != nil {
			return n.With(retired, nil)
		}
		return n.With(nil, errNotFound)
	}
	return need.Answer{}, fmt.Errorf("nothing answers a %T", missing)
}

func (m *memory) write(changes *state.Changes) {
	m.task, m.events = changes.Task, append(m.events, changes.Events...)
	for _, changed := range changes.Calls {
		if changed.New {
			m.calls = append(m.calls, changed.Call)
			continue
		}
		stored := m.call(changed.ID)
		if !changed.Edited {
			changed.Arguments = stored.Arguments
		}
		*stored = changed.Call
	}
	for _, request := range changes.Requests {
		if stored := m.request(request.ID); stored != nil {
			*stored = request
		} else {
			m.requests = append(m.requests, request)
		}
	}
	m.writeShared(changes)
	maps.Copy(m.runs, changes.Runs)
	maps.Copy(m.results, changes.Results)
	maps.Copy(m.nextStarts, changes.NextStarts)
	if changes.Canned != nil {
		m.canned = *changes.Canned
	}
	if changes.Erase {
		m.calls = nil
	}
}

func (m *memory) call(id string) *call.Call {
	for i := range m.calls {
		if m.calls[i].ID == id {
			return &m.calls[i]
		}
	}
	return nil
}

func (m *memory) request(id string) *api.Request {
	for i := range m.requests {
		if m.requests[i].ID == id {
			return &m.requests[i]
		}
	}
	return nil
}

func (m *memory) callsThat(match func(*call.Call) bool) (calls []call.Call) {
	for i := range m.calls {
		if match(&m.calls[i]) {
			calls = append(calls, m.calls[i])
		}
	}
	return calls
}

// exchangeFor makes the prompt of a request. No test here reads its transcript.
func exchangeFor(request round.Request, inForce definition.Set) round.Exchange {
	var tools []definition.Tool
	for _, ref := range round.Offered(request.Event) {
		tool, builtIn := builtin.Version(ref)
		if !builtIn {
			tool = must(inForce.Exactly(ref).Tool())
		}
		tools = append(tools, tool)
	}
	return round.Exchange{Request: request, Prompt: round.NewPrompt(request.Event, request.Agent, tools, "")}
}

// replied reads "tool {arguments} & tool {arguments}" as calls, and anything else as an answer.
func (m *memory) replied(x round.Exchange, written string) lifecycle.Replied {
	reply := &api.ModelReply{Text: written}
	if strings.Contains(written, " {") {
		reply.Text = ""
		for one := range strings.SplitSeq(written, " & ") {
			tool, arguments, _ := strings.Cut(one, " ")
			reply.Calls = append(reply.Calls, api.ModelCall{Tool: tool, Arguments: arguments})
		}
	}
	return lifecycle.Replied{Exchange: x, Reply: x.Read(reply, m.newID)}
}
