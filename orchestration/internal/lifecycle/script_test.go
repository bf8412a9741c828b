package lifecycle_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/admission"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/round"
	"callyard.dev/callyard/orchestration/internal/state"
)

var update = flag.Bool("update", false, "write what the scripts' inputs lead to into their files")

// A script is comments, inputs after "> ", and under each input, indented, all that it must lead to.
// The inputs are the cases of [script.input].
func TestScripts(t *testing.T) {
	names, err := filepath.Glob("testdata/scripts/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			want := string(must(os.ReadFile(name)))
			s := &script{t: t, memory: &memory{}}
			for line := range strings.Lines(want) {
				if !strings.HasPrefix(line, "    ") {
					s.out.WriteString(line)
				}
				if command, isInput := strings.CutPrefix(line, "> "); isInput {
					s.run(strings.TrimSpace(command))
				}
			}
			if *update {
				require.NoError(t, os.WriteFile(name, []byte(s.out.String()), 0o600))
				return
			}
			assert.Equal(t, want, s.out.String())
		})
	}
}

type script struct {
	t *testing.T
	*memory
	// asked has each request to the model so far.
	asked []round.Exchange
	out   strings.Builder
	// keepRecord has each task join the earlier ones.
	keepRecord bool
}

func (s *script) run(command string) {
	verb, rest, _ := strings.Cut(command, " ")
	if s.changeWorld(verb, rest) || s.changeConnections(verb, rest) {
		return
	}
	input := s.input(verb, rest)
	before := string(jsonx.Must([]any{s.open(), s.runs}))
	outcome, err := s.decide(input)
	require.Equal(s.t, before, string(jsonx.Must([]any{s.open(), s.runs})), "%s has changed what it was given", command)
	if err != nil {
		s.print("refused: %v", err)
		return
	}
	status := s.task.Turn.Status
	s.write(&outcome.Changes)
	s.describe(outcome, status)
}

// changeWorld takes the commands that are no input to the task.
func (s *script) changeWorld(verb, rest string) (taken bool) {
	switch verb {
	case "wait":
		s.now = s.now.Add(must(time.ParseDuration(rest)))
	case "outage":
		s.healthySince = time.Time{}
	case "recovery":
		s.healthySince = s.now
	case "workers":
		s.workers = must(strconv.Atoi(rest))
	case "new-record": // the tasks that follow share one record, which begins empty
		s.memory, s.keepRecord = &memory{shared: newShared()}, true
	case "task": // NUMBER: the inputs that follow are for that task
		s.memory = s.tasks[must(strconv.Atoi(rest))-1]
	case "rule": // YAML: it goes before the others
		s.setRules(slices.Concat([]policy.Rule{decoded[policy.Rule](s.t, rest)}, s.rules))
	case "drop-rule": // the first
		s.setRules(s.rules[1:])
	case "total": // NAME YAML
		name, total, _ := strings.Cut(rest, " ")
		s.define(definition.KindTotal, name, decoded[policy.Total](s.t, total))
	case "agent": // NAME YAML
		name, agent, _ := strings.Cut(rest, " ")
		s.define(definition.KindAgent, name, decoded[definition.Agent](s.t, agent).WithDefaults())
	case "client-tool": // YAML: each request of the client has it from now on
		tool := decoded[contracts.Tool](s.t, rest)
		s.define(definition.KindClientTool, tool.Name, tool)
	case "early-webhook": // KEY OUTCOME VALUE
		key, report, _ := strings.Cut(rest, " ")
		s.early = map[string][]call.CalledBack{key: {calledBack("trigger:bank", report)}}
	case "pause": // YAML
		s.pause(decoded[api.NewPause](s.t, rest))
	case "resume":
		s.resume()
	default:
		return false
	}
	return true
}

func decoded[T any](t *testing.T, yaml string) (value T) {
	require.NoError(t, must(configfile.Decode("script", yaml, &value, configfile.From(os.LookupEnv))).Err())
	return value
}

func (s *script) beginTask(agent string) {
	if !s.keepRecord {
		s.shared = newShared()
	}
	s.memory = s.newTask(agent)
}

func (s *script) input(verb, rest string) lifecycle.Input {
	first, others, _ := strings.Cut(rest, " ")
	if input := questionInput(verb, first, others); input != nil {
		return input
	}
	switch verb {
	case "submit", "dry-run": // AGENT TEXT
		s.beginTask(first)
		s.task.DryRun = verb == "dry-run"
		return lifecycle.Submit{By: person("app"), NewMessage: api.NewMessage{Input: others}}
	case "evaluate": // AGENT EVALUATION
		var given api.Evaluation
		require.NoError(s.t, json.Unmarshal([]byte(others), &given))
		s.beginTask(first)
		s.task.Evaluation = &state.Evaluation{Run: given.Run, StopAtCalls: given.StopAtCalls}
		return lifecycle.Submit{By: person("app"), NewMessage: api.NewMessage{Input: "Go."}, Evaluation: &given}
	case "call": // TOOL ARGUMENTS
		s.beginTask("")
		return lifecycle.Call{Proposal: admission.Proposer{}.Propose(s.newID("call"), must(s.toolToCall(first)), []byte(others))}
	case "message": // TEXT
		return lifecycle.Message{By: person("app"), NewMessage: api.NewMessage{Input: rest}}
	case "chat": // SHOWN-REQUEST TEXT
		return lifecycle.ChatMessage{By: person("app"), NewMessage: api.NewMessage{Input: others}, Shown: first}
	case "client-begins": // AGENT TEXT
		return s.fromClient(s.input("submit", rest), "")
	case "client-says": // TEXT
		return s.fromClient(lifecycle.ChatMessage{By: person("app"), NewMessage: api.NewMessage{Input: rest}}, "")
	case "client-sends": // CALL=RESULT ...
		return s.fromClient(nil, rest)
	case "hand-out":
		return lifecycle.HandOut{}
	case "advance":
		return lifecycle.Advance{Until: s.now.Add(lifecycle.MaxAdvanceTime)}
	case "advance-while-asking": // the same run goes on, whose steps' requests are under way
		advance := lifecycle.Advance{Until: s.now.Add(lifecycle.MaxAdvanceTime), Asking: map[string]int64{}}
		for _, x := range s.asked {
			if s.task.OpenModelRequestUnder(x.Under) == x.Seq {
				advance.Asking[x.Under] = x.Seq
			}
		}
		return advance
	case "retire": // TOOL
		s.define(definition.KindTool, rest, nil)
		return lifecycle.ToolRetired{}
	case "reply": // CALLS or TEXT
		return s.replied(s.asked[len(s.asked)-1], rest)
	case "reply-to-earlier":
		return s.replied(s.asked[len(s.asked)-2], rest)
	case "no-reply": // CODE
		return lifecycle.NoReply{Exchange: s.asked[len(s.asked)-1], Failure: &model.Failure{Error: *contracts.Errorf(contracts.Code(rest), "It failed.")}}
	case "start": // CALL/ATTEMPT WORKER
		return lifecycle.Start{Claim: claimOf(first, others), Worker: others, Version: 1, Asks: true}
	case "finish": // CALL/ATTEMPT WORKER OUTCOME [RESULT]
		words := append(strings.SplitN(others, " ", 3), "null")
		return finishOf(claimOf(first, words[0]), contracts.Outcome(words[1]), api.Value(words[2]))
	case "call-back": // CALL[/RETRY] OUTCOME VALUE
		id, retry, _ := strings.Cut(first, "/")
		report := calledBack(call.ViaURL, others)
		report.Retry, _ = strconv.Atoi(retry)
		return lifecycle.Callback{Call: id, CalledBack: report}
	case "progress": // CALL TEXT
		return lifecycle.Progress{Call: first, Text: others}
	case "check-lease": // CALL
		return lifecycle.CheckLease{Call: rest}
	case "vote": // REQUEST PERSON DECISION [ARGUMENTS]
		words := strings.SplitN(others, " ", 3)
		vote := lifecycle.Vote{Request: first, By: person(words[0]), Decision: api.Decision{Decision: api.Choice(words[1])}}
		if len(words) == 3 {
			vote.Decision.Arguments = api.Value(words[2])
		}
		return vote
	case "refuse-token": // CALL/ATTEMPT WORKER
		return lifecycle.Finish{Claim: claimOf(first, others), Outcome: contracts.NoEffect, TokenRefused: true}
	case "no-token": // CALL WHY
		return lifecycle.NoToken{Call: first, Why: others}
	case "call-for-nobody": // TOOL ARGUMENTS
		input := s.input("call", rest)
		s.task.User = ""
		return input
	case "recheck":
		return lifecycle.Recheck{}
	case "wake-if-overdue":
		return lifecycle.WakeIfOverdue{}
	case "cancel":
		return lifecycle.Cancel{By: "app"}
	case "erase":
		return lifecycle.Erase{By: "admin"}
	}
	s.t.Fatalf("there is no input %q", verb)
	return nil
}

func (s *script) fromClient(message lifecycle.Input, results string) lifecycle.Input {
	in := lifecycle.FromClient{Message: message, Tools: map[string]int{}, Results: map[string]lifecycle.ClientResult{}}
	for tool := range s.inForce.All(definition.KindClientTool) {
		in.Tools[tool.Name] = tool.Version
	}
	for result := range strings.FieldsSeq(results) {
		id, output, _ := strings.Cut(result, "=")
		in.Results[id] = lifecycle.ClientResult{Output: output}
	}
	return in
}

// finishOf writes an acceptance and a question as a worker does.
func finishOf(claim contracts.Claim, outcome contracts.Outcome, result api.Value) lifecycle.Finish {
	if outcome == contracts.Asked {
		return finishAsking(claim, "note", "note")
	}
	if outcome == contracts.Accepted {
		return lifecycle.Finish{Claim: claim, Outcome: contracts.Succeeded, Accepted: true, Result: result}
	}
	return lifecycle.Finish{Claim: claim, Outcome: outcome, Result: result}
}

func calledBack(via, written string) call.CalledBack {
	outcome, value, _ := strings.Cut(written, " ")
	if outcome == "failed" {
		return call.CalledBack{Via: via, Error: contracts.Errorf(contracts.ToolError, "%s", value)}
	}
	return call.CalledBack{Via: via, Result: api.Value(value)}
}

func claimOf(attempt, worker string) contracts.Claim {
	id, number, _ := strings.Cut(attempt, "/")
	return contracts.Claim{Call: id, Attempt: must(strconv.Atoi(number)), Token: worker}
}

// print writes one indented line, with single spaces.
func (s *script) print(format string, args ...any) {
	fmt.Fprintln(&s.out, "   ", strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

func (s *script) describe(outcome lifecycle.Outcome, statusBefore api.Status) {
	for _, event := range outcome.Events {
		s.print("%s %s %s", event.Type, event.Call, essentials(event.Data))
	}
	for _, d := range outcome.Deliveries {
		switch {
		case d.Offer != nil:
			s.print("send: offer %s/%d", d.Offer.Call, d.Offer.Attempt)
		case d.Signal != nil:
			s.print("send: signal %s", d.Signal.Name)
		case d.Handover != "":
			s.print("send: handover to %s", d.Handover)
		default:
			s.print("send: webhook %s", d.Webhook.Type)
		}
	}
	for _, entry := range outcome.Entries {
		s.print("total: %s[%s] %s %s for %s", entry.Total.Name, entry.Key, map[bool]string{false: "takes", true: "gives back"}[entry.Removed], entry.Amount, entry.Call)
	}
	if status := outcome.Task.Turn.Status; status != statusBefore {
		s.print("status: %s", status)
	}
	for _, key := range outcome.CallbackKeys {
		s.print("webhook: %s %s is for %s", key.Tool, key.Key, key.Call)
	}
	if answer := outcome.Callback; answer != (lifecycle.CallbackAnswer{}) {
		s.print("sender: %+v", answer)
	}
	if started := outcome.Started; started.Action == contracts.Later {
		s.print("worker: later, in %s", started.Delay.Duration())
	} else if started.Action != "" {
		s.print("worker: %s %s %s", started.Action, started.Arguments, started.Callback)
	}
	if started := outcome.Started; len(started.Answers) > 0 {
		s.print("worker: goes on from %s with %s", started.State, jsonx.Must(started.Answers))
	}
	switch next := outcome.Next; {
	case len(next.Ask) > 0:
		for _, request := range next.Ask {
			s.asked = append(s.asked, exchangeFor(request, s.inForce))
		}
	case next.Park != nil && next.Park.Done:
		s.print("workflow: ends")
	case next.Park != nil && next.Park.Timer > 0:
		s.print("workflow: parks for %s; %s", next.Park.Timer, next.Park.Summary)
	case next.Park != nil:
		s.print("workflow: parks; %s", next.Park.Summary)
	case !next.WaitUntil.IsZero():
		s.print("workflow: stays for %s", next.WaitUntil.Sub(s.now))
	}
}

// essentials is an event's data, less what a script says elsewhere.
func essentials(data api.EventData) string {
	switch data := data.(type) {
	case *api.ModelRequest:
		return fmt.Sprintf("round=%d model=%s", data.Round, data.Model.Name)
	case *api.ModelReply:
		return fmt.Sprintf("round=%d", data.Round)
	case *api.CallProposed:
		if judged := data.Judgement; judged != nil && judged.Totals != nil {
			return fmt.Sprintf("%s %s totals=%s", data.Tool, data.Arguments, jsonx.Must(judged.Totals))
		}
		if data.Agent != "" {
			return fmt.Sprintf("%s %s agent=%s", data.Tool, data.Arguments, data.Agent)
		}
		return data.Tool + " " + string(data.Arguments)
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(jsonx.Must(data), &members)
	var shown []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		var cause contracts.Error
		switch {
		case key == "error" && json.Unmarshal(members[key], &cause) == nil:
			shown = append(shown, fmt.Sprintf("error=%s(%s)", cause.Code, cause.Message))
		case key != "tool" && key != "worker":
			shown = append(shown, key+"="+strings.Trim(string(members[key]), `"`))
		}
	}
	return strings.Join(shown, " ")
}
