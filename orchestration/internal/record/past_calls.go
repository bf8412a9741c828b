package record

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/call"
)

// CallFilter selects calls by when they were proposed, or one by its id. An empty field selects all.
type CallFilter struct {
	Since, Until time.Time
	Call         string
	// Origins selects nothing. It has those traced that no rule asked about.
	Origins bool
}

// Calls lists the calls of all tasks, oldest first.
func (r Reader) Calls(ctx context.Context, by CallFilter, page Page) (api.List[call.Call], error) {
	f := filter{}
	f.add("id =", by.Call)
	f.add("id >", page.Cursor)
	if !by.Since.IsZero() {
		f.add("id >=", firstID("call", by.Since))
	}
	if !by.Until.IsZero() {
		f.add("id <", firstID("call", by.Until))
	}
	f.useTenantIndex(ctx, "calls")
	calls, err := filtered(ctx, r, callFields, selectCall+f.clause("id", page), f)
	return paged(calls, page, func(c call.Call) string { return c.ID }), err
}

// The ids from [NewID] begin with the milliseconds since 1970, in this many hexadecimal digits.
const timeDigits = 12

func firstID(prefix string, at time.Time) string {
	return fmt.Sprintf("%s_%0*x", prefix, timeDigits, max(at.UnixMilli(), 0))
}

// TimeOfID says when [NewID] has made an id.
func TimeOfID(id string) time.Time {
	_, digits, _ := strings.Cut(id, "_")
	millis, _ := strconv.ParseInt(digits[:min(len(digits), timeDigits)], 16, 64)
	return time.UnixMilli(millis).UTC()
}

// EndedWith reports whether a call's result is an error with the code.
func (r Reader) EndedWith(ctx context.Context, c call.Call, code contracts.Code) (bool, error) {
	result, err := r.resultEvent(ctx, c.Task, c.ID)
	return result != nil && result.Error != nil && result.Error.Code == code, err
}

// NewestCallsSince returns the time from which there are no more than so many calls, or the zero time if there are no more in all.
func (r Reader) NewestCallsSince(ctx context.Context, count int) (time.Time, error) {
	older, err := all(ctx, r, column[string], "SELECT id FROM calls ORDER BY id DESC LIMIT 1 OFFSET $1", count)
	if len(older) == 0 {
		return time.Time{}, err
	}
	return TimeOfID(older[0]).Add(time.Millisecond), err
}
