package record

import (
	"context"

	"callyard.dev/callyard/contracts/api"
)

// Evaluation is what a task keeps of its [api.Evaluation]. The canned results may be large, so they are apart.
type Evaluation struct {
	// Agent is set if the task's agent is not the one in force.
	Agent *Ref `json:"agent,omitempty"`
	// Tools has the version of each inline tool.
	Tools       map[string]int `json:"tools,omitempty"`
	Run         []string       `json:"run,omitempty"`
	StopAtCalls bool           `json:"stop_at_calls,omitempty"`
	// Granted, if the submitter may call only some tools, has their patterns.
	Granted []string `json:"granted,omitempty"`
	// Used has the indexes of the canned results that have been given.
	Used []int `json:"used,omitempty"`
}

// SaveCanned stores the task's canned results.
func (tx *Tx) SaveCanned(results []api.CannedResult) {
	tx.exec("INSERT INTO canned_results (task, doc) VALUES ($1, $2)", tx.Task.ID, encode(results))
}

// Canned reads what SaveCanned has stored.
func (r Reader) Canned(ctx context.Context, task string) ([]api.CannedResult, error) {
	return one(ctx, r, "evaluation", docColumn[[]api.CannedResult], "SELECT doc FROM canned_results WHERE task = $1", task)
}
