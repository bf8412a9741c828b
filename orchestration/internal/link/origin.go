package link

import (
	"fmt"

	"callyard.dev/callyard/contracts/api"
)

// Origin is the place on a task's page at which an argument's value stands. It is empty for a value that stands nowhere.
func (b Base) Origin(task string, o api.ArgumentOrigin) string {
	switch {
	case o.Call != "":
		return b.Task(task) + "#" + o.Call
	case o.Event != 0:
		return fmt.Sprintf("%s#e%d", b.Task(task), o.Event)
	case o.In != "":
		return b.Task(task)
	}
	return ""
}
