package policy

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/internal/expr"
)

var ofTheCall = []string{"args", "context", "user", "tenant", "submitter", "tool", "agent"}

// What each kind of expression may use.
var (
	// Conditions is for a rule's when.
	Conditions = expr.NewScope(append(slices.Clone(ofTheCall), "untrusted", "origin", "facts", "totals")...)
	// BeforeCall is for a lock, and a total's sum and per.
	BeforeCall = expr.NewScope(append(slices.Clone(ofTheCall), "call")...)
	// DuringCall is for the expressions of a fact, and the args of verify.
	DuringCall = expr.NewScope(append(slices.Clone(ofTheCall), "call", "facts")...)
	// forItem is for the args of a fact that has for_each.
	forItem = expr.NewScope(append(slices.Clone(ofTheCall), "call", "facts", "item")...)
	// AfterCall is for the conditions of verify, and the args of undo.
	AfterCall = expr.NewScope(append(slices.Clone(ofTheCall), "call", "facts", "result")...)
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
	// readsFacts and readsTotals have the names that when reads, or anyName.
	readsFacts  []string
	readsTotals []string
	readsOrigin []expr.Read
	facts       map[string]compiledFact
	verifier    *Verifier
	undoArgs    expr.Template
}

// anyName stands for a name that is computed.
const anyName = "[]"

// namesRead returns the members that the expressions read of a variable.
func namesRead(variable string, sources ...string) (names []string) {
	for _, source := range sources {
		for _, read := range expr.Reads(source) {
			if read.Path[0] == variable {
				names = append(names, append(read.Path, anyName)[1])
			}
		}
	}
	return names
}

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
	compiled.readsFacts, compiled.readsTotals = namesRead("facts", rule.When), namesRead("totals", rule.When)
	compiled.readsOrigin = originReads(rule.When)
	if len(rule.Facts) > 0 {
		compiled.facts = map[string]compiledFact{}
	}
	for name, fact := range rule.Facts {
		compiled.facts[name] = c.fact(fact)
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
