package api

// CancelTasks selects the tasks that have something to stop, and match all that is given. It needs an agent, a user, a tool or a tenant.
type CancelTasks struct {
	Agent  string `json:"agent,omitempty" minLength:"1"`
	User   string `json:"user,omitempty" minLength:"1"`
	Tool   string `json:"tool,omitempty" minLength:"1" doc:"Tasks with an open call to this tool or playbook."`
	Tenant string `json:"tenant,omitempty" minLength:"1" maxLength:"256" doc:"The default is the caller's. Only a caller who has none may name another."`
	DryRun bool   `json:"dry_run,omitempty" doc:"List the tasks, and cancel none."`
	Cursor string `json:"cursor,omitempty" doc:"The next of the previous answer. Go on until there is none, also after an answer with no items."`
}

// CancelledTask is a task that a [CancelTasks] has cancelled, or in a dry run would.
type CancelledTask struct {
	ID     string `json:"id"`
	Agent  string `json:"agent,omitempty"`
	User   string `json:"user,omitempty"`
	Tenant string `json:"tenant,omitempty"`
	Was    Status `json:"was" doc:"Its status before. A task that had ended still had something open, such as a reminder."`
}
