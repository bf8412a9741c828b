package policy

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/internal/expr"
)

var origin = []string{"args", "context", "user", "tenant", "submitter", "tool", "agent"}

// What each kind of expression may use.
var (
	// Conditions is for a rule's when.
	Conditions = expr.NewScope(append(slices.Clone(origin), "untrusted", "facts", "totals")...)
	// BeforeCall is for a fact's args, a lock, and a total's sum and per.
	BeforeCall = expr.NewScope(append(slices.Clone(origin), "call")...)
	// DuringCall is for the args of verify.
	DuringCall = expr.NewScope(append(slices.Clone(origin), "call", "facts")...)
	// AfterCall is for the conditions of verify, and the args of undo.
	AfterCall = expr.NewScope(append(slices.Clone(origin), "call", "facts", "result")...)
)

// Policy is a list of rules, ready to judge.
type Policy struct {
	// Version is that of the stored list, if it is one.
	Version int
	rules   []compiledRule
}

type compiledRule struct {
	Rule
	when, lock *expr.Expr
	// readsFacts and readsTotals are about when. The latter has their names, or anyTotal.
	readsFacts  bool
	readsTotals []string
	facts       map[string]compiledFact
	verifier    *Verifier
	undoArgs    expr.Template
}

// anyTotal stands for a name that is computed.
const anyTotal = "[]"

// Compile prepares the rules' expressions.
func Compile(rules []Rule) (Policy, error) {
	var c compiler
	p := Policy{rules: make([]compiledRule, len(rules))}
	for i, rule := range rules {
		p.rules[i] = c.rule(rule)
	}
	return p, c.err
}

// compiler keeps the first error.
type compiler struct{ err error }

func (c *compiler) rule(rule Rule) compiledRule {
	compiled := compiledRule{Rule: rule, when: c.expression(Conditions.Condition, rule.When), lock: c.expression(BeforeCall.Compile, rule.Lock)}
	for _, read := range expr.Reads(rule.When) {
		compiled.readsFacts = compiled.readsFacts || read.Path[0] == "facts"
		if read.Path[0] == "totals" {
			compiled.readsTotals = append(compiled.readsTotals, append(read.Path, anyTotal)[1])
		}
	}
	if len(rule.Facts) > 0 {
		compiled.facts = map[string]compiledFact{}
	}
	for name, fact := range rule.Facts {
		compiled.facts[name] = compiledFact{fact, c.arguments(BeforeCall, fact.Invocation)}
	}
	if verify := rule.Verify; verify != nil {
		compiled.verifier = &Verifier{
			verify: *verify, args: c.arguments(DuringCall, verify.Invocation),
			outcomes: expr.Outcomes{Succeeded: c.expression(AfterCall.Condition, verify.Succeeded), Failed: c.expression(AfterCall.Condition, verify.Failed)},
		}
	}
	if rule.Undo != nil {
		compiled.undoArgs = c.arguments(AfterCall, rule.Undo.Invocation)
	}
	return compiled
}

// expression returns nil for one that is left out.
func (c *compiler) expression(compile func(string) (*expr.Expr, error), source string) *expr.Expr {
	if source == "" {
		return nil
	}
	compiled, err := compile(source)
	c.err = cmp.Or(c.err, err)
	return compiled
}

func (c *compiler) arguments(scope expr.Scope, of Invocation) expr.Template {
	template, err := scope.Arguments(of.Args)
	c.err = cmp.Or(c.err, err)
	return template
}
