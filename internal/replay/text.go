package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/ruleset"
	"callyard.dev/callyard/internal/text"
)

// headings have the singular and the plural.
var headings = map[Kind][2]string{
	ApprovalSaved:     {"approval saved", "approvals saved"},
	NewlyAllowed:      {"denied call would run", "denied calls would run"},
	NewlyAsked:        {"denied call would go to an approver", "denied calls would go to an approver"},
	NewlyDenied:       {"more call would be denied", "more calls would be denied"},
	ApprovalAdded:     {"more approval needed", "more approvals needed"},
	OtherApprovers:    {"approval would need other votes", "approvals would need other votes"},
	ConfirmationSaved: {"confirmation saved", "confirmations saved"},
	ConfirmationAdded: {"more confirmation needed", "more confirmations needed"},
	NotJudged:         {"call cannot be judged", "calls cannot be judged"},
}

func counted(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return fmt.Sprint(n, " ", plural)
}

// String has a paragraph for each kind of change.
func (r Report) String() string {
	var paragraphs []string
	for _, lines := range r.paragraphs(r.Since.Local().Format("2006-01-02 15:04")) {
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}

// Paragraphs are for a page, whose reader may be in any time zone. Each has a heading, and then its other lines.
func (r Report) Paragraphs() [][]string {
	return r.paragraphs(r.Since.UTC().Format("2 Jan 2006, 15:04 UTC"))
}

func (r Report) paragraphs(since string) [][]string {
	if r.Calls == 0 {
		return [][]string{{"No call is on record since " + since + "."}}
	}
	paragraphs := [][]string{{fmt.Sprintf("%s since %s, and no change for %d.", counted(r.Calls, "call", "calls"), since, r.Unchanged)}}
	for _, change := range r.Changes {
		paragraphs = append(paragraphs, change.lines())
	}
	return paragraphs
}

func (c Change) lines() []string {
	lines := []string{counted(c.Calls, headings[c.Kind][0], headings[c.Kind][1]) + c.whatPeopleDecided()}
	for _, cause := range slices.SortedStableFunc(slices.Values(c.Causes), func(a, b Cause) int { return cmp.Compare(b.Calls, a.Calls) }) {
		why := cmp.Or(cause.Rule, "no rule matches")
		if cause.Fault != "" {
			why = strings.TrimSpace(cause.Rule + " " + ruleset.Short(cause.Fault))
		}
		lines = append(lines, fmt.Sprintf("  %d × %s: %s", cause.Calls, text.Line(cause.Tool), why))
	}
	for _, e := range c.Examples {
		line := fmt.Sprintf("    %s  %s %s", e.Call, text.Line(e.Tool), ruleset.Short(e.Arguments))
		if c.Kind == OtherApprovers {
			line += "  " + e.Now.Terms()
		} else if e.Decision != "" {
			line += "  " + string(e.Decision)
		}
		lines = append(lines, line)
	}
	if more := c.Calls - len(c.Examples); more > 0 {
		lines = append(lines, fmt.Sprintf("    and %d more", more))
	}
	return lines
}

func (c Change) whatPeopleDecided() string {
	were := func(status api.RequestStatus) string {
		if c.Decisions[status] == 0 {
			return "none was " + string(status)
		}
		return counted(c.Decisions[status], "was ", "were ") + string(status)
	}
	switch c.Kind {
	case NewlyDenied:
		return ", of which " + were(api.Approved) + " by a person"
	case ApprovalSaved:
		decided := ", of which " + were(api.Rejected) + " by a person"
		if c.Decisions[api.Edited] > 0 {
			decided += ", and " + were(api.Edited)
		}
		if undecided := c.Calls - c.Decisions[api.Approved] - c.Decisions[api.Rejected] - c.Decisions[api.Edited]; undecided > 0 {
			decided += fmt.Sprintf("; nobody has decided %d", undecided)
		}
		return decided
	}
	return ""
}
