package api

// NewUndo asks that what a task has done be taken back.
type NewUndo struct {
	DryRun bool `json:"dry_run,omitempty" doc:"Judge the undo calls and report them, but run none that could change something."`
}

// UndoReport is the output of a task that undoes another.
type UndoReport struct {
	Task      string      `json:"task" doc:"The task that was to be undone."`
	Remaining int         `json:"remaining" doc:"How many of its calls are still in effect, or may be. A dry run counts those that would be."`
	Calls     []UndoEntry `json:"calls" doc:"Each of its calls that has changed something, or may have, the latest first."`
}

// UndoEntry says what has become of one call of the task that was to be undone.
type UndoEntry struct {
	Call     string     `json:"call"`
	Tool     string     `json:"tool"`
	Step     string     `json:"step,omitempty" doc:"The step of a playbook that made the call."`
	Status   UndoStatus `json:"status" enum:"undone,planned,already_undone,failed,no_undo,bad_arguments,unknown_outcome,running,erased,postponed"`
	Reason   string     `json:"reason,omitempty" doc:"Why the call remains."`
	UndoTool string     `json:"undo_tool,omitempty"`
	UndoCall string     `json:"undo_call,omitempty" doc:"The call that was made to take it back, by this task or earlier."`
}

// UndoStatus says whether a call has been taken back, and if not, what is in the way.
type UndoStatus string

// A dry run has UndoPlanned in the place of UndoDone.
const (
	UndoDone           UndoStatus = "undone"
	UndoPlanned        UndoStatus = "planned"
	UndoDoneBefore     UndoStatus = "already_undone"
	UndoFailed         UndoStatus = "failed"
	UndoNotDeclared    UndoStatus = "no_undo"
	UndoBadArguments   UndoStatus = "bad_arguments"
	UndoUnknownOutcome UndoStatus = "unknown_outcome"
	UndoStillRunning   UndoStatus = "running"
	UndoErased         UndoStatus = "erased"
	UndoPostponed      UndoStatus = "postponed"
)

// Remains reports whether the call is still in effect, or may be.
func (s UndoStatus) Remains() bool { return s != UndoDone && s != UndoPlanned && s != UndoDoneBefore }

// UndoStarted links a task to one that undoes it. Both have the event.
type UndoStarted struct {
	Task      string `json:"task"`
	UndoTask  string `json:"undo_task"`
	Submitter string `json:"submitter" doc:"Who has asked for it."`
}

func (*UndoStarted) EventType() string { return "undo.started" }
