package record

import (
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// Result returns the whole result of one of a task's calls.
func (r Reader) Result(ctx context.Context, task, call string) (api.Value, error) {
	large, err := all(ctx, r, column[[]byte],
		"SELECT result FROM results JOIN calls ON id = call_id WHERE task = $1 AND id = $2", task, call)
	if err != nil {
		return nil, err
	}
	if len(large) == 1 {
		return large[0], nil
	}
	result, err := r.resultEvent(ctx, task, call)
	if err != nil {
		return nil, err
	}
	if result != nil && result.Error == nil {
		return result.Result, nil
	}
	return nil, contracts.Errorf(contracts.NotFound, "this task has no call with that id and a result")
}

// resultEvent is nil for a call that has none yet.
func (r Reader) resultEvent(ctx context.Context, task, call string) (*api.CallResult, error) {
	events, err := all(ctx, r, docColumn[api.Event], "SELECT doc FROM events WHERE task = $1 AND once = $2", task, resultKey(call))
	if len(events) == 0 {
		return nil, err
	}
	return events[0].Data.(*api.CallResult), nil
}

func resultKey(call string) string { return "result/" + call }

// SaveChunk keeps one part of a result until the attempt is finished.
func (tx *Tx) SaveChunk(chunk contracts.Chunk) {
	tx.exec("INSERT INTO chunks (call_id, attempt, position, data) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
		chunk.Call, chunk.Attempt, chunk.Index, chunk.Data)
}

// TakeChunks removes an attempt's chunks, and returns them in order.
func (tx *Tx) TakeChunks(claim contracts.Claim) ([][]byte, error) {
	const where = " FROM chunks WHERE call_id = $1 AND attempt = $2"
	parts, err := all(tx.ctx, tx.Reader, column[[]byte], "SELECT data"+where+" ORDER BY position", claim.Call, claim.Attempt)
	tx.exec("DELETE"+where, claim.Call, claim.Attempt)
	return parts, err
}
