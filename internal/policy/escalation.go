package policy

import (
	"strings"
	"time"

	"callyard.dev/callyard/internal/configfile"
)

// Escalate lets another role decide an approval that has waited long.
type Escalate struct {
	After configfile.Duration `json:"after" doc:"How long the request waits until then."`
	Role  string              `json:"role" doc:"The role that may then decide too."`
}

// checkTimers refuses an escalation or a reminder that would never come, or would come at once.
func checkTimers(source *configfile.File, at configfile.Path, approval Approval) {
	expires := time.Duration(approval.Expires)
	switch remind := time.Duration(approval.Remind); {
	case remind == 0:
	case expires == 0:
		source.Faultf(at.To("remind"), "is how long before the request expires a reminder goes out, so it needs expires")
	case remind >= expires:
		source.Faultf(at.To("remind"), "must be less than expires, since it is how long before the request expires a reminder goes out")
	}
	escalate := approval.Escalate
	if escalate == nil {
		return
	}
	switch after := time.Duration(escalate.After); {
	case after == 0:
		source.Faultf(at.To("escalate", "after"), "needs the time that the request waits first, such as 4h")
	case expires > 0 && after >= expires:
		source.Faultf(at.To("escalate", "after"), "must be less than expires, or the request would expire first")
	}
	switch {
	case strings.TrimSpace(escalate.Role) == "":
		source.Faultf(at.To("escalate", "role"), "needs the role that may then decide too")
	case escalate.Role == approval.Role:
		source.Faultf(at.To("escalate", "role"), "is the role that is asked from the start; name another, or use remind to ask again")
	}
}
