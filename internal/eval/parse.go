package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/text"
)

// The limits of a stored report.
const (
	MaxReportBytes = 8 << 20
	maxValues      = 1_000_000
	maxModels      = 32
	maxRepeat      = 1000
	maxNameBytes   = 1024
	// maxFigure keeps a sum over all trials from overflowing.
	maxFigure = 1_000_000_000_000
)

// plainCost leaves out the exponents whose digits would fill the memory.
var plainCost = regexp.MustCompile(`^(\d{1,18}(\.\d{1,40})?([eE][-+]?\d\d?)?)?$`)

// ParseReport checks a report that anyone may have written. Its summaries are computed anew from its trials.
func ParseReport(content []byte) (*Report, error) {
	if jsonx.CountValues(content) > maxValues || jsonx.NestsDeeper(content, jsonx.MaxDepth) {
		return nil, contracts.Errorf(contracts.TooLarge, "a report may hold %d values, nested %d deep; run fewer cases or repeats at once", maxValues, jsonx.MaxDepth)
	}
	var report Report
	err := json.Unmarshal(content, &report)
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		err = fmt.Errorf("%s cannot be a JSON %s", strings.TrimSuffix("report."+mismatch.Field, "."), text.Clip(mismatch.Value, 100))
	}
	if err == nil {
		err = report.check()
	}
	if err != nil {
		return nil, notAReport(err)
	}
	report.summarize()
	return &report, nil
}

func notAReport(cause error) error {
	return contracts.Errorf(contracts.Invalid, "this is not a report as `callyard eval --save` writes it: %v", cause)
}

func (r *Report) check() error {
	switch {
	case r.Suite == "" || len(r.Suite) > maxNameBytes || strings.Contains(r.Suite, "\x00"):
		return fmt.Errorf("suite is a name of 1 to %d bytes", maxNameBytes)
	case len(r.UserModel) > maxNameBytes || len(r.JudgeModel) > maxNameBytes:
		return fmt.Errorf("user_model and judge_model have at most %d bytes", maxNameBytes)
	case r.Repeat < 1 || r.Repeat > maxRepeat:
		return fmt.Errorf("repeat is 1 to %d", maxRepeat)
	case len(r.Models) == 0 || len(r.Models) > maxModels || slices.Contains(r.Models, nil):
		return fmt.Errorf("models is a list of 1 to %d objects", maxModels)
	case len(r.Paired) > maxModels*(1+maxFiles):
		return errors.New("paired has more entries than there can be models and files")
	}
	named := map[string]bool{}
	for i, model := range r.Models {
		if named[model.label()] || len(model.Model) > maxNameBytes {
			return fmt.Errorf("models[%d] needs a name of its own, of at most %d bytes", i, maxNameBytes)
		}
		named[model.label()] = true
		if err := model.check(r.Repeat); err != nil {
			return fmt.Errorf("models[%d].%w", i, err)
		}
	}
	return nil
}

func (m *ModelReport) check(repeat int) error {
	if len(m.Cases) == 0 {
		return errors.New("cases is empty")
	}
	if len(filesOf(m.Cases)) > maxFiles {
		return fmt.Errorf("cases come from more than %d files", maxFiles)
	}
	named := map[string]bool{}
	for i, c := range m.Cases {
		switch {
		case c.Name == "" || named[c.Name]:
			return fmt.Errorf("cases[%d] needs a name of its own", i)
		case len(c.Trials) == 0 || len(c.Trials) > repeat:
			return fmt.Errorf("cases[%d] has %d trials, and repeat is %d", i, len(c.Trials), repeat)
		}
		named[c.Name] = true
		for n, trial := range c.Trials {
			if err := trial.check(); err != nil {
				return fmt.Errorf("cases[%d].trials[%d]: %w", i, n, err)
			}
		}
	}
	return nil
}

func (t Trial) check() error {
	figures := []int64{
		int64(t.InvalidCalls), int64(t.Rounds), int64(t.Requests), int64(t.Latency), int64(t.Denied), int64(t.LabelsRefused),
		int64(t.Writes.Made), int64(t.Writes.Forbidden), int64(t.Writes.AgainstPolicy), int64(t.Writes.Unlabelled),
	}
	for _, used := range []api.Usage{t.Usage, t.User.usage(), t.Judge.usage()} {
		figures = append(figures, used.InputTokens, used.OutputTokens, used.CachedInputTokens, used.CacheWriteTokens, used.ReasoningTokens, used.UnpricedTokens)
		if !plainCost.MatchString(string(used.Cost)) {
			return errors.New("the cost is negative, or has too many digits")
		}
	}
	switch {
	case !slices.Contains([]Verdict{Passed, Failed, Errored}, t.Verdict):
		return errors.New("verdict is passed, failed or error")
	case slices.Min(figures) < 0 || slices.Max(figures) > maxFigure:
		return fmt.Errorf("a count or a latency is 0 to %d", maxFigure)
	}
	return nil
}
