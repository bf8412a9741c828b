package record

import (
	"context"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

// A task's past is read under its lock, so only the newest is: so many events, and so many bytes of events and of large results.
const (
	maxPastEvents = 10_000
	maxPastBytes  = 8 << 20
)

type sized[K any] struct {
	key   K
	bytes int
}

func sizedFields[K any](s *sized[K]) []any { return []any{&s.key, &s.bytes} }

// Past returns what the origins of a task's arguments are looked for in.
func (r Reader) Past(ctx context.Context, task string) (past state.Past, _ error) {
	var types []string
	for _, data := range state.PastEvents {
		types = append(types, data.EventType())
	}
	places, args := placeholders([]any{task, maxPastEvents + 1}, types)
	sizes, err := all(ctx, r, sizedFields[int64],
		"SELECT seq, octet_length(doc) FROM events WHERE task = $1 AND type IN ("+places+") ORDER BY seq DESC LIMIT $2", args...)
	if len(sizes) == 0 {
		return past, err
	}
	from, room := int64(0), maxPastBytes
	for i, event := range sizes {
		if room -= event.bytes; room < 0 || i == maxPastEvents {
			from, past.Cut = event.key+1, true
			break
		}
	}
	args[1] = from
	past.Events, err = all(ctx, r, docColumn[api.Event], "SELECT doc FROM events WHERE task = $1 AND seq >= $2 AND type IN ("+places+") ORDER BY seq", args...)
	if err != nil {
		return past, err
	}
	if past.Calls, err = r.CallsSince(ctx, task, from-1); err == nil && slices.ContainsFunc(past.Events, isExcerpt) {
		past.Results, err = r.newestResults(ctx, task)
	}
	return past, err
}

func isExcerpt(event api.Event) bool {
	switch data := event.Data.(type) {
	case *api.CallResult:
		return data.Size > 0
	case *api.CallSettled:
		return data.Size > 0
	}
	return false
}

// newestResults passes over one that does not fit, so that it takes no room from the others.
func (r Reader) newestResults(ctx context.Context, task string) (map[string]api.Value, error) {
	sizes, err := all(ctx, r, sizedFields[string],
		"SELECT id, octet_length(result) FROM results JOIN calls ON id = call_id WHERE task = $1 ORDER BY id DESC LIMIT $2", task, batch)
	var ids []string
	room := maxPastBytes
	for _, result := range sizes {
		if result.bytes <= room {
			ids, room = append(ids, result.key), room-result.bytes
		}
	}
	if len(ids) == 0 {
		return nil, err
	}
	type whole struct {
		call   string
		result []byte
	}
	places, args := placeholders(nil, ids)
	rows, err := all(ctx, r, func(w *whole) []any { return []any{&w.call, &w.result} }, "SELECT call_id, result FROM results WHERE call_id IN ("+places+")", args...)
	results := map[string]api.Value{}
	for _, row := range rows {
		results[row.call] = row.result
	}
	return results, err
}
