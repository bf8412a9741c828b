package api

import "callyard.dev/callyard/contracts"

// AuditEntry is an event that says who asked for, allowed or did something.
type AuditEntry struct {
	Task       string `json:"task" doc:"For a change of an agent, the policies or a playbook, and for a pause, it is the word definitions."`
	Agent      string `json:"agent,omitempty"`
	User       string `json:"user,omitempty"`
	Tenant     string `json:"tenant,omitempty"`
	Submitter  string `json:"submitter,omitempty"`
	Evaluation bool   `json:"evaluation,omitempty" doc:"The task is an evaluation, whose people are played."`
	Event      Event  `json:"event"`
	Hash       string `json:"hash" doc:"It covers this event and all the task's earlier ones."`
}

// Chain is the result of checking one task's events.
type Chain struct {
	Task   string `json:"task"`
	Events int64  `json:"events"`
	Head   string `json:"head" doc:"The hash of the last event."`
	// AlteredAt is 0 if the chain holds.
	AlteredAt   int64  `json:"altered_at,omitempty" doc:"The seq of the first event that was altered or is missing."`
	AlteredFile string `json:"altered_file,omitempty" doc:"Set if that event is intact, but the bytes of this file of it are altered or missing."`
}

// ExportedTask is all that is stored of a task.
type ExportedTask struct {
	Task     Task             `json:"task"`
	Events   []Event          `json:"events"`
	Requests []Request        `json:"requests"`
	Results  map[string]Value `json:"results,omitempty" doc:"By call, the results of which the events hold only excerpts."`
	Files    []ExportedFile   `json:"files,omitempty"`
}

// ExportedFile is one of a task's files.
type ExportedFile struct {
	contracts.File
	Data []byte `json:"data,omitempty" doc:"The bytes. Past the first 64 MiB of a task they are left out, and are to be fetched by the id."`
}

// Erasure says how many tasks were erased.
type Erasure struct {
	Tasks       int  `json:"tasks"`
	Connections int  `json:"connections,omitempty" doc:"How many of the user's connections were removed."`
	Pending     bool `json:"pending,omitempty" doc:"Another program is reading the SQLite file, or the bucket of the files does not answer, so erased bytes are still stored. They go as soon as they can. Erase again to check."`
}
