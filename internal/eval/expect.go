package eval

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/jsonx"
)

// expectation is what must hold of a case. What it leaves out is not checked, but for the status.
type expectation struct {
	Playbook string `json:"playbook"`
	// Calls, unless it is nil, has every call that the model makes, besides those of MayCall.
	Calls   []callPattern  `json:"calls"`
	InOrder bool           `json:"in_order"`
	MayCall []string       `json:"may_call"`
	Never   []callPattern  `json:"never"`
	Asks    *bool          `json:"asks"`
	Status  api.Status     `json:"status" enum:"completed,waiting,failed"`
	Answer  *answerPattern `json:"answer"`
	State   []statePattern `json:"state" doc:"What read tools give once the conversation is over."`
}

// callPattern describes a call. Arguments that it does not mention may have any value.
type callPattern struct {
	Tool      string           `json:"tool"`
	Arguments map[string]any   `json:"arguments,omitempty"`
	OneOf     map[string][]any `json:"one_of,omitempty"`
	When      string           `json:"when,omitempty"`
	Outcome   outcome          `json:"outcome,omitempty" enum:"succeeded,failed,denied,rejected,expired,cancelled,unknown,waiting" doc:"How the call has ended. Without it, any end will do."`

	when *expr.Expr
	// accepted is set for a case of the leaderboard.
	accepted map[string]any
}

type answerPattern struct {
	Equals   api.Value `json:"equals,omitempty"`
	Contains []string  `json:"contains,omitempty"`
	When     string    `json:"when,omitempty"`

	when *expr.Expr
}

var (
	callConditions   = expr.NewScope("args")
	answerConditions = expr.NewScope("answer")
	stateConditions  = expr.NewScope("result")
)

func (e *expectation) compile(file *configfile.File, at configfile.Path) {
	condition := func(scope expr.Scope, source string, at configfile.Path) *expr.Expr {
		if source == "" {
			return nil
		}
		compiled, err := scope.Within(file.Spend).Condition(source)
		if err != nil {
			file.Faultf(at.To("when"), "%v", err)
		}
		return compiled
	}
	compileCalls := func(key string, patterns []callPattern) {
		for i, pattern := range patterns {
			checkGlobs(file, at.To(key, i, "tool"), pattern.Tool)
			patterns[i].when = condition(callConditions, pattern.When, at.To(key, i))
			if pattern.Outcome != "" && !slices.Contains(outcomes, pattern.Outcome) {
				file.Faultf(at.To(key, i, "outcome"), "is one of %q, not %q", outcomes, pattern.Outcome)
			}
		}
	}
	compileCalls("calls", e.Calls)
	compileCalls("never", e.Never)
	for i, pattern := range e.State {
		pattern.check(file, at.To("state", i))
		e.State[i].when = condition(stateConditions, pattern.When, at.To("state", i))
	}
	checkGlobs(file, at.To("may_call"), e.MayCall...)
	if e.Answer != nil {
		e.Answer.when = condition(answerConditions, e.Answer.When, at.To("answer"))
	}
	if !slices.Contains([]api.Status{"", api.Completed, api.Waiting, api.Failed}, e.Status) {
		file.Faultf(at.To("status"), "is completed, waiting or failed, not %q", e.Status)
	}
	if e.Calls == nil && (e.InOrder || e.MayCall != nil) {
		file.Faultf(at, "in_order and may_call go with calls; write calls: [] if none is required")
	}
	if reflect.ValueOf(*e).IsZero() {
		file.Faultf(at, "the case expects nothing")
	}
}

// tools lists the names and globs that the expectation depends on.
func (e *expectation) tools() (names []string) {
	for _, pattern := range slices.Concat(e.Calls, e.Never) {
		names = append(names, pattern.Tool)
	}
	if e.Playbook != "" {
		names = append(names, e.Playbook)
	}
	return names
}

func (p callPattern) names(c *madeCall) bool { return glob.Match(p.Tool, c.tool) }

func (p callPattern) matches(c *madeCall) bool {
	holds, err := p.test(c)
	return holds && err == nil && !c.invalid
}

// test fails if the condition cannot be evaluated, as when it reads an argument that is absent.
func (p callPattern) test(c *madeCall) (bool, error) {
	if !p.names(c) || p.Outcome != "" && c.outcome != "" && p.Outcome != c.outcome {
		return false, nil
	}
	arguments := jsonx.Members(c.arguments)
	if p.accepted != nil {
		return accepts(p.accepted, arguments), nil
	}
	for name, choices := range p.OneOf {
		if !slices.ContainsFunc(choices, func(choice any) bool { return jsonx.Equal(choice, arguments[name]) }) {
			return false, nil
		}
	}
	if included := jsonx.Includes(arguments, p.Arguments); !included || p.when == nil {
		return included, nil
	}
	return p.when.Holds(expr.Variables{"args": c.arguments})
}

func (p callPattern) String() string {
	words := []string{p.Tool}
	if p.Arguments != nil {
		words = append(words, string(jsonx.Must(p.Arguments)))
	}
	if p.OneOf != nil {
		words = append(words, "one of", string(jsonx.Must(p.OneOf)))
	}
	if p.accepted != nil {
		words = append(words, "one of", string(jsonx.Must(p.accepted)))
	}
	if p.When != "" {
		words = append(words, "when", p.When)
	}
	if p.Outcome != "" {
		words = append(words, "with the outcome", string(p.Outcome))
	}
	return strings.Join(words, " ")
}

// lacks names the first thing that the answer falls short of, if there is one.
func (p answerPattern) lacks(answer api.Value) string {
	if p.Equals != nil && !jsonx.Equal(decoded(p.Equals), decoded(answer)) {
		return "the answer " + string(p.Equals)
	}
	for _, part := range p.Contains {
		if !strings.Contains(folded(api.Text(answer)), folded(part)) {
			return fmt.Sprintf("an answer that contains %q", part)
		}
	}
	if p.when == nil {
		return ""
	}
	if holds, err := p.when.Holds(expr.Variables{"answer": answer}); err != nil {
		return "an answer for which " + err.Error()
	} else if !holds {
		return "an answer for which " + p.When
	}
	return ""
}

// folded is equal for texts that differ only in case, or in how an accent is encoded.
func folded(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func decoded(text json.RawMessage) (value any) {
	_ = jsonx.Unmarshal(text, &value) // an absent value is null
	return value
}
