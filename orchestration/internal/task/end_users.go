package task

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/access"
	"callyard.dev/callyard/orchestration/internal/state"
)

// maxEndUserBytes bounds a message or an answer from a browser, since strangers write it and a model is paid to read it.
const maxEndUserBytes = 64 << 10

// EndUserFor checks that the caller could start the tasks that a token is asked for. It returns them as they act for its tenant.
func (s *Service) EndUserFor(ctx context.Context, by access.Principal, in api.NewUserToken) (access.Principal, access.EndUser, error) {
	by, err := by.ActingFor(in.Tenant)
	if err != nil {
		return by, access.EndUser{}, err
	}
	task, err := NewTask(Caller{Principal: by}, api.Origin{User: in.User, Context: in.Context})
	if err != nil {
		return by, access.EndUser{}, err
	}
	if !by.MayAsk(in.Agent) {
		return by, access.EndUser{}, contracts.Errorf(contracts.Forbidden, "%s may not use the agent %q", by.Name, in.Agent)
	}
	inForce, err := s.query.InForce(ctx)
	if err == nil {
		_, err = inForce.Agent(in.Agent)
	}
	return by, access.EndUser{User: task.User, Agent: in.Agent, Context: task.Context}, err
}

// RevokeUserToken ends one token, on every replica. A repeat changes nothing.
func (s *Service) RevokeUserToken(ctx context.Context, by access.Principal, id string) (api.MintedToken, error) {
	token, err := s.query.TokenToRevoke(ctx, by, id)
	if err != nil {
		return token, err
	}
	if err := s.record.RevokeUserToken(ctx, token, by.Name); err != nil {
		return token, err
	}
	return s.record.MintedToken(ctx, id)
}

// withToken gives an end user's new task what their token says. It leaves anyone else's as it is.
func withToken(by access.Principal, in api.NewTask) (api.NewTask, error) {
	user := by.EndUser
	if user == nil {
		return in, nil
	}
	if in.Agent != user.Agent {
		return in, contracts.Errorf(contracts.Forbidden, "this token is for the agent %q", user.Agent)
	}
	err := checkFromEndUser(by, in, "agent", "input", "time_zone")
	in.User, in.Context, in.Tenant = user.User, user.Context, by.Tenant
	return in, err
}

// checkEndUserVote comes before the rules, whose refusals name the roles that a request needs.
func checkEndUserVote(by access.Principal, request api.Request, decision api.Decision) error {
	if by.EndUser != nil && !state.IsForUser(request.Kind) {
		return contracts.Errorf(contracts.Forbidden, "this request is not for the user to decide")
	}
	return checkFromEndUser(by, decision, "decision", "answer", "comment")
}

// checkFromEndUser lists the members that an end user may send, so a new one is refused until someone adds it.
func checkFromEndUser(by access.Principal, body any, allowed ...string) error {
	if by.EndUser == nil {
		return nil
	}
	var members map[string]any
	if err := json.Unmarshal(jsonx.Must(body), &members); err != nil {
		return contracts.Errorf(contracts.Invalid, "the body cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name] != nil && !slices.Contains(allowed, name) {
			return contracts.Errorf(contracts.Forbidden, "an end user's token cannot set %s, but only %s", name, strings.Join(allowed, ", "))
		}
		if written, _ := members[name].(string); len(written) > maxEndUserBytes {
			return contracts.Errorf(contracts.TooLarge, "an end user's %s may have %d bytes", name, maxEndUserBytes)
		}
	}
	return nil
}
