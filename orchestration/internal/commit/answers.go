package commit

import (
	"context"
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/call"
	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// answer looks up what a rule has asked for.
func (tx *Tx) answer(missing need.Need) (need.Answer, error) {
	switch n := missing.(type) {
	case need.Call:
		if tx.Task.Erased { // a long task's calls go in batches, and nothing may be added to one meanwhile
			return n.With(call.Call{}, contracts.Errorf(contracts.NotFound, "there is no call %q", n.ID))
		}
		return n.With(tx.Call(tx.Context(), n.ID))
	case need.Request:
		return n.With(tx.Request(tx.Context(), n.ID))
	case need.Chunks:
		return n.With(tx.TakeChunks(n.Claim))
	case need.File:
		return n.With(tx.LockFile(n.ID))
	case need.ToolUse:
		return n.With(tx.LockTool(n.Tool))
	case need.Total:
		return n.With(tx.LockTotal(n.Total, n.Key, n.Window))
	case need.Line:
		return n.With(tx.LockLine(n.Value))
	case need.CallbackKey:
		return n.With(tx.LockCallbackKey(n.Tool, n.Key))
	case need.Token:
		return n.With(tx.LockIfNoToken(record.Account{Tenant: n.Tenant, User: n.User, Name: n.Connection}))
	case need.NewVersion:
		return n.With(tx.StoreVersion(n.Kind, n.Name, json.RawMessage(n.Source)))
	}
	return tx.committer.read(tx.Context(), tx.Reader, tx.Task.ID, missing)
}

// read answers the needs that take no lock, and whose answers are good enough for as long as the task has no new event.
func (c *Committer) read(ctx context.Context, r record.Reader, task string, missing need.Need) (need.Answer, error) {
	switch n := missing.(type) {
	case need.CallsSince:
		return n.With(r.CallsSince(ctx, task, n.Event))
	case need.IdenticalCalls:
		return n.With(r.IdenticalCalls(ctx, task, n.Identity, n.Since))
	case need.Successes:
		return n.With(r.Successes(ctx, task, n.Tool))
	case need.Past:
		return n.With(r.Past(ctx, task))
	case need.Excerpt:
		result, err := r.Result(ctx, task, n.Call)
		return n.With(transcript.ExcerptAt(n.Call, result, n.Offset), err)
	case need.TaskFile:
		return n.With(r.TaskFile(ctx, n.Task, n.ID))
	case need.Run:
		return n.With(r.Run(ctx, n.Call))
	case need.CannedResults:
		return n.With(r.Canned(ctx, task))
	case need.Workers:
		return n.With(r.CountWorkers(ctx, n.Tool))
	case need.DailyCost:
		return n.With(r.DailyCost(ctx, n.Account, n.OfUser))
	case need.Token: // a no needs the lock, and a yes is checked again at the start
		if has, err := r.HasToken(ctx, record.Account{Tenant: n.Tenant, User: n.User, Name: n.Connection}); has || err != nil {
			return n.With(has, err)
		}
	case need.TenantCost:
		return n.With(r.TenantCost(ctx, n.Tenant, n.Day))
	case need.Definition:
		return n.With(c.Catalog.Version(ctx, r, n.Ref))
	}
	return need.Answer{}, fmt.Errorf("reading does not answer a %T", missing)
}
