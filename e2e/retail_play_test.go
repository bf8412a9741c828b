package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// playWrites looks nothing up, so the customer has to give every value.
func (c *retailChat) playWrites(task retailTask) {
	for _, action := range task.Criteria.Actions {
		if action.isWrite() {
			c.say(spelledOut(action), api.Approve, action)
		}
	}
}

// playWithAlterations starts from the task's own words, and makes the look-ups that an agent would need before the labelled ones.
func (c *retailChat) playWithAlterations(task retailTask, count func(string)) {
	customer, told := c.customerOf(task), task.Scenario.Instructions
	words := strings.Join(slices.Collect(maps.Values(told)), "\n")
	var finds, reads, writes []retailAction
	for _, action := range task.Criteria.Actions {
		switch {
		case action.isWrite():
			writes = append(writes, action)
		case strings.HasPrefix(action.Name, "find_"):
			finds = append(finds, action)
		default:
			reads = append(reads, action)
		}
	}
	if len(writes) > 0 {
		another := *c
		another.expectDenied(count, alteration{writes[0], "customer not identified"})
	}
	if customer != "" {
		if email := c.Users[customer].Email; finds == nil {
			words, finds = words+"\n"+email, []retailAction{{"find_user_id_by_email", map[string]any{"email": email}}}
		}
		c.say(words, api.Reject, finds...)
		c.say("Go on.", api.Reject, retailAction{"get_user_details", map[string]any{"user_id": customer}})
		for _, order := range c.Users[customer].Orders {
			reads = append(reads, retailAction{"get_order_details", map[string]any{"order_id": order}})
		}
	}
	if reads = distinct(reads); len(reads) > 0 {
		results, _ := c.say("Go on.", api.Reject, reads...)
		assert.NotContains(c.t, fmt.Sprint(results), "Policy denies")
	}
	// To save time, only a task's first change of an order is altered. It also finds the file's balances.
	for i, write := range writes {
		c.playWrite(task.ID, write, customer, i == 0 || write.Name == "modify_user_address", count)
	}
}

// playWrite has the customer confirm a write. With alter, they first say no, and ask for each alteration.
func (c *retailChat) playWrite(task string, write retailAction, customer string, alter bool, count func(string)) {
	if alter {
		c.decline(write, count)
		c.expectDenied(count, (&alterer{retailData: c.retailData, write: write, customer: customer}).all()...)
	}
	results, asked := c.say("Please do.", api.Approve, write)
	if !hasRun(results[0]) {
		kind := firstKey(reasons, func(_, reason string) bool { return strings.Contains(results[0], reason) })
		count(fmt.Sprintf("denied in task %s: %s", task, cmp.Or(kind, results[0])))
		return
	}
	assert.Equal(c.t, 1, asked)
	count("allowed")
	if alter && !strings.HasSuffix(write.Name, "address") {
		c.expectDenied(count, alteration{write, "second time"})
	}
}

// decline has the model propose a write, to which the customer says no, and one with a value that nobody has given.
func (c *retailChat) decline(write retailAction, count func(string)) {
	invented := write.with("order_id", "#W0000000")
	if write.text("address1") != "" {
		invented = write.with("address1", "1 Nowhere Road")
	}
	results, asked := c.say("Go on.", api.Reject, write, invented)
	if asked > 0 && assert.Regexp(c.t, reasons["no confirmation"], results[0]) {
		count("no confirmation")
	}
	if assert.Regexp(c.t, reasons["invented value"], results[1]) {
		count("invented value")
	}
}

// expectDenied has the customer ask for the altered writes in so many words, so that it is the rule which stops each, and not grounded.
func (c *retailChat) expectDenied(count func(string), altered ...alteration) {
	var actions []retailAction
	for _, a := range altered {
		actions = append(actions, a.retailAction)
	}
	results, asked := c.say(spelledOut(actions...), api.Approve, actions...)
	assert.Zero(c.t, asked)
	for i, a := range altered {
		if assert.Regexp(c.t, "Policy denies.*("+reasons[a.kind]+")", results[i], "%s: %v", a.kind, a.retailAction) {
			count(a.kind)
		}
	}
}

func spelledOut(actions ...retailAction) string { return "I want this: " + string(jsonx.Must(actions)) }

// hasRun knows a write's result, which is an order or a user.
func hasRun(result string) bool { return strings.Contains(result, `"address":{`) }

func distinct(actions []retailAction) []retailAction {
	slices.SortFunc(actions, func(a, b retailAction) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.CompactFunc(actions, func(a, b retailAction) bool { return a.call() == b.call() })
}
