package toolfile

import (
	"cmp"
	"slices"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/configfile"
	"callyard.dev/callyard/internal/failurecodes"
)

// settings are what a file may say about any tool, wherever that comes from.
type settings struct {
	Effect       contracts.Effect    `json:"effect" enum:"read,idempotent,write"`
	FailureCodes failurecodes.List   `json:"failure_codes" doc:"The exit statuses, HTTP statuses or MCP isError that mean that nothing was changed. After any other, the outcome is unknown."`
	Summary      string              `json:"summary"`
	Untrusted    bool                `json:"untrusted"`
	Sensitive    []string            `json:"sensitive"`
	Timeout      configfile.Duration `json:"timeout"`
	QueueTimeout configfile.Duration `json:"queue_timeout"`
	Retry        struct {
		Attempts int                 `json:"attempts"`
		Backoff  configfile.Duration `json:"backoff"`
	} `json:"retry"`
	MaxConcurrent  int     `json:"max_concurrent"`
	CallsPerSecond float64 `json:"calls_per_second"`

	Connection string `json:"connection" doc:"A connection in the orchestrator's file. Each call runs with the user's own token for it."`

	Callback *callback `json:"callback" doc:"The tool may accept a call, and finish it later."`
	Shorten  string    `json:"shorten" doc:"CEL over result and args: what a model reads in place of the result."`
}

// over returns the tool with the settings that are given in place of its own.
func (s settings) over(tool contracts.Tool) contracts.Tool {
	tool.Effect = cmp.Or(s.Effect, tool.Effect)
	tool.Summary = cmp.Or(s.Summary, tool.Summary)
	tool.Untrusted = tool.Untrusted || s.Untrusted
	tool.Sensitive = slices.Concat(tool.Sensitive, s.Sensitive)
	tool.Timeout = cmp.Or(millis(s.Timeout), tool.Timeout)
	tool.QueueTimeout = cmp.Or(millis(s.QueueTimeout), tool.QueueTimeout)
	tool.Attempts = cmp.Or(s.Retry.Attempts, tool.Attempts)
	tool.Backoff = cmp.Or(millis(s.Retry.Backoff), tool.Backoff)
	tool.MaxConcurrent = cmp.Or(s.MaxConcurrent, tool.MaxConcurrent)
	tool.CallsPerSecond = cmp.Or(s.CallsPerSecond, tool.CallsPerSecond)
	tool.Connection = cmp.Or(s.Connection, tool.Connection)
	tool.Callback, tool.Shorten = cmp.Or(s.Callback.onTheWire(), tool.Callback), cmp.Or(s.Shorten, tool.Shorten)
	return tool
}
