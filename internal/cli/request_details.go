package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts/api"
	argorigin "callyard.dev/callyard/internal/origin"
	"callyard.dev/callyard/internal/text"
)

// continued marks a value's further lines, so that none can pass for a line of its own.
var continued = strings.NewReplacer("\r\n", "\n         | ", "\n", "\n         | ")

// printRequest shows all that a decision needs.
func printRequest(w io.Writer, request api.Request) {
	line := func(name, value string) {
		if value != "" {
			say(w, "%-10s %s", name, continued.Replace(value))
		}
	}
	say(w, "%s (%s, %s) of %s", request.ID, request.Kind, request.Status, request.Task)
	line("summary", request.Summary)
	printToolQuestion(w, "wants      ", request.ToolQuestion)
	line("link", request.Link)
	line("reason", request.Reason)
	line("agent", request.Agent)
	for _, message := range request.Messages {
		line("message", strings.TrimPrefix(message.By+": ", ": ")+message.Text)
	}
	line("call", request.Tool+" "+string(request.Arguments))
	for _, o := range request.Origins {
		line("origin", strings.TrimSpace(fmt.Sprintf("%s: %s, %s %s", o.Path, o.Origin, argorigin.InWords(o), o.Link)))
	}
	for _, edit := range request.Edits {
		for _, change := range edit.Changes {
			line("edit", fmt.Sprintf("%s changed %s from %s to %s", edit.By, change.Path, cmp.Or(string(change.Was), "nothing"), cmp.Or(string(change.Is), "nothing")))
		}
	}
	for _, vote := range request.Retried {
		line("retried", "on the order of "+vote.By+", and its outcome is unknown again")
	}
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
	line("when", request.Condition)
	line("replaces", request.Replaces)
	line("next", request.Next)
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
		name := "vote"
		if vote.Lapsed {
			name = "lapsed"
		}
		line(name, string(vote.Decision)+" by "+voter(vote.By, vote.Via)+" "+vote.Comment)
	}
	if outcome := request.Outcome; outcome != nil {
		line("outcome", strings.ReplaceAll(outcome.State, "_", " "))
		line("result", string(outcome.Result))
		if outcome.Error != nil {
			line("error", cmp.Or(outcome.Error.Message, string(outcome.Error.Code)))
		}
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
