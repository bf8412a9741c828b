package api

// CancelTasks selects the tasks that have something to stop, and match all that is given. It needs an agent, a user or a tool.
type CancelTasks struct {
	Agent  string `json:"agent,omitempty" minLength:"1"`
	User   string `json:"user,omitempty" minLength:"1"`
	Tool   string `json:"tool,omitempty" minLength:"1" doc:"Tasks with an open call to this tool or playbook."`
	DryRun bool   `json:"dry_run,omitempty" doc:"List the tasks, and cancel none."`
	Cursor string `json:"cursor,omitempty" doc:"The next of the previous answer. Go on until there is none, also after an answer with no items."`
}

// CancelledTask is a task that a [CancelTasks] has cancelled, or in a dry run would.
type CancelledTask struct {
	ID    string `json:"id"`
	Agent string `json:"agent,omitempty"`
	User  string `json:"user,omitempty"`
	Was   Status `json:"was" doc:"Its status before. A task that had ended still had something open, such as a reminder."`
}
