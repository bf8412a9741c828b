package admission

import (
	"slices"

	"github.com/shopspring/decimal"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/state"
)

// ReadsOrMovesTotal reports whether any total bears on a call.
func ReadsOrMovesTotal(c call.Call, task state.Task, inForce definition.Set) bool {
	rules, rulesErr := inForce.Policy()
	totals, err := inForce.Totals()
	return rulesErr != nil || err != nil || slices.ContainsFunc(totals, func(total policy.CompiledTotal) bool {
		return total.Tools.Match(c.Tool) || rules.ReadsTotal(total.Name, c.Tool, task.AgentOf(c))
	})
}

// readTotals gives the rules each total that they read, and each that the call adds to.
func readTotals(j *judgement) (last bool) {
	var totals []policy.CompiledTotal
	totals, j.err = j.known.Definitions().Totals()
	for _, total := range totals {
		if readTotal(j, total) {
			return true
		}
	}
	return false
}

func readTotal(j *judgement, total policy.CompiledTotal) (last bool) {
	adds, isRead := total.Tools.Match(j.Call.Tool), j.rules.ReadsTotal(total.Name, j.Call.Tool, j.subject.Agent)
	if !adds && !isRead {
		return false
	}
	amount := decimal.Zero
	key, err := total.Key(j.subject)
	if err == nil && adds {
		amount, err = total.Amount(j.subject)
	}
	if err != nil {
		// A rule that only reads it may not be reached. If it is, its condition fails.
		return adds && j.deny(err)
	}
	standing := j.known.Total(total, key, j.Call.ID)
	if standing.Counting {
		if isRead {
			j.verdict.Hold = call.Hold{Kind: api.WaitTotal, Name: total.Name}
		}
		return isRead
	}
	value := standing.Others.Add(amount)
	// Calls that came later have counted this one, so it need not count them.
	if before, judged := judgedTotal(j.Call, total); judged && standing.Includes {
		value = decimal.Min(value, before)
	}
	if j.subject.Totals == nil {
		j.subject.Totals, j.totalVersions = map[string]decimal.Decimal{}, map[string]int{}
	}
	j.subject.Totals[total.Name], j.totalVersions[total.Name] = value, total.Version
	return false
}

// judgedTotal returns what this version of a total stood at when the call was last judged.
func judgedTotal(c call.Call, total policy.CompiledTotal) (_ decimal.Decimal, judged bool) {
	if c.Judgement == nil || c.TotalVersions[total.Name] != total.Version {
		return decimal.Zero, false
	}
	value, err := decimal.NewFromString(string(c.Judgement.Totals[total.Name]))
	return value, err == nil
}

func asNumbers(totals map[string]decimal.Decimal) (numbers map[string]api.Value) {
	if len(totals) > 0 {
		numbers = map[string]api.Value{}
	}
	for name, value := range totals {
		numbers[name] = api.Value(value.String())
	}
	return numbers
}

// EntryOf returns what a call adds to a total. One that was admitted before the total was defined may lack a key or an amount, and adds nothing.
func EntryOf(total policy.CompiledTotal, c call.Call, tool definition.Tool, task state.Task) (_ state.Entry, has bool) {
	subject := SubjectOf(c, tool, task)
	key, keyErr := total.Key(subject)
	amount, err := total.Amount(subject)
	return state.Entry{Total: state.TotalOf(total), Key: key, Call: c.ID, Tool: c.Tool, Amount: amount}, keyErr == nil && err == nil
}
