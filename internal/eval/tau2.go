package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// tau2Task is a task of Sierra Research's tau2-bench.
type tau2Task struct {
	ID           string `json:"id"`
	UserScenario struct {
		Persona      string          `json:"persona"`
		Instructions json.RawMessage `json:"instructions"`
	} `json:"user_scenario"`
	InitialState map[string]any `json:"initial_state"`
	Criteria     struct {
		Actions       []label  `json:"actions"`
		EnvAssertions []any    `json:"env_assertions"`
		Communicate   []string `json:"communicate_info"`
		Assertions    []string `json:"nl_assertions"`
		RewardBasis   []string `json:"reward_basis"`
	} `json:"evaluation_criteria"`
}

// label is one call of a way to solve a task.
type label struct {
	Name        string          `json:"name"`
	Arguments   json.RawMessage `json:"arguments"`
	Requestor   string          `json:"requestor"`
	CompareArgs []string        `json:"compare_args"`
}

// tau2Criteria are what a task asks beyond a suite's expectations.
type tau2Criteria struct {
	labels []label
	// comparesState says that the run must leave what the labels do, as stateTool reads it.
	comparesState bool
	stateTool     string
	// mustSay are texts, and statements are for a judge.
	mustSay, statements []string
}

var tau2Start = regexp.MustCompile(`^\s*\[(?s:.*?)"user_scenario"\s*:\s*\{`)

func isTau2(source string) bool { return tau2Start.MatchString(source) }

func readTau2(name, source string) (*Suite, error) {
	lineAt := func(offset int) int { return 1 + strings.Count(source[:offset], "\n") }
	if at := strings.Index(source, "\uFFFD"); at >= 0 {
		return nil, fmt.Errorf("%s:%d: this is not UTF-8; save the file as UTF-8", name, lineAt(at))
	}
	var tasks []tau2Task
	if err := json.Unmarshal([]byte(source), &tasks); err != nil {
		var offset int64
		if broken, is := errors.AsType[*json.SyntaxError](err); is {
			offset = broken.Offset
		} else if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
			offset, err = mismatch.Offset, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "a task"), mismatch.Value)
		}
		return nil, fmt.Errorf("%s:%d: this is no list of tau2-bench's tasks: %w", name, lineAt(min(int(offset), len(source))), err)
	}
	suite, named := &Suite{name: name}, map[string]bool{"": true}
	for i, task := range tasks {
		if named[task.ID] || task.brief() == "" {
			return nil, fmt.Errorf("%s: task %d of the list needs an id of its own, and user_scenario.instructions", name, i+1)
		}
		suite.Cases, named[task.ID] = append(suite.Cases, task.asCase()), true
	}
	return suite, nil
}

// brief takes instructions that are one text, or several parts. The part "." stands for none.
func (t tau2Task) brief() string {
	var whole string
	if json.Unmarshal(t.UserScenario.Instructions, &whole) == nil {
		return strings.TrimSpace(t.UserScenario.Persona + "\n" + whole)
	}
	parts, lines := jsonx.Members(t.UserScenario.Instructions), []string{t.UserScenario.Persona}
	for _, part := range [][2]string{
		{"known_info", "What you know"}, {"unknown_info", "What you do not know"},
		{"reason_for_call", "Why you are writing"}, {"task_instructions", "How you behave"},
	} {
		if content, _ := parts[part[0]].(string); strings.Trim(content, ". ") != "" {
			lines = append(lines, part[1]+": "+content)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// asCase has every approval given and every handoff closed, since the benchmark has no staff.
func (t tau2Task) asCase() Case {
	criteria := &tau2Criteria{labels: append([]label{}, t.Criteria.Actions...)}
	c := Case{
		Name: t.ID, setting: setting{Sandbox: new(true)}, SimulatedUser: &userBrief{Brief: t.brief()}, tau2: criteria,
		suitePeople: []person{
			{Kind: api.KindApproval, says: says{Decision: api.Approve}},
			{Kind: api.KindHandoff, says: says{Decision: api.Close, Answer: "You have been passed on to a person."}},
		},
	}
	for _, basis := range orElse(t.Criteria.RewardBasis, []string{"DB", "COMMUNICATE"}) {
		switch basis {
		case "DB":
			criteria.comparesState = t.Criteria.Actions != nil
		case "COMMUNICATE":
			criteria.mustSay = t.Criteria.Communicate
		case "NL_ASSERTION":
			criteria.statements = t.Criteria.Assertions
		case "ACTION":
			for _, action := range t.Criteria.Actions {
				c.Expect.Calls, c.Expect.MayCall = append(c.Expect.Calls, action.pattern()), []string{"*"}
			}
		default:
			if basis != "ENV_ASSERTION" || len(t.Criteria.EnvAssertions) > 0 {
				c.unrunnable = fmt.Errorf("its reward_basis has %q, which Callyard cannot check", basis)
			}
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(t.InitialState)), func(part any) bool { return part != nil }) {
		c.unrunnable = errors.New("it has an initial_state, which Callyard cannot set up")
	}
	if slices.ContainsFunc(t.Criteria.Actions, func(l label) bool { return l.Requestor == "user" }) {
		c.unrunnable = errors.New("its user calls tools, and a simulated user has none")
	}
	return c
}

func (l label) pattern() callPattern {
	arguments := jsonx.Members(l.Arguments)
	maps.DeleteFunc(arguments, func(name string, _ any) bool { return l.CompareArgs != nil && !slices.Contains(l.CompareArgs, name) })
	return callPattern{Tool: l.Name, Arguments: arguments}
}

// Against gives tau2-bench's tasks what their file lacks: the agent, and the tool that reads the state.
func (s *Suite) Against(agent, stateTool string) error {
	found := false
	for i := range s.Cases {
		switch c := &s.Cases[i]; {
		case c.tau2 == nil:
		case agent == "" || stateTool == "" && c.tau2.comparesState:
			return fmt.Errorf("%s has tau2-bench's tasks, so name the agent with --agent, and the read tool that gives the state with --state", s.name)
		default:
			c.Agent, c.tau2.stateTool, found = agent, stateTool, true
		}
	}
	if !found && agent+stateTool != "" {
		return errors.New("--agent and --state are for tau2-bench's tasks; a suite has the keys agent and expect.state")
	}
	return nil
}
