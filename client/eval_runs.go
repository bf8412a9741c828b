package client

import (
	"context"
	"iter"
	"net/http"

	"callyard.dev/callyard/contracts/api"
)

// StoreEvalRun keeps the report of an evaluation.
func (c *Client) StoreEvalRun(ctx context.Context, run api.NewEvalRun) (api.EvalRun, error) {
	return do[api.EvalRun](ctx, c, http.MethodPost, route("eval-runs"), run)
}

// EvalRunFilter selects stored runs. An empty field selects all.
type EvalRunFilter struct {
	Suite string
}

// EvalRuns yields the stored runs without their reports, newest first.
func (c *Client) EvalRuns(ctx context.Context, by EvalRunFilter) iter.Seq2[api.EvalRun, error] {
	return pages[api.EvalRun](ctx, c, route("eval-runs"), query("suite", by.Suite))
}

// EvalRun returns a stored run with its report.
func (c *Client) EvalRun(ctx context.Context, id string) (api.EvalRun, error) {
	return do[api.EvalRun](ctx, c, http.MethodGet, route("eval-runs", id), nil)
}

// CompareEvalRuns says how a stored run differs from another, its baseline.
func (c *Client) CompareEvalRuns(ctx context.Context, baseline, run string) (api.EvalComparison, error) {
	return do[api.EvalComparison](ctx, c, http.MethodGet, route("eval-runs", run, "comparison"), nil, query("baseline", baseline))
}

// DeleteEvalRun deletes a stored run. Its tasks stay.
func (c *Client) DeleteEvalRun(ctx context.Context, id string) (api.EvalRun, error) {
	return do[api.EvalRun](ctx, c, http.MethodDelete, route("eval-runs", id), nil)
}
