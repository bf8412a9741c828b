package link

import (
	"fmt"

	"callyard.dev/callyard/contracts/api"
)

// Origin is the place on a task's page at which an argument's value stands. It is empty for a value that stands nowhere.
func (b Base) Origin(task string, o api.ArgumentOrigin) string {
	// The page of a long task has only some of its events. For a short one, through changes nothing.
	page := fmt.Sprintf("%s?through=%d", b.Task(task), o.Event+500)
	switch {
	case o.Call != "":
		return page + "#" + o.Call
	case o.Event != 0:
		return fmt.Sprintf("%s#e%d", page, o.Event)
	case o.In != "":
		return b.Task(task)
	}
	return ""
}
