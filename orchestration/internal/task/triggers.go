package task

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/trigger"
)

// The three ways in which a trigger fires: a tick, a delivery, and by hand.

// noteErrorsEvery bounds what strangers can have written to the record, since a delivery needs no key.
const noteErrorsEvery = 5 * time.Second

func (s *Service) trigger(ctx context.Context, name string) (trigger.Compiled, error) {
	inForce, err := s.query.InForce(ctx)
	if err != nil {
		return trigger.Compiled{}, err
	}
	return inForce.Trigger(name)
}

// Tick starts a schedule's task. It returns an error only if it is to be called again, and false if there is no such schedule any more.
func (s *Service) Tick(ctx context.Context, name string, due time.Time) (scheduled bool, err error) {
	t, err := s.trigger(ctx, name)
	switch {
	case errors.Is(err, contracts.NotFound) || err == nil && !t.IsSchedule():
		return false, nil
	case err != nil || t.IsRepeat(due):
		return true, err
	}
	_, err = s.start(ctx, run{Firing: t.Tick(due), event: api.TriggerFired{Due: due.UTC()}, id: "tick " + due.UTC().Format(time.RFC3339)})
	if _, refused := errors.AsType[*contracts.Error](err); !refused || errors.Is(err, contracts.Overloaded) && !errors.Is(err, trigger.ErrRateLimit) {
		return true, err
	}
	s.NoteTriggerError(ctx, name, err)
	return true, nil
}

// Deliver takes a webhook. It returns once what follows from it is committed.
func (s *Service) Deliver(ctx context.Context, name string, header trigger.Header, body []byte) (api.Fired, error) {
	t, err := s.trigger(ctx, name)
	if err == nil && t.IsSchedule() || errors.Is(err, contracts.NotFound) {
		return api.Fired{}, contracts.Errorf(contracts.NotFound, "there is no webhook trigger %q", text.Clip(name, 100))
	} else if err != nil {
		return api.Fired{}, err
	}
	fired, err := s.deliver(ctx, t, header, body)
	if errors.Is(err, contracts.Unauthenticated) || errors.Is(err, contracts.Overloaded) {
		if last, noted := s.errorsNoted.Load(name); noted && time.Since(last.(time.Time)) < noteErrorsEvery {
			return fired, err
		}
		s.errorsNoted.Store(name, time.Now())
	}
	s.NoteTriggerError(ctx, name, withoutQuotes(err))
	if errors.Is(err, contracts.UnknownTool) {
		err = contracts.Errorf(contracts.Unavailable, "%v", err) // its worker may yet come, so the sender should try again
	}
	return fired, err
}

// withoutQuotes keeps a delivery's content out of the trigger's errors, which belong to no task, and so are out of erasure's reach.
func withoutQuotes(err error) error {
	refusal, refused := errors.AsType[*contracts.Error](err)
	if !refused || refusal.Code != contracts.Invalid && refusal.Code != contracts.InvalidArguments {
		return err
	}
	if what, _, quotes := strings.Cut(refusal.Message, ":"); quotes {
		return contracts.Errorf(refusal.Code, "%s; the sender has been told why", what)
	}
	return err
}

func (s *Service) deliver(ctx context.Context, t trigger.Compiled, header trigger.Header, body []byte) (none api.Fired, _ error) {
	secret, err := s.record.TriggerSecret(ctx, t.Webhook.Secret)
	if err = cmp.Or(err, t.Verify(secret, header, body, time.Now())); err != nil {
		return none, err
	}
	firing, err := t.Delivery(header, body)
	if err != nil {
		return none, err
	}
	if answer, isHandshake := firing.Handshake(); isHandshake {
		return answer, nil
	}
	if wanted, err := firing.Wanted(); !wanted {
		return api.Fired{Outcome: api.FiredIgnored}, err
	}
	if t.Finishes != nil {
		return s.finish(ctx, firing)
	}
	id, err := firing.DeliveryID()
	if err != nil {
		return none, err
	}
	return s.start(ctx, run{Firing: firing, event: api.TriggerFired{Delivery: text.Clip(text.Line(id), maxNameBytes)}, id: "delivery " + id})
}

// Fire runs a trigger by hand. It needs no signature, and is no repeat of any delivery.
func (s *Service) Fire(ctx context.Context, caller Caller, name string, in api.Fire) (none api.Fired, _ error) {
	t, err := s.trigger(ctx, name)
	if err != nil {
		return none, err
	}
	firing, err := firingByHand(t, in)
	if err != nil {
		return none, err
	}
	if wanted, err := firing.Wanted(); !wanted {
		return api.Fired{Outcome: api.FiredIgnored}, err
	}
	if t.Finishes != nil {
		return s.finish(ctx, firing, caller.Name)
	}
	r := run{Firing: firing, event: api.TriggerFired{By: caller.Name}, dryRun: in.DryRun}
	if caller.IdempotencyKey != "" {
		r.id, r.request = "by hand "+caller.ownKey(""), in
	}
	return s.start(ctx, r)
}

func firingByHand(t trigger.Compiled, in api.Fire) (trigger.Firing, error) {
	hasBody := in.Body != nil && string(in.Body) != "null"
	switch {
	case t.IsSchedule() && (hasBody || len(in.Headers) > 0):
		return trigger.Firing{}, contracts.Errorf(contracts.Invalid, "%s is a schedule, which takes no body and no headers", t.Name)
	case t.IsSchedule():
		return t.Tick(time.Now()), nil
	case !hasBody:
		return trigger.Firing{}, contracts.Errorf(contracts.Invalid, "%s is a webhook trigger, so it needs a body", t.Name)
	case t.Finishes != nil && in.DryRun:
		return trigger.Firing{}, contracts.Errorf(contracts.Invalid, "%s finishes a real call, so it has no dry run", t.Name)
	}
	header := trigger.Header{}
	for name, value := range in.Headers {
		header.Set(name, value)
	}
	return t.Delivery(header, in.Body)
}

// NoteTriggerError keeps a refusal for whoever lists the triggers. Any other error is the infrastructure's, and is in the log.
func (s *Service) NoteTriggerError(ctx context.Context, name string, err error) {
	refusal, refused := errors.AsType[*contracts.Error](err)
	if !refused {
		return
	}
	slog.WarnContext(ctx, "nothing has come of a trigger's tick or delivery", "trigger", name, "code", string(refusal.Code))
	if err := s.record.ChangeHistory(ctx, name, func(h *trigger.History) { h.AddError(time.Now().UTC(), *refusal) }); err != nil {
		slog.WarnContext(ctx, "a trigger's error could not be stored", "trigger", name, "error", err)
	}
}
