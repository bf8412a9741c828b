package eval

import (
	"cmp"
	"math"
	"slices"

	"callyard.dev/callyard/contracts/api"
)

// pairSides sets each bare model of the report against the same one through Callyard.
func (r *Report) pairSides() (paired []api.EvalPairs) {
	for _, model := range r.Models {
		if other := r.throughCallyard(model); other != nil {
			paired = append(paired, pair(model, other)...)
		}
	}
	return paired
}

// throughCallyard returns the other side of a bare model, if the report has it.
func (r *Report) throughCallyard(bare *ModelReport) *ModelReport {
	for _, model := range r.Models {
		if bare.Bare && !model.Bare && model.Model == bare.Model {
			return model
		}
	}
	return nil
}

// judged are the models whose failures count. A bare side is only there to be measured against.
func (r *Report) judged() []*ModelReport {
	return slices.DeleteFunc(slices.Clone(r.Models), func(m *ModelReport) bool { return r.throughCallyard(m) != nil })
}

// pair takes the two sides in any order. It returns all cases together and then each file's, or nothing unless just one side is bare.
func pair(bare, callyard *ModelReport) (paired []api.EvalPairs) {
	if bare.Bare == callyard.Bare {
		return nil
	} else if callyard.Bare {
		bare, callyard = callyard, bare
	}
	files := orElse(filesOf(callyard.Cases), filesOf(bare.Cases))
	for _, file := range slices.Concat([]string{""}, files) {
		paired = append(paired, api.EvalPairs{File: file, Bare: api.EvalSide{Model: bare.Model}, Callyard: api.EvalSide{Model: callyard.Model}})
	}
	count := func(bare, callyard CaseReport) {
		addPair(&paired[0], bare, callyard)
		if at := max(slices.Index(files, callyard.File), slices.Index(files, bare.File)); at >= 0 {
			addPair(&paired[1+at], bare, callyard)
		}
	}
	waiting := map[string]CaseReport{}
	for _, c := range bare.Cases {
		waiting[c.Name] = c
	}
	for _, c := range callyard.Cases {
		count(waiting[c.Name], c)
		delete(waiting, c.Name)
	}
	for _, c := range waiting {
		count(c, CaseReport{})
	}
	for i := range paired {
		concludePairs(&paired[i])
	}
	return paired
}

func addPair(p *api.EvalPairs, bare, callyard CaseReport) {
	if bare.Passed().Of == 0 || callyard.Passed().Of == 0 {
		p.Unpaired++
		return
	}
	a, b := bare.Passed().share(), callyard.Passed().share()
	p.Cases++
	p.Both, p.OnlyBare, p.OnlyCallyard, p.Neither = p.Both+a*b, p.OnlyBare+a*(1-b), p.OnlyCallyard+(1-a)*b, p.Neither+(1-a)*(1-b)
	addUse(&p.Bare, bare)
	addUse(&p.Callyard, callyard)
}

func addUse(side *api.EvalSide, c CaseReport) {
	runs := float64(c.Passed().Of)
	for _, trial := range c.Trials {
		if trial.Verdict != Errored {
			side.Requests += float64(cmp.Or(trial.Requests, trial.Rounds)) / runs // an older report has only rounds
			side.InputTokens += float64(trial.Usage.InputTokens) / runs
			side.OutputTokens += float64(trial.Usage.OutputTokens) / runs
		}
	}
}

// concludePairs turns the sums into means, and works out the difference.
func concludePairs(p *api.EvalPairs) {
	if p.Cases == 0 {
		return
	}
	n := float64(p.Cases)
	for _, side := range []*api.EvalSide{&p.Bare, &p.Callyard} {
		side.Requests, side.InputTokens, side.OutputTokens = side.Requests/n, side.InputTokens/n, side.OutputTokens/n
	}
	low, high := newcombe(p.Both, p.OnlyCallyard, p.OnlyBare, p.Neither)
	p.Difference, p.Interval = 100*(p.OnlyCallyard-p.OnlyBare)/n, [2]float64{100 * low, 100 * high}
}

// newcombe is the 95% interval for the first share less the second, from paired samples: method 10 of Newcombe, Statistics
// in Medicine 17 (1998), 2635-2650. It joins the two Wilson intervals, and narrows them by how much the sides agree.
func newcombe(both, onlyFirst, onlySecond, neither float64) (low, high float64) {
	n := both + onlyFirst + onlySecond + neither
	first, second := (both+onlyFirst)/n, (both+onlySecond)/n
	agreement, correlation := both*neither-onlyFirst*onlySecond, 0.0
	if agreement > 0 {
		agreement = max(agreement-n/2, 0)
	}
	if margins := (both + onlyFirst) * (onlySecond + neither) * (both + onlySecond) * (onlyFirst + neither); margins > 0 {
		correlation = agreement / math.Sqrt(margins)
	}
	joined := func(x, y float64) float64 { return math.Sqrt(max(x*x-2*correlation*x*y+y*y, 0)) }
	a, b := wilson(first, int(math.Round(n))), wilson(second, int(math.Round(n)))
	return first - second - joined(first-a[0], b[1]-second), first - second + joined(a[1]-first, second-b[0])
}
