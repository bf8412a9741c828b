package recheck

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/wholevalue"
	"callyard.dev/callyard/orchestration/internal/model"
)

// conversation judges values by where their words stand.
type conversation struct {
	// message is the user's latest. Only it can speak for a new value.
	message words
	// user has all of the user's messages.
	user words
	// all adds the instructions, replies and results. A value that stands there is left alone.
	all words
	// written is the same as all, for the many ways in which people write a number.
	written *wholevalue.Text
}

func newConversation(prompt model.Prompt) conversation {
	var messages, others []string
	for _, entry := range prompt.Entries {
		if entry.IsMessage() {
			messages = append(messages, entry.Text)
			continue
		}
		others = append(append(others, entry.Text), entry.Results...)
		if entry.Reply != nil {
			others = append(others, entry.Reply.Text)
		}
	}
	all := slices.Concat(messages, others, []string{ownInstructions(prompt)})
	return conversation{wordsOf(messages[len(messages)-1]), wordsOf(messages...), wordsOf(all...), wholevalue.NewText(all...)}
}

func (c conversation) knows(name string, value any) bool {
	number, isNumber := value.(json.Number)
	return c.all.support(name, value) || isNumber && c.written.Has(wholevalue.Of(number.String()))
}

// guesses counts the required values that stand nowhere. False and 0 are none, since they are what a model writes for silence.
func (c conversation) guesses(calls ...call) (count int) {
	for _, each := range calls {
		for _, name := range each.tool.Schema.Required() {
			eachLeaf(name, each.arguments[name], func(name string, leaf any) {
				if leaf != false && leaf != json.Number("0") && !c.knows(name, leaf) {
					count++
				}
			})
		}
	}
	return count
}

// names reports whether the user has used most words of the tool's name.
func (c conversation) names(each call) bool { return c.user.shareOf(each.tool.Name, 3) > 0.5 }

// leaveDoubt is false if the user has named each tool and given each of its arguments, and no number is left over.
func (c conversation) leaveDoubt(calls []call) bool {
	for _, each := range calls {
		for name, p := range parametersOf(each.tool.Schema).Properties {
			if value := each.arguments[name]; !c.knows(name, value) || len(p.Properties) > 0 || lacksCode(p, value) {
				return true
			}
		}
	}
	return slices.ContainsFunc(calls, func(each call) bool { return !c.names(each) }) || !wordsUsedBy(calls).hasAll(c.message.numbers())
}

// asksFor decides whether calls stand though the model, asked plainly, has made none.
func (c conversation) asksFor(calls []call) bool {
	return !slices.ContainsFunc(calls, func(each call) bool {
		lacks := func(name string) bool { return !c.knows(name, each.arguments[name]) }
		related := c.user.shareOf(each.tool.Name+" "+each.tool.Description, 4) > 0
		return !c.names(each) && (!related || slices.ContainsFunc(each.tool.Schema.Required(), lacks))
	})
}

var (
	// withCode finds "City, State" in a description, or an example like "Reno, NV".
	withCode = regexp.MustCompile(`\p{Ll}, \p{Lu}{2}\b|(?i:city, state)`)
	onlyCode = regexp.MustCompile(`^, \p{Lu}{2}$`)
)

func lacksCode(p parameter, value any) bool {
	written, isText := value.(string)
	return isText && !strings.Contains(written, ",") && withCode.MatchString(p.Description)
}

// addsCode reports whether a value is the old one, followed by the code that it lacks.
func addsCode(p parameter, old, value any) bool {
	before, _ := old.(string)
	written, _ := value.(string)
	added, extends := strings.CutPrefix(written, before)
	return lacksCode(p, old) && extends && onlyCode.MatchString(added)
}
