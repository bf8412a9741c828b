package references

import (
	"bytes"
	"math/big"
	"slices"

	"callyard.dev/callyard/internal/expr"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/schema"
)

// The search for a call that fulfils some conditions ends after so many steps, for one question and for a file.
const (
	stepsPerQuestion = 50_000
	stepsPerFile     = 5_000_000
)

// solver asks whether conditions can hold together. It says no only if that is certain.
type solver struct {
	// tool is "" and arguments is nil where they are not known.
	tool      string
	arguments *schema.Schema
	stepsLeft int
	// assumed has, by term, the comparisons that are taken to hold.
	assumed map[string][]*expr.Comparison
}

// goals is a list that branches of the search share.
type goals struct {
	first expr.Formula
	rest  *goals
}

func before(rest *goals, formulas []expr.Formula) *goals {
	for _, formula := range slices.Backward(formulas) {
		rest = &goals{formula, rest}
	}
	return rest
}

func (c *checker) mayHold(t tool, formulas ...expr.Formula) bool {
	allowed := min(stepsPerQuestion, stepsPerFile-c.steps)
	s := solver{t.name, t.Schema, allowed - len(formulas), map[string][]*expr.Comparison{}}
	defer func() { c.steps += allowed - s.stepsLeft }()
	return s.stepsLeft < 0 || s.mayHold(before(nil, formulas))
}

func (s *solver) mayHold(g *goals) bool {
	if s.stepsLeft--; g == nil || s.stepsLeft < 0 {
		return true
	}
	if next := g.first.Comparison; next != nil {
		earlier := s.assumed[next.Term]
		s.assumed[next.Term], s.stepsLeft = append(earlier, next), s.stepsLeft-len(earlier)
		defer func() { s.assumed[next.Term] = earlier }()
		return s.mayBeNumber(s.assumed[next.Term]) && s.mayBeOther(s.assumed[next.Term]) && s.mayHold(g.rest)
	}
	if g.first.Any {
		return slices.ContainsFunc(g.first.Parts, func(part expr.Formula) bool { return s.mayHold(&goals{part, g.rest}) })
	}
	s.stepsLeft -= len(g.first.Parts)
	return s.mayHold(before(g.rest, g.first.Parts))
}

// Comparisons with numbers are kept apart from the others, since the text "20" may equal both 20 and "20".

func (s *solver) mayBeNumber(comparisons []*expr.Comparison) bool {
	var within schema.Range
	var excluded []*big.Rat
	for _, c := range comparisons {
		if within = within.Where(c.Operator, c.Number); c.Operator == "!=" && c.Number != nil {
			excluded = append(excluded, c.Number)
		}
	}
	if within == (schema.Range{}) {
		return true // it need not be a number
	}
	path := comparisons[0].Path
	if len(path) == 2 && path[0] == "totals" {
		within = within.Where(">=", new(big.Rat))
	}
	if within.IsEmpty() || slices.ContainsFunc(excluded, within.IsJust) {
		return false
	}
	return !s.describes(path) || s.arguments.MayBeWithin(path[1:], within)
}

func (s *solver) mayBeOther(comparisons []*expr.Comparison) bool {
	var value []byte
	path := comparisons[0].Path
	if s.tool != "" && slices.Equal(path, []string{"tool"}) {
		value = jsonx.Must(s.tool)
	} else if at := slices.IndexFunc(comparisons, func(c *expr.Comparison) bool { return c.Number == nil && c.Operator == "==" }); at >= 0 {
		value = comparisons[at].Literal
	} else {
		return true
	}
	contradicts := func(c *expr.Comparison) bool {
		return c.Number == nil && bytes.Equal(c.Literal, value) != (c.Operator == "==")
	}
	return !slices.ContainsFunc(comparisons, contradicts) && (!s.describes(path) || s.arguments.MayBe(path[1:], value))
}

func (s *solver) describes(path []string) bool {
	return s.arguments != nil && len(path) > 1 && path[0] == "args"
}
