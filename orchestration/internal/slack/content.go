package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/link"
	"callyard.dev/callyard/orchestration/internal/query"
)

// The bytes of each part. Slack takes 3,000 characters in a section, and about 12,000 in a message.
const (
	argumentBytes = 2900
	factBytes     = 1500
	summaryBytes  = 1000
	partBytes     = 600
	fieldBytes    = 150
)

const tooLongToApprove = "The arguments are too long for Slack, and have been cut. Open the request in Callyard to approve it."

// stubOf says only what stays true, since a crash can leave it as it is for good.
func stubOf(request api.Request, links link.Base) content {
	title := "Request for approval: " + request.Tool
	return content{title, []slackapi.Block{slackapi.NewSectionBlock(plain(fit(title, fieldBytes)), nil, nil), footer(api.Request{ID: request.ID}, links)}}
}

// contentOf is a request's whole message.
func contentOf(view query.ChannelView, links link.Base) content {
	c := content{title: headingOf(view) + ": " + view.Tool}
	c.blocks = []slackapi.Block{slackapi.NewHeaderBlock(plain(fit(c.title, fieldBytes-len("…"))))}
	if view.Erased {
		c.section("", partBytes, "The task has been erased, and what this message showed has been removed.")
		return c
	}
	c.section("", summaryBytes, view.Summary)
	if view.Reason != "" {
		c.section("Why", partBytes, view.Reason)
	}
	c.blocks = append(c.blocks, slackapi.NewSectionBlock(nil, fieldsOf(view), nil))
	cut := c.addArguments(view)
	c.section("Facts", factBytes, members(view.Facts)...)
	c.section("Totals, with this call", partBytes, members(view.Totals)...)
	c.section("Changed since the earlier votes", partBytes, each(view.Changes, func(change api.FactChange) string {
		return fmt.Sprintf("%s.%s was %s, and is now %s", change.Fact, change.Member, change.Was, change.Is)
	})...)
	var files []string
	for _, file := range view.Files {
		files = append(files, fmt.Sprintf("%s (%d bytes)", cmp.Or(file.Name, "A file with no name"), file.Size))
	}
	c.section("Files", partBytes, files...)
	c.section("", summaryBytes, slices.Concat([]string{standingOf(view)}, each(view.Votes, describeVote))...)
	if view.Status == api.Open {
		c.addButtons(view.ID, cut)
	}
	c.blocks = append(c.blocks, footer(view.Request, links))
	return c
}

func (c *content) addArguments(view query.ChannelView) (cut bool) {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(view.Arguments, &arguments) // admitted arguments are an object
	return c.section("Arguments", argumentBytes, members(arguments)...)
}

// addButtons offers no approval of what nobody can read. A request never changes, so its id stands for the arguments that are shown.
func (c *content) addButtons(request string, cut bool) {
	buttons := []slackapi.BlockElement{
		slackapi.NewButtonBlockElement(string(api.Approve), request, plain("Approve")).WithStyle(slackapi.StylePrimary),
		slackapi.NewButtonBlockElement(string(api.Reject), request, plain("Reject")).WithStyle(slackapi.StyleDanger),
	}
	if cut {
		c.section("", partBytes, tooLongToApprove)
		buttons = buttons[1:]
	}
	c.blocks = append(c.blocks, slackapi.NewActionBlock("", buttons...))
}

var headings = map[api.RequestStatus]string{
	api.Open: "Approval needed", api.Approved: "Approved", api.Rejected: "Rejected", api.Edited: "Edited", api.Expired: "Expired", api.Withdrawn: "Withdrawn",
}

func headingOf(view query.ChannelView) string {
	switch {
	case view.Erased:
		return "Erased"
	case view.Lapsed:
		return "Approval lapsed"
	case view.Status == api.Open && view.Escalation.Reached:
		return "Escalated"
	}
	return cmp.Or(headings[view.Status], "Closed")
}

func standingOf(view query.ChannelView) string {
	approvals := len(slices.DeleteFunc(slices.Clone(view.Votes), func(vote api.Vote) bool { return vote.Decision != api.Approve }))
	tally := fmt.Sprintf("Approvals: %d of %d.", approvals, max(view.Quorum, 1))
	switch {
	case view.Lapsed:
		return tally + " They no longer suffice, since a fact or the policy has changed. A new request asks again."
	case view.Status == api.Edited:
		return tally + " An approver has changed the arguments, so these will not run. The new ones have a request of their own."
	case view.Status == api.Expired:
		return tally + " The time ran out, so the call was rejected."
	case view.Status == api.Withdrawn:
		return tally + " The call no longer waits for a decision."
	case view.Replaces != "":
		return tally + " This replaces an earlier request."
	}
	return tally
}

func describeVote(vote api.Vote) string {
	line := "Approved by " + vote.By
	if vote.Decision != api.Approve {
		line = "Rejected by " + vote.By
	}
	if vote.Comment != "" {
		line += ": " + vote.Comment
	}
	return line
}

func fieldsOf(view query.ChannelView) (fields []*slackapi.TextBlockObject) {
	deciders := "Any approver"
	if view.Role != "" {
		deciders = "The role " + view.Role
		if view.Escalation.Reached {
			deciders += ", or now " + view.Escalation.Role
		}
	} else if view.Escalation.Reached {
		deciders += ", and now " + view.Escalation.Role + " is asked"
	}
	if view.NotSubmitter {
		deciders += ", but not who asked"
	}
	for _, field := range [][2]string{
		{"Who decides", deciders}, {"Rule", view.Rule}, {"Agent", view.Agent}, {"User", view.User}, {"Submitter", view.Submitter}, {"Tenant", view.Tenant},
	} {
		if field[1] != "" {
			fields = append(fields, plain(field[0]+": "+fit(field[1], fieldBytes)))
		}
	}
	return fields
}

// footer is the only text that Slack formats, and has only Callyard's own words.
func footer(request api.Request, links link.Base) slackapi.Block {
	line := fmt.Sprintf("<%s|Open in Callyard>", escape(links.Request(request.ID)))
	if at := request.ExpiresAt; request.Status == api.Open && !at.IsZero() {
		line += fmt.Sprintf(" · Expires <!date^%d^{date_short_pretty} at {time}|%s UTC>", at.Unix(), at.UTC().Format(time.DateTime))
	}
	return slackapi.NewContextBlock("", slackapi.NewTextBlockObject(slackapi.MarkdownType, line, false, true))
}

func each[T any](items []T, describe func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, describe(item))
	}
	return lines
}
