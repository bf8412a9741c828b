package cli

import (
	"io"
	"maps"
	"slices"
	"time"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/text"
)

// printRequest shows all that a decision needs.
func printRequest(w io.Writer, request api.Request) {
	line := func(name, value string) {
		if value != "" {
			say(w, "%-10s %s", name, text.Line(value))
		}
	}
	say(w, "%s (%s, %s) of %s", request.ID, request.Kind, request.Status, request.Task)
	line("summary", request.Summary)
	printToolQuestion(w, "wants      ", request.ToolQuestion)
	line("link", request.Link)
	line("reason", request.Reason)
	line("call", request.Tool+" "+string(request.Arguments))
	for _, file := range request.Files {
		line("file", describeFile(file))
	}
	for _, name := range slices.Sorted(maps.Keys(request.Facts)) {
		line("fact", name+" is "+string(request.Facts[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(request.Totals)) {
		line("total", name+" is "+string(request.Totals[name])+" with this call")
	}
	printFactChanges(w, "changed    ", request.Changes)
	if request.Rule != "" {
		say(w, "%-10s %s, in version %d of the policies", "rule", request.Rule, request.PolicyVersion)
	}
	line("replaces", request.Replaces)
	line("role", request.Role)
	if request.Escalation.Reached {
		line("escalated", "to the role "+request.Escalation.Role)
	}
	if request.SlackProblem != "" {
		line("slack", request.SlackChannel+", but "+request.SlackProblem)
	} else {
		line("slack", request.SlackChannel)
	}
	for _, vote := range request.Votes {
		line("vote", string(vote.Decision)+" by "+voter(vote.By, vote.Via)+" "+vote.Comment)
	}
	if request.Status == api.Open && !request.ExpiresAt.IsZero() {
		line("expires", request.ExpiresAt.Local().Format(time.DateTime))
	}
}

func printFactChanges(w io.Writer, prefix string, changes []api.FactChange) {
	for _, change := range changes {
		say(w, "%s%s", prefix, text.Line(change.Fact+"."+change.Member+" was "+string(change.Was)+", and is now "+string(change.Is)))
	}
}

func voter(name, via string) string {
	if via == "" {
		return name
	}
	return name + " (via " + via + ")"
}
