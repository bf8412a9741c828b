package api

import "time"

// Apply stores the agents, policies and playbooks of a file as new versions.
type Apply struct {
	Name      string            `json:"name,omitempty" maxLength:"1024" doc:"The file's name, for the messages about it."`
	Content   string            `json:"content" minLength:"1" doc:"YAML or JSON."`
	Variables map[string]string `json:"variables,omitempty" doc:"The values for ${NAME}. The server's own environment is never read."`
	DryRun    bool              `json:"dry_run,omitempty" doc:"Check, and store nothing."`
}

// Definition is one version of an agent, the policies or a playbook, as someone put it in force.
type Definition struct {
	Kind    string    `json:"kind" enum:"agent,policy,playbook"`
	Name    string    `json:"name"`
	Version int       `json:"version" doc:"0 is a removal."`
	Owner   string    `json:"owner" enum:"file,apply"`
	By      string    `json:"by,omitempty"`
	Time    time.Time `json:"time"`
	Content Value     `json:"content,omitempty"`
	// Unchanged is set in the answer to an Apply.
	Unchanged bool `json:"unchanged,omitempty"`
}

// Restore puts an earlier version in force again.
type Restore struct {
	Version int `json:"version"`
}
