package query

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/orchestration/internal/state"
)

// addHistory adds what the other requests of a call say about one of them.
func (s *Service) addHistory(ctx context.Context, request *api.Request, task state.Task) error {
	all, err := s.record.RequestsOf(ctx, task.ID)
	all = slices.DeleteFunc(all, func(other api.Request) bool { return other.Call != request.Call })
	at := slices.IndexFunc(all, func(other api.Request) bool { return other.ID == request.ID })
	if at < 0 {
		return err
	}
	earlier, later := all[:at], all[at+1:]
	if len(later) > 0 {
		request.Next = later[0].ID
	}
	request.Votes = slices.Clone(request.Votes)
	for i, vote := range request.Votes {
		request.Votes[i].Lapsed = hasLapsed(vote, *request, later)
	}
	for _, other := range earlier {
		if other.Kind == api.KindOutcome && request.Kind == api.KindOutcome {
			request.Retried = slices.DeleteFunc(other.Votes, func(vote api.Vote) bool { return vote.Decision != api.SettleRetry })
		}
	}
	edited := slices.DeleteFunc(slices.Clone(all[:at+1]), func(other api.Request) bool { return other.Status != api.Edited })
	if len(edited) == 0 || task.Erased {
		return nil
	}
	// Each edit has closed one request, so they are in the same order.
	events, err := s.record.EventsUnderAny(ctx, task.ID, &api.CallEdited{})
	for _, event := range events {
		if n := len(request.Edits); event.Call == request.Call && n < len(edited) {
			edit := event.Data.(*api.CallEdited)
			request.Edits = append(request.Edits, api.Edit{By: edit.By, Time: event.Time, Request: edited[n].ID, Changes: changesOf("", edited[n].Arguments, edit.Arguments)})
		}
	}
	return err
}

// changesOf looks into objects, and takes any other value whole.
func changesOf(path string, was, is json.RawMessage) []api.ArgumentChange {
	changes := []api.ArgumentChange{}
	var before, after map[string]json.RawMessage
	if json.Unmarshal(was, &before) != nil || json.Unmarshal(is, &after) != nil || before == nil || after == nil {
		var a, b any
		if jsonx.Unmarshal(was, &a) != nil || jsonx.Unmarshal(is, &b) != nil || !jsonx.Equal(a, b) {
			changes = append(changes, api.ArgumentChange{Path: path, Was: was, Is: is})
		}
		return changes
	}
	if path != "" {
		path += "."
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		changes = append(changes, changesOf(path+name, before[name], after[name])...)
	}
	return changes
}
