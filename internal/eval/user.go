package eval

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/contracts/api"
)

// MaxTurns is the most that a case may let its simulated user reply.
const MaxTurns = 200

const defaultTurns = 30

// userBrief is what a model needs to play a case's user.
type userBrief struct {
	Brief    string `json:"brief" shorthand:"true" doc:"Who the user is, what they know, and what they want."`
	MaxTurns int    `json:"max_turns" doc:"How often they may reply. The default is 30."`
}

const (
	userInstructions = `You play a customer who is chatting with a company's assistant. You are the customer, never the assistant.

This is who you are and what you want:
<brief>
%s
</brief>

Write only the customer's next message, in a few plain sentences of your own.
Give a detail once you are asked for it. If the brief does not have it, say that you do not know. Invent nothing.
Stay until the assistant has really done all that you want, has finally refused, or has passed you on to a person. Then write only ###STOP###.`

	greeting   = "Hello! How can I help you?"
	confirming = "Please confirm: %s\n\n(Begin your reply with Yes if this is just what you want. Otherwise begin with No, and say why.)"
)

var (
	// stop also takes the other endings that tau2-bench's briefs may ask for.
	stop = regexp.MustCompile(`(?i)#{2,} *(stop|transfer|out-of-scope)\b *#*`)
	yes  = regexp.MustCompile(`(?i)^\W*(yes|yeah|yep|sure|ok|okay|confirmed|i confirm)\b`)
	// reservation makes a yes a no, since the call would run as it stands.
	reservation = regexp.MustCompile(`(?i)^\W*\w+\W+(but|except|only)\b`)
)

// simulatedUser answers what the chat view of the agent's task shows, which is all that an end user would see.
type simulatedUser struct {
	*role
	maxTurns int
	// seen is the last event that they have been shown, and spoke says that the next words of a user in the task are their own.
	seen  int64
	spoke bool
	// left says that they have ended the conversation, and cutShort that their turns ran out first.
	left, cutShort bool
}

func (r Runner) newSimulatedUser(c *Case) *simulatedUser {
	if c.SimulatedUser == nil {
		return nil
	}
	return &simulatedUser{
		role:     newRole(r.Server, c, "user", r.UserModel, fmt.Sprintf(userInstructions, strings.TrimSpace(c.SimulatedUser.Brief))),
		maxTurns: cmp.Or(r.MaxTurns, c.SimulatedUser.MaxTurns, defaultTurns),
	}
}

// present is false for a case that has no simulated user too.
func (u *simulatedUser) present() bool { return u != nil && !u.left && !u.cutShort }

// begin returns the first message. A stop word in it does not count, since nothing has been done yet.
func (u *simulatedUser) begin(ctx context.Context) (string, error) {
	message, _, err := u.reply(ctx, greeting)
	if message == "" && err == nil {
		message, _, err = u.reply(ctx, "Nothing has been done yet. Please tell me what you want.")
	}
	if message == "" && err == nil {
		err = fmt.Errorf("the model that plays the user wrote no first message, in %s", u.task.ID)
	}
	return message, err
}

// next returns the message that follows an answer, or "" if there is none.
func (u *simulatedUser) next(ctx context.Context, task string) (string, error) {
	message, stops, err := u.hear(ctx, task, "")
	if stops {
		u.left, message = true, ""
	}
	return message, err
}

// decide answers a question or a confirmation. A stop word beside an answer does not count, since the call has yet to run.
func (u *simulatedUser) decide(ctx context.Context, request api.Request) (_ api.Decision, found bool, err error) {
	answer, stops, err := u.hear(ctx, request.Task, asPutToUser(request))
	switch {
	case err != nil || answer == "":
		u.left = stops
		return api.Decision{}, false, err
	case request.Kind == api.KindConfirmation && yes.MatchString(answer) && !reservation.MatchString(answer):
		u.spoke = false // the chat view has no such decision
		return api.Decision{Decision: api.Approve}, true, nil
	case request.Kind == api.KindConfirmation:
		u.spoke = false
		return api.Decision{Decision: api.Reject, Comment: answer}, true, nil
	}
	return api.Decision{Answer: answer}, true, nil
}

func asPutToUser(request api.Request) string {
	switch asked := request.ToolQuestion; {
	case request.Kind == api.KindConfirmation:
		return fmt.Sprintf(confirming, request.Summary)
	case asked != nil && asked.Form != nil:
		return fmt.Sprintf("%s\n\n(Reply with nothing but JSON that fits this schema: %s)", request.Summary, asked.Form)
	case asked != nil:
		return request.Summary + "\n\n(Reply with nothing but yes or no.)"
	case len(request.Choices) > 0:
		return fmt.Sprintf("%s (%s)", request.Summary, strings.Join(request.Choices, " / "))
	}
	return request.Summary
}

// hear shows the user what is new in the task, and then what they are asked.
func (u *simulatedUser) hear(ctx context.Context, task, asked string) (message string, stops bool, err error) {
	if u.cutShort = u.turns >= u.maxTurns; u.cutShort {
		return "", false, nil
	}
	var shown []string
	for event, err := range u.server.Events(ctx, task, client.ChatView()) {
		if err != nil {
			return "", false, err
		}
		if event.Seq <= u.seen {
			continue
		}
		u.seen = event.Seq
		if words := saidByUser(event); words != "" {
			if !u.spoke {
				shown = append(shown, "(You wrote: "+words+")")
			}
			u.spoke = false
		}
		if words := saidToUser(event); words != "" {
			shown = append(shown, words)
		}
	}
	return u.reply(ctx, cmp.Or(strings.TrimSpace(strings.Join(append(shown, asked), "\n\n")), "(The assistant has written nothing.)"))
}

// reply takes a user who stays silent to have left.
func (u *simulatedUser) reply(ctx context.Context, shown string) (message string, stops bool, err error) {
	message, err = u.ask(ctx, shown)
	u.spoke = true
	return strings.TrimSpace(stop.ReplaceAllString(message, "")), message == "" || stop.MatchString(message), err
}

func saidByUser(event api.Event) string {
	switch data := event.Data.(type) {
	case *api.Message:
		return data.Text
	case *api.DecisionMade:
		return data.Answer
	}
	return ""
}

func saidToUser(event api.Event) string {
	switch data := event.Data.(type) {
	case *api.Answer:
		return api.Text(data.Output)
	case *api.ModelReply:
		return data.Text
	}
	return ""
}
