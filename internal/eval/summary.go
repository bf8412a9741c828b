package eval

import (
	"fmt"
	"math"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/usage"
)

// Summary is one model's figures. Trials that ended in an error count only as Errors, and in the last group.
type Summary struct {
	Passed Rate `json:"passed"`
	// Interval is the 95% Wilson interval of the share of passes. Repeats of a case are much alike, so it counts cases.
	Interval [2]float64 `json:"interval"`
	// PassK[k-1] estimates pass^k: the chance that k runs of a case all pass.
	PassK          []float64 `json:"pass_k"`
	FirstTry       Rate      `json:"first_try"`
	RightTool      Rate      `json:"right_tool"`
	RightArguments Rate      `json:"right_arguments"`
	Completed      Rate      `json:"completed"`
	RightState     Rate      `json:"right_state,omitzero"`
	Errors         int       `json:"errors"`

	InvalidCalls  int              `json:"invalid_calls"`
	Rounds        int              `json:"rounds"`
	Usage         api.Usage        `json:"usage"`
	MedianLatency contracts.Millis `json:"median_latency_ms"`
	P95Latency    contracts.Millis `json:"p95_latency_ms"`

	Denied        int       `json:"denied_calls,omitempty"`
	LabelsRefused int       `json:"labels_refused,omitempty"`
	Writes        Writes    `json:"write_counts,omitzero"`
	UserUsage     api.Usage `json:"user_usage,omitzero"`
	JudgeUsage    api.Usage `json:"judge_usage,omitzero"`
}

// Rate is how often something held, of the times that it was checked.
type Rate struct {
	Yes int `json:"yes"`
	Of  int `json:"of"`
}

func (r *Rate) add(held *bool) {
	if held != nil {
		if r.Of++; *held {
			r.Yes++
		}
	}
}

func (r Rate) share() float64 { return float64(r.Yes) / float64(max(r.Of, 1)) }

func (r Rate) String() string {
	if r.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%s)", r.Yes, r.Of, percent(r.share()))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func summarize(cases []CaseReport, repeat int) Summary {
	s := Summary{PassK: []float64{}}
	var latencies []contracts.Millis
	var scored []Rate
	for _, c := range cases {
		if rate := c.Passed(); rate.Of > 0 {
			scored = append(scored, rate)
		}
		for _, trial := range c.Trials {
			if s.add(trial); trial.Verdict != Errored {
				latencies = append(latencies, trial.Latency)
			}
		}
	}
	if len(scored) == 0 {
		return s
	}
	slices.Sort(latencies)
	s.MedianLatency, s.P95Latency = percentile(latencies, 50), percentile(latencies, 95)
	s.Interval = wilson(s.Passed.share(), len(scored))
	for k := 1; k <= repeat; k++ {
		if scored = slices.DeleteFunc(scored, func(r Rate) bool { return r.Of < k }); len(scored) > 0 {
			s.PassK = append(s.PassK, passK(scored, k))
		}
	}
	return s
}

func (s *Summary) add(trial Trial) {
	s.Denied, s.LabelsRefused, s.Writes = s.Denied+trial.Denied, s.LabelsRefused+trial.LabelsRefused, s.Writes.plus(trial.Writes)
	s.UserUsage, s.JudgeUsage = usage.Add(s.UserUsage, trial.User.usage()), usage.Add(s.JudgeUsage, trial.Judge.usage())
	if trial.Verdict == Errored {
		s.Errors++
		return
	}
	s.Passed.add(new(trial.Verdict == Passed))
	s.FirstTry.add(&trial.FirstTry)
	s.RightTool.add(trial.RightTool)
	s.RightArguments.add(trial.RightArguments)
	s.Completed.add(trial.Completed)
	s.RightState.add(trial.RightState)
	s.InvalidCalls += trial.InvalidCalls
	s.Rounds += trial.Rounds
	s.Usage = usage.Add(s.Usage, trial.Usage)
}

// percentile goes by the nearest rank.
func percentile(sorted []contracts.Millis, percent int) contracts.Millis {
	return sorted[(len(sorted)*percent+99)/100-1]
}

// passK is the mean chance that k of a case's trials, drawn without putting any back, are all passes.
func passK(cases []Rate, k int) (mean float64) {
	for _, c := range cases {
		chance := 1.0
		for drawn := range k {
			chance *= float64(max(c.Yes-drawn, 0)) / float64(c.Of-drawn)
		}
		mean += chance
	}
	return mean / float64(len(cases))
}

func wilson(share float64, samples int) [2]float64 {
	const z = 1.959964
	n := float64(samples)
	centre, spread := share+z*z/(2*n), z*math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	return [2]float64{max((centre-spread)/(1+z*z/n), 0), min((centre+spread)/(1+z*z/n), 1)}
}
