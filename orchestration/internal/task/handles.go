package task

import (
	"context"
	"errors"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/record"
)

// A model that calls from outside cannot send an Idempotency-Key, and calls again when it has had no result. So a call
// is held from when its caller must go without the result until that is collected, and the same call joins it meanwhile.

// CallOrJoin is Call, unless the same call is held. One that waits for a person is held from the start.
func (s *Service) CallOrJoin(ctx context.Context, caller Caller, in api.NewCall) (string, error) {
	return s.call(ctx, caller, in, func(c *change, proposed proposal) error {
		key := joinKey(caller, "call", proposed.call.Identity())
		held, task, err := c.lastJoin(key)
		if err != nil {
			return err
		}
		if caller.IdempotencyKey == "" && task.ID != "" && inWindow(held, task, c.Now) {
			return repeatedError{task.ID}
		}
		c.afterwards(func() error {
			open, err := c.openRequests()
			if len(open) > 0 {
				c.SaveJoin(record.Join{Task: c.Task.ID, At: c.Now}, key)
			}
			return err
		})
		return c.accept(caller, in)
	})
}

// Hold notes that the caller of a call with no model has gone without its result.
func (s *Service) Hold(ctx context.Context, caller Caller, id string) error {
	_, err := s.update(ctx, id, func(c *change) error {
		first, err := c.EventsOf(c.Context(), record.Span{Task: id, Through: c.Task.LastEvent}, &api.CallProposed{})
		if len(first) == 0 || c.Task.Erased {
			return err
		}
		proposed := first[0].Data.(*api.CallProposed)
		identity := call.Call{Tool: proposed.Tool, Arguments: proposed.Arguments}.Identity()
		c.SaveJoin(record.Join{Task: id, At: c.Now}, joinKey(caller, "call", identity))
		return nil
	})
	return err
}

// Collect notes that the caller has the result, so that the same call is a new one.
func (s *Service) Collect(ctx context.Context, id string) error {
	if latest, err := s.Record.LatestJoin(ctx, id); err != nil || latest < 0 {
		return err
	}
	_, err := s.update(ctx, id, func(c *change) error {
		c.DropJoins()
		return nil
	})
	return err
}

// OwnCall fails unless the task is a call with no model that the caller has made, whatever the caller's roles.
func (s *Service) OwnCall(ctx context.Context, caller Caller, id string) error {
	task, err := s.Record.Task(ctx, id)
	if errors.Is(err, contracts.NotFound) || err == nil && (task.Submitter != caller.Name || task.Agent != "" || task.Erased) {
		return contracts.Errorf(contracts.NotFound, "%s has no call with the handle %q", caller.Name, text.Clip(id, 100))
	}
	return err
}

// Callable lists by name the tools and playbooks that the caller may call with no model, as policy has them.
func (s *Service) Callable(ctx context.Context, caller Caller) (callable []schema.Tool, err error) {
	r := s.Record.Reader
	tools, toolsErr := r.AllCurrent(ctx, record.KindTool)
	playbooks, playbooksErr := r.AllCurrent(ctx, record.KindPlaybook)
	rules, err := s.catalog.policy(ctx, r)
	if err = errors.Join(toolsErr, playbooksErr, err); err != nil {
		return nil, err
	}
	refs := map[string]record.Ref{}
	for _, ref := range slices.Concat(tools, playbooks) {
		refs[ref.Name] = ref
	}
	for _, name := range slices.Compact(sortedNames(slices.Concat(tools, playbooks))) {
		if !caller.MayCall(name) || rules.AlwaysDenies(name, "") {
			continue
		}
		current, err := s.catalog.tool(ctx, r, refs[name])
		if err != nil {
			return nil, err
		}
		if current.program != nil {
			current.Effect = s.catalog.effectOf(ctx, r, current.program, rules, "")
		}
		callable = append(callable, schema.Tool{Tool: rules.Mark(current.Tool.Tool, ""), Schema: current.Schema})
	}
	return callable, nil
}
