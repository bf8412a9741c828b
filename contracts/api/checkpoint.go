package api

import "time"

// Signed is a statement of an orchestrator that holds the audit key.
type Signed struct {
	Body      string `json:"body" doc:"JSON, exactly as it was signed."`
	Signature string `json:"signature" doc:"Ed25519 over the body, in base64."`
}

// Checkpoint is a signed statement on the tasks that have changed since the one before.
type Checkpoint struct {
	Number int64 `json:"number"`
	Signed
	DefinitionsFound string   `json:"definitions_found,omitempty" doc:"The hash that the chain of definitions has now, at the event that was signed."`
	Lost             []string `json:"lost,omitempty" doc:"The tasks that the body names, and whose head in this checkpoint is gone."`
}

// TaskState is what a checkpoint covers of a task.
type TaskState struct {
	Events int64  `json:"events"`
	Head   string `json:"head" doc:"The hash of the last event."`
	Origin string `json:"origin" doc:"A salted digest of the tenant, the agent and the kind of task. It outlasts erasure."`
	People string `json:"people" doc:"A salted digest of the user, the submitter and the context."`
	Erased bool   `json:"erased,omitempty"`
}

// SignedHead is a task as one checkpoint has it.
type SignedHead struct {
	Checkpoint int64 `json:"checkpoint"`
	TaskState
	IdleSince int64  `json:"idle_since,omitempty" doc:"In microseconds since 1970. Left out while anything is open."`
	Found     string `json:"found,omitempty" doc:"The hash that the task has now, at the event that was signed."`
}

// SignedTask is a task as it is now, with all that has been signed of it.
type SignedTask struct {
	Task      string       `json:"task"`
	Chain     *Chain       `json:"chain,omitempty" doc:"Left out if the task is gone."`
	Now       TaskState    `json:"now,omitzero"`
	UpdatedAt time.Time    `json:"updated_at,omitzero"`
	Heads     []SignedHead `json:"heads,omitempty" doc:"Oldest first."`
	Erasure   *Signed      `json:"erasure,omitempty" doc:"The receipt of the orchestrator that erased it."`
	Deletion  *Signed      `json:"deletion,omitempty" doc:"The receipt of the orchestrator whose retention deleted it."`
}

// SignedKey is a stored API key that works, with what vouches for it.
type SignedKey struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	Digest   string  `json:"digest" doc:"It covers the secret, the name, the roles, the tenant, the agents and the tools."`
	Creation *Signed `json:"creation,omitempty" doc:"The receipt of the orchestrator that created it."`
	Revived  bool    `json:"revived,omitempty" doc:"By the audit trail it has been revoked or has expired."`
}

// Verification is what a check of the signatures has found. The trail holds if there are no faults.
type Verification struct {
	Tasks    int `json:"tasks"`
	Deleted  int `json:"deleted"`  // by retention
	Unsigned int `json:"unsigned"` // tasks whose latest change is newer than the checkpoints
	// Newest is the last checkpoint as NUMBER:HASH. Keep it, and give it to the next check.
	Newest   string       `json:"newest,omitempty"`
	NewestAt time.Time    `json:"newest_at,omitzero"`
	FirstAt  time.Time    `json:"first_at,omitzero"`
	Faults   []AuditFault `json:"faults"`
}

// AuditFault is something that does not verify.
type AuditFault struct {
	// Subject is a task's or a key's id, or the word definitions or checkpoints.
	Subject string `json:"subject"`
	Problem string `json:"problem"`
}
