package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"callyard.dev/callyard/contracts"
)

const (
	defaultTimeout      = 30 * time.Second
	defaultQueueTimeout = 24 * time.Hour
	defaultAttempts     = 3
	defaultBackoff      = 500 * time.Millisecond

	maxDuration       = 365 * 24 * time.Hour
	maxTextBytes      = 64 << 10
	maxAttempts       = 100
	minCallsPerSecond = 1e-6
)

// Tool is a checked definition with its defaults filled in, and its compiled schema.
type Tool struct {
	contracts.Tool
	Schema *Schema
}

// NewTool defaults and checks a definition. Workers and the orchestrator both
// use it, so a worker fails at start on what the orchestrator would refuse.
func NewTool(def contracts.Tool) (Tool, error) {
	def.Effect = cmp.Or(def.Effect, contracts.Write)
	def.Timeout = cmp.Or(def.Timeout, contracts.ToMillis(defaultTimeout))
	def.QueueTimeout = cmp.Or(def.QueueTimeout, contracts.ToMillis(defaultQueueTimeout))
	def.Attempts = cmp.Or(def.Attempts, defaultAttempts)
	def.Backoff = cmp.Or(def.Backoff, contracts.ToMillis(defaultBackoff))
	if slices.Contains([]string{"", "null", "[]"}, string(def.Parameters)) {
		def.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	def.Callback = withDefaults(def.Callback)
	if err := cmp.Or(checkFields(def), checkCallback(def.Callback)); err != nil {
		return Tool{}, fmt.Errorf("tool %q: %w", def.Name, err)
	}
	compiled, err := Compile(def.Parameters)
	if err == nil && len(compiled.root.Types) > 0 && !slices.Contains(compiled.root.Types, "object") {
		err = errors.New("must describe an object")
	}
	if err != nil {
		return Tool{}, fmt.Errorf("tool %q: parameters: %w", def.Name, err)
	}
	def.Parameters = compiled.Source()
	return Tool{def, compiled}, nil
}

func checkFields(def contracts.Tool) error {
	switch {
	case !contracts.ValidToolName(def.Name):
		return errors.New(`a name is 1 to 128 printable characters (fewer outside ASCII), and has none of * ? [ \`)
	case !slices.Contains([]contracts.Effect{contracts.Read, contracts.Idempotent, contracts.Write}, def.Effect):
		return fmt.Errorf("effect is read, idempotent or write, not %q", def.Effect)
	case len(def.Description) > maxTextBytes || len(def.Summary) > maxTextBytes || len(def.Shorten) > maxTextBytes:
		return fmt.Errorf("description, summary and shorten may have %d bytes each", maxTextBytes)
	case min(def.Timeout, def.QueueTimeout, def.Backoff) < 0,
		max(def.Timeout, def.QueueTimeout, def.Backoff) > contracts.ToMillis(maxDuration):
		return errors.New("timeout, queue timeout and backoff must be positive, and at most a year")
	case def.Attempts < 1 || def.Attempts > maxAttempts:
		return fmt.Errorf("attempts must be between 1 and %d", maxAttempts)
	case def.MaxConcurrent < 0, def.CallsPerSecond != 0 && !(def.CallsPerSecond >= minCallsPerSecond):
		return errors.New("the limits on calls at once and calls a second must be positive")
	}
	return nil
}
