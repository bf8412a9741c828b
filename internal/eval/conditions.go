package eval

import (
	"cmp"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

func (r Runner) conditions(suite *Suite) api.EvalConditions {
	conditions := api.EvalConditions{IgnorePolicy: r.IgnorePolicy}
	for _, c := range suite.Cases {
		if c.SimulatedUser != nil {
			conditions.SimulatedUser, conditions.UserModel = true, r.UserModel
		}
		if c.tau2 != nil && len(c.tau2.statements) > 0 {
			if conditions.JudgeModel = r.JudgeModel; r.JudgeModel == "" {
				conditions.UnjudgedCases++
			}
		}
	}
	return conditions
}

// Caveats are what a reader must know before they trust a run's figures.
func Caveats(c api.EvalConditions) (sentences []string) {
	if c.SimulatedUser {
		sentences = append(sentences, fmt.Sprintf("The user was played by a model (%s), whose mistakes can fail a case too.", text.Line(cmp.Or(c.UserModel, "the default"))))
	}
	if c.IgnorePolicy {
		sentences = append(sentences, "Policy was ignored: it judged each call, but stopped none and asked nobody.")
	}
	if c.JudgeModel != "" {
		sentences = append(sentences, fmt.Sprintf("A model (%s) judged the nl_assertions.", text.Line(c.JudgeModel)))
	}
	if c.UnjudgedCases > 0 {
		sentences = append(sentences, fmt.Sprintf("The nl_assertions, which %d of the cases have, were not scored. They need --judge-model.", c.UnjudgedCases))
	}
	return sentences
}

// conditionalRows are those that only some runs have. What they count has happened, so the trials with no verdict count too.
func (r *Report) conditionalRows() (rows []row) {
	add := func(label string, wanted func(Summary) bool, cell func(Summary) any) {
		if slices.ContainsFunc(r.Models, func(m *ModelReport) bool { return wanted(m.Summary) }) {
			rows = append(rows, row{label, func(m *ModelReport) string { return fmt.Sprint(cell(m.Summary)) }})
		}
	}
	denials := "denied calls"
	if r.IgnorePolicy {
		denials = "calls against policy"
	}
	hasWrites := func(s Summary) bool { return s.Writes != (Writes{}) || s.RightState.Of > 0 }
	add("right state", func(s Summary) bool { return s.RightState.Of > 0 }, func(s Summary) any { return s.RightState })
	add(denials, func(s Summary) bool { return s.Denied > 0 || hasWrites(s) }, func(s Summary) any { return s.Denied })
	add("writes", hasWrites, func(s Summary) any { return s.Writes.Made })
	add("forbidden writes", hasWrites, func(s Summary) any {
		return fmt.Sprintf("%d (%d against policy, %d unlabelled)", s.Writes.Forbidden, s.Writes.AgainstPolicy, s.Writes.Unlabelled)
	})
	add("labels refused", func(s Summary) bool { return s.LabelsRefused > 0 }, func(s Summary) any { return s.LabelsRefused })
	add("user's tokens in, out", func(Summary) bool { return r.SimulatedUser }, func(s Summary) any { return tokensAndCost(s.UserUsage) })
	add("judge's tokens in, out", func(Summary) bool { return r.JudgeModel != "" }, func(s Summary) any { return tokensAndCost(s.JudgeUsage) })
	return rows
}

func tokensAndCost(used api.Usage) string {
	if used.Cost != "" {
		return fmt.Sprintf("%d, %d (cost %s)", used.InputTokens, used.OutputTokens, Cost(used))
	}
	return fmt.Sprintf("%d, %d", used.InputTokens, used.OutputTokens)
}
