package record

import (
	"bytes"
	"context"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// SaveResult keeps a result that its call.result event does not hold whole.
func (tx *Tx) SaveResult(call string, result api.Value) {
	tx.exec("INSERT INTO results (call_id, result) VALUES ($1, $2)", call, []byte(result))
}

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
	events, err := all(ctx, r, docColumn[api.Event], "SELECT doc FROM events WHERE task = $1 AND once = $2", task, resultKey(call))
	if err != nil {
		return nil, err
	}
	if len(events) == 1 {
		if result := events[0].Data.(*api.CallResult); result.Error == nil {
			return result.Result, nil
		}
	}
	return nil, contracts.Errorf(contracts.NotFound, "this task has no call with that id and a result")
}

func resultKey(call string) string { return "result/" + call }

// SaveChunk keeps one part of a result until the attempt is finished.
func (tx *Tx) SaveChunk(chunk contracts.Chunk) {
	tx.exec("INSERT INTO chunks (call_id, attempt, position, data) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
		chunk.Call, chunk.Attempt, chunk.Index, chunk.Data)
}

// TakeChunks removes an attempt's chunks, and returns them joined, with their number.
func (tx *Tx) TakeChunks(claim contracts.Claim) ([]byte, int, error) {
	const where = " FROM chunks WHERE call_id = $1 AND attempt = $2"
	parts, err := all(tx.ctx, tx.Reader, column[[]byte], "SELECT data"+where+" ORDER BY position", claim.Call, claim.Attempt)
	tx.exec("DELETE"+where, claim.Call, claim.Attempt)
	return bytes.Join(parts, nil), len(parts), err
}
