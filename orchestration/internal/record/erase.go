package record

import (
	"errors"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/state"
)

// erase removes the content that is stored beside a task's own row.
func (tx *Tx) erase(task state.Task) error {
	err := tx.eachChained(tx.ctx, task.ID, task.LastEvent, func(row chained) {
		kept := asErased(row.doc)
		tx.exec("UPDATE events SET doc = $3, person = $4 WHERE task = $1 AND seq = $2", task.ID, row.seq, encode(kept), api.Text(kept.Data["by"]))
	})
	requests, requestsErr := tx.RequestsOf(tx.ctx, task.ID)
	for _, request := range requests {
		request.Arguments, request.Summary, request.Reason, request.Choices = nil, "", "", nil
		request.Facts, request.Totals, request.Changes = nil, nil, nil
		for i := range request.Votes {
			request.Votes[i].Comment, request.Votes[i].Answer = "", ""
		}
		tx.saveRequest(request)
	}
	tx.exec("UPDATE tasks SET end_user = '', context = '', submitter = $2 WHERE id = $1", task.ID, task.Submitter)
	tx.exec("DELETE FROM calls WHERE task = $1", task.ID)
	// What the task has added to totals stays, or asking to be forgotten would lift a cap.
	tx.exec("DELETE FROM total_keys WHERE task = $1", task.ID)
	tx.exec("DELETE FROM canned_results WHERE task = $1", task.ID)
	// The keys stay, or a repeat would do the work again and bring the content back.
	tx.exec("UPDATE idempotency_keys SET body_digest = '' WHERE task = $1", task.ID)
	tx.exec("DELETE FROM joins WHERE task = $1", task.ID)
	tx.needCheckpoint()
	return errors.Join(err, requestsErr)
}
