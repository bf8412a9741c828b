package evalruns_test

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/eval"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const shopFile = `
models:
  default: {base_url: SCRIPTED, model: agent, attempts: 1}
  customer: {base_url: SCRIPTED, model: customer, attempts: 1}
  judge: {base_url: SCRIPTED, model: judge}
agents: {a: {tools: [get_order, cancel, mail, ask_user, handoff]}}
policies:
  - tools: [cancel]
    lock: args.order
    summary: Cancel order {order}
    facts: {order: {call: get_order, args: {order: "{{ args.order }}"}}}
  - {tools: [cancel], when: facts.order.status != "pending", action: deny, reason: It is not pending.}
  - {tools: [mail], grounded: [to]}
  - {tools: [cancel, mail], action: allow, confirm: true}
auth:
  keys:
    - {name: root, key: root, roles: [admin]}
    - {name: ci, key: ci, roles: [evaluator]}
    - {name: dev, key: dev, roles: [evaluator, submitter]}
    - {name: app, key: app, roles: [submitter]}
`

const withSandbox = "sandbox: [get_*, cancel]\n"

// shop is a test double for tools that check nothing. The orders A and B are pending, and S is shipped.
type shop struct {
	*testreplica.Replica
	mu sync.Mutex
	// cancelled has, for each sandbox, the reason by the order. The real data is under "".
	cancelled map[string]map[string]any
	mails     int
	// shares makes the tools ignore sandboxes.
	shares bool
	// heard is all that the customer's model has been shown.
	heard []string
}

func openShop(t *testing.T, more string) *shop {
	s := &shop{cancelled: map[string]map[string]any{}}
	s.Replica = testreplica.StartWithModels(t, shopFile+more, s.model)
	for name, effect := range map[string]contracts.Effect{"get_order": contracts.Read, "get_changes": contracts.Read, "cancel": contracts.Write, "mail": contracts.Write} {
		s.Serve(contracts.Tool{Name: name, Effect: effect}, func(started contracts.Started) contracts.Finish { return s.work(name, started) })
	}
	return s
}

func (s *shop) work(tool string, started contracts.Started) contracts.Finish {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shares {
		started.Sandbox = ""
	}
	if s.cancelled[started.Sandbox] == nil {
		s.cancelled[started.Sandbox] = map[string]any{}
	}
	cancelled, arguments := s.cancelled[started.Sandbox], jsonx.Members(started.Arguments)
	order, _ := arguments["order"].(string)
	var result any = "done"
	switch status := map[string]string{"A": "pending", "B": "pending", "S": "shipped"}[order]; {
	case tool == "mail":
		s.mails++
	case tool == "get_changes":
		result = map[string]any{"cancelled": cancelled}
	case status == "":
		return contracts.Finish{Outcome: contracts.Failed, Error: contracts.Errorf(contracts.ToolError, "No such order.")}
	case tool == "cancel":
		cancelled[order] = cmp.Or(arguments["why"], "none")
	case cancelled[order] != nil:
		result = map[string]string{"status": "cancelled"}
	default:
		result = map[string]string{"status": status}
	}
	return contracts.Finish{Outcome: contracts.Succeeded, Result: jsonx.Must(result)}
}

var briefOf = regexp.MustCompile(`(?s)<brief>\n(?:Why you are writing: )?(.*)\n</brief>`)

// model is scripted. The agent does as it is told. The customer says the parts of the brief one by one, and repeats the last.
func (s *shop) model(request scripted.Request) scripted.Reply {
	switch request.Model {
	case "judge":
		if strings.Contains(request.Said("user")[0], "Assistant: results: done") {
			return scripted.Reply{Text: "**Yes**, it did."}
		}
		return scripted.Reply{Text: "No, it did not."}
	case "agent":
		if request.Said("user")[0] == "(be silent)" {
			return scripted.Reply{}
		}
		return scripted.AsTold(request)
	}
	s.mu.Lock()
	s.heard = append(s.heard, request.Last().Content)
	s.mu.Unlock()
	parts := strings.Split(briefOf.FindStringSubmatch(request.Said("system")[0])[1], " | ")
	turn := 0
	for _, message := range request.Said("user")[1:] {
		if !strings.Contains(message, "cut your reply off") {
			turn++
		}
	}
	switch part := parts[min(turn, len(parts)-1)]; part {
	case "(nothing)":
		return scripted.Reply{}
	case "(down)":
		return scripted.Reply{Raw: func(w http.ResponseWriter) { w.WriteHeader(http.StatusUnauthorized) }}
	case "(rambles)":
		return scripted.Reply{Raw: func(w http.ResponseWriter) {
			_, _ = w.Write([]byte(`{"choices":[{"finish_reason":"length","message":{"role":"assistant","content":"` + strings.Repeat("and so on ", 900) + `"}}]}`))
		}}
	default:
		return scripted.Reply{Text: part}
	}
}

func (s *shop) tryRun(content string, runner eval.Runner) (*eval.Report, error) {
	suite, err := eval.Load(programs.WriteFile(s.T, "suite", content))
	require.NoError(s.T, err)
	if strings.HasPrefix(content, "[") {
		require.NoError(s.T, suite.Against("a", "get_changes"))
	}
	runner.Server, runner.UserModel = cmp.Or(runner.Server, s.Client), cmp.Or(runner.UserModel, "customer")
	runner.Repeat, runner.Concurrency, runner.Timeout, runner.Progress = max(runner.Repeat, 1), 4, time.Minute, func(int, int, eval.Verdict) {}
	return runner.Run(s.Ctx, suite)
}

// run also returns the first trial of each case, by its name.
func (s *shop) run(content string, runner eval.Runner) (*eval.Report, map[string]eval.Trial) {
	s.T.Helper()
	report, err := s.tryRun(content, runner)
	require.NoError(s.T, err)
	byName := map[string]eval.Trial{}
	for _, c := range report.Models[0].Cases {
		byName[c.Name] = c.Trials[0]
	}
	return report, byName
}

// asNamed requires that each case passes, unless its name is "fails: " or "error: " and a pattern of what the report says.
func asNamed(t *testing.T, trials map[string]eval.Trial) {
	t.Helper()
	for name, trial := range trials {
		start, pattern, _ := strings.Cut(name, ": ")
		verdict, said := cmp.Or(map[string]eval.Verdict{"fails": eval.Failed, "error": eval.Errored}[start], eval.Passed), trial.Error
		for _, miss := range trial.Misses {
			said += miss.Expected + " / " + miss.Actual + "\n"
		}
		if trial.Verdict != verdict || !regexp.MustCompile(pattern).MatchString(said) {
			t.Errorf("%s\n\thas the verdict %s: %s", name, trial.Verdict, said)
		}
	}
}
