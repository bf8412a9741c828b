package recheck

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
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
		} else if others = append(append(others, entry.Text), entry.Results...); entry.Reply != nil {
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

// guesses counts the values that stand nowhere. False and 0 are none, since they are what a model writes for silence.
func (c conversation) guesses(calls ...call) (count int) {
	for _, each := range calls {
		eachLeaf("", each.arguments, func(name string, leaf any) {
			if leaf != false && leaf != json.Number("0") && !c.knows(name, leaf) {
				count++
			}
		})
	}
	return count
}

// names reports whether the user has used most words of the tool's name.
func (c conversation) names(each call) bool { return c.user.shareOf(each.tool.Name, 3) > 0.5 }

func (c conversation) leavesDoubt(each call) bool {
	return !c.names(each) || c.guesses(each) > 0 || slices.ContainsFunc(parametersOf(each.tool), func(p schema.Parameter) bool {
		return each.arguments[p.Name] == nil || c.doubts(p, each.arguments[p.Name])
	})
}

// asksFor decides whether calls stand though the model, asked plainly, has made none.
func (c conversation) asksFor(calls, listed []call) bool {
	repeated := slices.EqualFunc(calls, listed, call.equals)
	return !slices.ContainsFunc(calls, func(each call) bool {
		lacks := func(p schema.Parameter) bool { return p.Required && !c.knows(p.Name, each.arguments[p.Name]) }
		related := c.user.shareOf(each.tool.Name+" "+each.tool.Description, 4) > 0
		return !c.names(each) && (!repeated || !related || slices.ContainsFunc(parametersOf(each.tool), lacks))
	})
}

var (
	// withCode finds an example like "Reno, NV" in a description.
	withCode   = regexp.MustCompile(`\p{Ll}, \p{Lu}{2}\b`)
	onlyCode   = regexp.MustCompile(`^, \p{Lu}{2}$`)
	singleType = regexp.MustCompile(`^(string|integer|number|boolean)( or null)?$`)
)

// doubts reports whether an argument is worth a question of its own. A value that stands nowhere is
// not, since most are rightly inferred: a country's code, or an amount in cents.
func (c conversation) doubts(p schema.Parameter, value any) bool {
	switch value := value.(type) {
	case nil:
		return singleType.MatchString(p.Type)
	case string:
		return lacksCode(p, value) || c.looksMiscopied(value)
	}
	return false
}

func lacksCode(p schema.Parameter, value string) bool {
	return !strings.Contains(value, ",") && withCode.MatchString(p.Description)
}

func (c conversation) looksMiscopied(value string) bool {
	for word := range wordsOf(value) {
		for original := range c.message {
			if !c.all[word] && isSlip(word, original) {
				return true
			}
		}
	}
	return false
}

func isSlip(copied, original string) bool {
	most := min(2, len(original)/4)
	return text.Edits(strings.ToLower(copied), strings.ToLower(original), most+1) <= most
}

// improves reports whether another value is better than the one that a call has, which is nil if it has none.
func (c conversation) improves(in call, p schema.Parameter, old, value any) bool {
	switch old := old.(type) {
	case nil:
		return c.message.support(p.Name, value) && isNews(in, value)
	case string:
		written, _ := value.(string)
		if added, extends := strings.CutPrefix(written, old); extends && lacksCode(p, old) && onlyCode.MatchString(added) {
			return true
		}
		return !c.knows(p.Name, old) && c.message.support(p.Name, written) && isSlip(old, written)
	}
	return false
}

// improvesAlone is for an answer to a question about one argument. Asked so, a model finds
// some text for anything, so a new text counts only if the parameter itself names it.
func (c conversation) improvesAlone(in call, p schema.Parameter, value any) bool {
	old := in.arguments[p.Name]
	if _, isText := value.(string); isText && old == nil && !wordsOf(append(p.Rules, p.Description)...).hasAll(wordsIn(value)) {
		return false
	}
	return c.improves(in, p, old, value)
}

// isNews reports whether a value brings words that the reply has not used for something else.
func isNews(in call, value any) bool {
	return value == true || !wordsIn([]any{in.tool.Name, in.arguments, in.ofReply}).hasAll(wordsIn(value))
}
