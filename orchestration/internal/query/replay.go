package query

import (
	"context"
	"encoding/json"
	"time"

	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/replay"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/orchestration/internal/definition"
)

const (
	replayPeriod   = 30 * 24 * time.Hour
	replayExamples = 5
)

// Replayed is what a draft would have made of the latest calls.
type Replayed struct {
	replay.Report
	// CutShort says that the period has more calls than were read. TotalsCutShort says that a total's window has.
	CutShort, TotalsCutShort bool
}

// Replay judges the calls of the last 30 days, or so many of the newest, by a draft of the policies or of a total, with the rest as it is in force.
func (s *Service) Replay(ctx context.Context, kind definition.Kind, name string, content json.RawMessage, maxCalls int) (Replayed, error) {
	rules, err := s.rulesWith(ctx, definition.NewVersion(definition.Ref{Kind: kind, Name: name}, content))
	if err != nil {
		return Replayed{}, err
	}
	earliest, err := s.record.NewestCallsSince(ctx, maxCalls)
	if err != nil {
		return Replayed{}, err
	}
	var replayed Replayed
	now := time.Now()
	since := now.Add(-replayPeriod)
	if replayed.CutShort = earliest.After(since); replayed.CutShort {
		since = earliest
	}
	played := replay.New(rules, since, replayExamples)
	filter := CallFilter{Since: played.NeedsCallsSince(), Until: now.Add(time.Millisecond), Origins: rules.Policy.UsesOrigins()}
	if earliest.After(filter.Since) {
		filter.Since, replayed.TotalsCutShort = earliest, len(rules.Totals) > 0
	}
	for page := (Page{Limit: 500}); ; {
		calls, err := s.RecordedCalls(ctx, filter, page)
		for _, recorded := range calls.Items {
			played.Add(recorded)
		}
		if page.Cursor = calls.Next; err != nil || calls.Next == "" {
			replayed.Report = played.Report()
			return replayed, err
		}
	}
}

func (s *Service) rulesWith(ctx context.Context, draft *definition.Version) (ruleset.Set, error) {
	inForce, err := s.InForce(ctx)
	if err != nil {
		return ruleset.Set{}, err
	}
	written := ruleset.Written{Totals: map[string]policy.Total{}}
	add := func(v *definition.Version) {
		// Each was checked as its type before it was encoded.
		if v.Kind == definition.KindPolicy {
			written.Policies = nil
			_ = json.Unmarshal(v.Source, &written.Policies)
			return
		}
		var total policy.Total
		_ = json.Unmarshal(v.Source, &total)
		written.Totals[v.Name] = total
	}
	for _, kind := range []definition.Kind{definition.KindPolicy, definition.KindTotal} {
		for version := range inForce.All(kind) {
			add(version)
		}
	}
	add(draft)
	return written.Compile()
}
