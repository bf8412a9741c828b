package engine

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts"
)

func TestAToolWithAConnectionDoesNotRunWithoutAToken(t *testing.T) {
	tool := NewTool(contracts.Tool{Name: "calendar", Connection: "google"}, func(context.Context, json.RawMessage) (json.RawMessage, error) {
		t.Error("the handler ran")
		return nil, nil
	})
	finish := tool.Attempt(t.Context(), Call{}, []byte(`{}`), time.Minute)
	assert.Equal(t, contracts.NoEffect, finish.Outcome)
	assert.False(t, finish.TokenRefused)
	assert.Contains(t, finish.Error.Message, `the connection "google"`)
}
