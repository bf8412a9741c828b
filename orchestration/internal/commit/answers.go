package commit

import (
	"encoding/json"
	"fmt"

	"callyard.dev/callyard/orchestration/internal/need"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// answer looks up what a rule has asked for.
func (tx *Tx) answer(missing need.Need) (need.Answer, error) {
	ctx, task := tx.Context(), tx.Task.ID
	switch n := missing.(type) {
	case need.Call:
		return n.With(tx.Call(ctx, n.ID))
	case need.CallsSince:
		return n.With(tx.CallsSince(ctx, task, n.Event))
	case need.IdenticalCalls:
		return n.With(tx.IdenticalCalls(ctx, task, n.Identity, n.Since))
	case need.Request:
		return n.With(tx.Request(ctx, n.ID))
	case need.Excerpt:
		result, err := tx.Result(ctx, task, n.Call)
		return n.With(transcript.ExcerptAt(n.Call, result, n.Offset), err)
	case need.Chunks:
		return n.With(tx.TakeChunks(n.Claim))
	case need.Run:
		return n.With(tx.Run(ctx, n.Call))
	case need.CannedResults:
		return n.With(tx.Canned(ctx, task))
	case need.Workers:
		return n.With(tx.CountWorkers(ctx, n.Tool))
	case need.ToolUse:
		return n.With(tx.LockTool(n.Tool))
	case need.Total:
		return n.With(tx.LockTotal(n.Total, n.Key, n.Window))
	case need.Line:
		return n.With(tx.LockLine(n.Value))
	case need.CallbackKey:
		return n.With(tx.LockCallbackKey(n.Tool, n.Key))
	case need.Definition:
		return n.With(tx.committer.Catalog.Version(ctx, tx.Reader, n.Ref))
	case need.NewVersion:
		return n.With(tx.StoreVersion(n.Kind, n.Name, json.RawMessage(n.Source)))
	}
	return need.Answer{}, fmt.Errorf("nothing answers a %T", missing)
}
