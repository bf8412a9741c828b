package task

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/internal/tracing"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/definition"
)

const (
	// maxPatternBytes is more than any name of a tool or an agent needs.
	maxPatternBytes = 256
	// followTime is how long the answer to a pause or a resume waits for the calls to be held or let go. The sweep does the rest.
	followTime = 2 * time.Second
)

// Pause keeps matching calls from starting. Once it has returned, that holds on every replica.
// A name that matches nothing only gets a warning, since the rest of the pause may be urgent.
func (s *Service) Pause(ctx context.Context, caller Caller, order api.NewPause) (paused api.Paused, err error) {
	if strings.TrimSpace(order.Reason) == "" {
		return paused, contracts.Errorf(contracts.Invalid, "reason is blank: say why the calls are paused")
	}
	if caller, err = caller.For(order.Tenant); err != nil {
		return paused, err
	}
	order.Tenant = caller.Tenant
	if paused.Warnings, err = s.CheckPause(ctx, order.Tools, order.Agents); err != nil {
		return paused, err
	}
	key := ""
	if caller.IdempotencyKey != "" {
		key = caller.ownKey(order.Tenant)
	}
	pause := api.Pause{NewPause: order, By: caller.Name, Imposed: order.Tenant != "" && !caller.BelongsToTenant()}
	if paused.Pause, err = s.record.Pause(ctx, pause, key); err != nil {
		return paused, err
	}
	logPause(ctx, "calls are paused", paused.Pause, caller.Name, order.Reason)
	if err := s.record.AwaitEarlier(ctx); err != nil {
		slog.WarnContext(ctx, "a pause is not confirmed", "pause", paused.ID, "error", err)
		return paused, contracts.Errorf(contracts.Unavailable,
			"%s is stored, but a call that was just starting may still do so: the database did not confirm it in time", paused.ID)
	}
	s.followPausesBriefly(ctx)
	return paused, nil
}

// CheckPause fails for a list that no pause can have, and warns of the names in it that match nothing.
func (s *Service) CheckPause(ctx context.Context, tools, agents []string) (warnings []string, _ error) {
	if err := cmp.Or(checkPatterns("tools", tools), checkPatterns("agents", agents)); err != nil {
		return nil, err
	}
	inForce, err := s.query.InForce(ctx)
	if err != nil {
		return nil, err
	}
	known := append(inForce.Names(definition.KindTool, definition.KindPlaybook), toolnames.BuiltIn()...)
	for version := range inForce.All(definition.KindAgent) {
		if agent, _ := version.Agent(); agent.Description != "" {
			known = append(known, version.Name)
		}
	}
	slices.Sort(known)
	return append(references.Unmatched("tool", tools, known), references.Unmatched("agent", agents, inForce.Names(definition.KindAgent))...), nil
}

// Resume ends a pause, and returns it.
func (s *Service) Resume(ctx context.Context, by access.Principal, id, reason string) (api.Pause, error) {
	pause, err := s.record.FindPause(ctx, id)
	if err != nil {
		return pause, err
	}
	if !MayEnd(by, pause) {
		return api.Pause{}, contracts.Errorf(contracts.Forbidden, "%s was made by someone with no tenant, and only such a caller may end it", id)
	}
	if pause, err = s.record.Resume(ctx, id, by.Name, reason); err != nil {
		return pause, err
	}
	logPause(ctx, "calls are resumed", pause, by.Name, reason)
	s.followPausesBriefly(ctx)
	return pause, nil
}

// MayEnd is false for a tenant, if the pause was made by someone who has none.
func MayEnd(by access.Principal, pause api.Pause) bool {
	return (by.Tenant == "" || pause.Tenant != "") && (!by.BelongsToTenant() || !pause.Imposed)
}

// followPausesBriefly leaves a failure to the sweep, which tries again and logs it.
func (s *Service) followPausesBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, followTime)
	defer cancel()
	_ = s.FollowPauses(ctx)
}

func logPause(ctx context.Context, message string, pause api.Pause, by, reason string) {
	slog.InfoContext(tracing.OfTenant(ctx, pause.Tenant), message, "pause", pause.ID, "tools", pause.Tools, "agents", pause.Agents, "by", by, "reason", reason)
}

func checkPatterns(list string, patterns []string) error {
	if patterns != nil && len(patterns) == 0 {
		return contracts.Errorf(contracts.Invalid, "%s is empty, which could mean none or all: name some, or leave it out for all", list)
	}
	for _, pattern := range patterns {
		if pattern == "" || len(pattern) > maxPatternBytes || pattern != text.Line(pattern) || !glob.Valid(pattern) {
			return contracts.Errorf(contracts.Invalid, "%s has %q, which is neither a name nor a glob such as crm_*", list, text.Clip(pattern, 100))
		}
	}
	return nil
}
