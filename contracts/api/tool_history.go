package api

import (
	"time"

	"callyard.dev/callyard/contracts"
)

// ToolVersion is a definition that a worker has registered.
type ToolVersion struct {
	Version    int            `json:"version"`
	CreatedAt  time.Time      `json:"created_at" doc:"When it was first registered."`
	InForce    bool           `json:"in_force,omitempty"`
	Workers    int            `json:"workers" doc:"How many serve it now."`
	Definition ToolDefinition `json:"definition" doc:"As it was registered, without what policy adds."`
	Difference string         `json:"difference,omitempty" doc:"From the version before: the hunks of a unified diff of the definition as YAML."`
}

// ToolDefinition is a tool as its worker describes it.
type ToolDefinition contracts.Tool

// ToolWorker is a worker that serves a tool.
type ToolWorker struct {
	ID      string    `json:"id"`
	Version int       `json:"version" doc:"The tool's version that it serves."`
	SeenAt  time.Time `json:"seen_at"`
}

// ToolFailure is an attempt that failed, had no effect, or whose outcome is unknown.
type ToolFailure struct {
	Task   string    `json:"task"`
	Call   string    `json:"call"`
	Tenant string    `json:"tenant,omitempty"`
	Time   time.Time `json:"time"`
	AttemptEnded
}
