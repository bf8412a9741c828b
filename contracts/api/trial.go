package api

// NewTrial is a dry run of a playbook's draft. No tool or model is called, and nobody is asked.
type NewTrial struct {
	Name      string            `json:"name,omitempty" maxLength:"1024" doc:"The file's name, for the messages about it."`
	Content   string            `json:"content" minLength:"1" doc:"One playbook, as YAML or JSON."`
	Variables map[string]string `json:"variables,omitempty" doc:"The values for ${NAME}."`
	Given     TrialData         `json:"given,omitzero" required:"false"`
}

// TrialData stands in for the world. A step is named by its id, one of its items as id[0], and its undo as "undo id".
type TrialData struct {
	Input   Value  `json:"input,omitempty"`
	Context Value  `json:"context,omitempty"`
	User    string `json:"user,omitempty" doc:"Only expressions and policy read this and the tenant. Nothing of theirs is looked up."`
	Tenant  string `json:"tenant,omitempty"`
	Agent   string `json:"agent,omitempty" doc:"The agent whose bound arguments and rules hold."`

	Results map[string]Value  `json:"results,omitempty" doc:"By step, what its tool, its user or its model gives."`
	Errors  map[string]string `json:"errors,omitempty" doc:"By step, why it fails. One that has a result too fails only once."`
	Answers map[string]string `json:"answers,omitempty" doc:"By step, what a person answers to its correction or handoff."`
	Facts   map[string]Value  `json:"facts,omitempty" doc:"By name, the facts that policy would look up."`
}

// Trial is what a playbook would do.
type Trial struct {
	Status Status      `json:"status" doc:"It is waiting if a person would be asked, and no answer is given."`
	Calls  []TrialCall `json:"calls"`
	Output Value       `json:"output,omitempty"`
	Reason string      `json:"reason,omitempty" doc:"Why it has not completed."`
}

// TrialCall is a call that the playbook would make. One that needs approval is taken to get it.
type TrialCall struct {
	Step      string `json:"step"`
	Tool      string `json:"tool"`
	Arguments Value  `json:"arguments,omitempty"`
	Verdict   string `json:"verdict,omitempty" doc:"What policy says of it, in words. Each total starts at 0."`
	Result    Value  `json:"result,omitempty"`
	Assumed   bool   `json:"assumed,omitempty" doc:"No result was given, so an empty one stands in."`
	Error     string `json:"error,omitempty"`
}
