package policy

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/expr"
)

// Total is a sum or a count of calls, across tasks.
type Total struct {
	Tools  Patterns            `json:"tools"`
	Sum    string              `json:"sum,omitempty" doc:"A CEL expression for a call's amount. Without it, calls are counted."`
	Per    string              `json:"per,omitempty" doc:"A CEL expression for the key. Without it, there is one total for all."`
	Window configfile.Duration `json:"window,omitempty" doc:"How long a call counts. Without it, for ever."`
}

// CompiledTotal is a total that is ready to count.
type CompiledTotal struct {
	Total
	Name string
	// Version is that of the stored total, if it is one.
	Version  int
	sum, per *expr.Expr
}

// CompileTotal prepares a total's expressions.
func CompileTotal(name string, total Total) (CompiledTotal, error) {
	var c compiler
	return CompiledTotal{Total: total, Name: name, sum: c.expression(BeforeCall.Compile, total.Sum), per: c.expression(BeforeCall.Compile, total.Per)}, c.err
}

// Key says which of the total's sums a call belongs to. The call may be to any tool.
func (t CompiledTotal) Key(call Subject) (string, error) {
	if t.per == nil {
		return "", nil
	}
	key, err := t.per.Key(call.variables())
	if err != nil {
		return "", fmt.Errorf("it has no key for the total %s: %w", t.Name, err)
	}
	return key, nil
}

// Amount is what a call to one of the total's tools adds. A negative one would make room for more, so it is refused.
func (t CompiledTotal) Amount(call Subject) (decimal.Decimal, error) {
	if t.sum == nil {
		return decimal.NewFromInt(1), nil
	}
	amount, err := t.sum.Decimal(call.variables())
	if err == nil && amount.IsNegative() {
		err = fmt.Errorf("%s is negative", t.Sum)
	}
	if err != nil {
		return decimal.Zero, fmt.Errorf("it has no amount for the total %s: %w", t.Name, err)
	}
	return amount, nil
}

// ReadsTotal reports whether the condition of a rule for the tool may read a total.
func (p Policy) ReadsTotal(name, tool, agent string) bool {
	return slices.ContainsFunc(p.rules, func(rule compiledRule) bool {
		return (slices.Contains(rule.readsTotals, name) || slices.Contains(rule.readsTotals, anyName)) && rule.names(tool, agent)
	})
}
