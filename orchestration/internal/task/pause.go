package task

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
	"callyard.dev/callyard/internal/references"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/internal/toolnames"
	"callyard.dev/callyard/orchestration/internal/definition"
)

// maxPatternBytes is more than any name of a tool or an agent needs.
const maxPatternBytes = 256

// Pause keeps matching calls from starting. Once it has returned, that holds on every replica.
// A name that matches nothing only gets a warning, since the rest of the pause may be urgent.
func (s *Service) Pause(ctx context.Context, caller Caller, order api.NewPause) (paused api.Paused, err error) {
	if err := checkPause(order); err != nil {
		return paused, err
	}
	inForce, err := s.query.InForce(ctx)
	if err != nil {
		return paused, err
	}
	key := ""
	if caller.IdempotencyKey != "" {
		key = caller.ownKey()
	}
	if paused.Pause, err = s.record.Pause(ctx, order, caller.Name, key); err != nil {
		return paused, err
	}
	logPause(ctx, "calls are paused", paused.Pause, caller.Name, order.Reason)
	if err := s.awaitReplicas(ctx, paused.ID+" is stored, but a call that was just starting may still do so"); err != nil {
		return paused, err
	}
	tools := append(inForce.Names(definition.KindTool, definition.KindPlaybook), toolnames.BuiltIn()...)
	slices.Sort(tools)
	paused.Warnings = append(references.Unmatched("tool", order.Tools, tools),
		references.Unmatched("agent", order.Agents, inForce.Names(definition.KindAgent))...)
	return paused, nil
}

// Resume ends a pause, and returns it.
func (s *Service) Resume(ctx context.Context, id, by, reason string) (api.Pause, error) {
	pause, err := s.record.Resume(ctx, id, by, reason)
	if err != nil {
		return pause, err
	}
	logPause(ctx, "calls are resumed", pause, by, reason)
	return pause, s.awaitReplicas(ctx, pause.ID+" has ended, but a replica may not have seen that yet")
}

// awaitReplicas outwaits the transactions that may have read the pauses before they changed.
func (s *Service) awaitReplicas(ctx context.Context, otherwise string) error {
	err := s.record.AwaitEarlier(ctx)
	if err == nil {
		return nil
	}
	slog.WarnContext(ctx, "a change of the pauses is not confirmed", "error", err)
	return contracts.Errorf(contracts.Unavailable, "%s: the database did not confirm it in time", otherwise)
}

func logPause(ctx context.Context, message string, pause api.Pause, by, reason string) {
	slog.InfoContext(ctx, message, "pause", pause.ID, "tools", pause.Tools, "agents", pause.Agents, "by", by, "reason", reason)
}

func checkPause(order api.NewPause) error {
	if strings.TrimSpace(order.Reason) == "" {
		return contracts.Errorf(contracts.Invalid, "reason is blank: say why the calls are paused")
	}
	return cmp.Or(checkPatterns("tools", order.Tools), checkPatterns("agents", order.Agents))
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
