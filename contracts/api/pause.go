package api

// Paused is the answer to a [NewPause].
type Paused struct {
	Pause
	Warnings []string `json:"warnings,omitempty" doc:"The names that match no tool or agent. The pause holds all the same."`
}

// PauseChange is who has started or ended a pause, and why.
type PauseChange struct {
	Pause  string   `json:"pause"`
	Tools  []string `json:"tools,omitempty"`
	Agents []string `json:"agents,omitempty"`
	By     string   `json:"by"`
	Reason string   `json:"reason,omitempty"`
}

// PauseStarted says that matching calls no longer start. Only the audit trail has it.
type PauseStarted PauseChange

// PauseEnded says that someone has resumed the calls. Only the audit trail has it.
type PauseEnded PauseChange

func (*PauseStarted) EventType() string { return "pause.started" }
func (*PauseEnded) EventType() string   { return "pause.ended" }
