package call

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/internal/text"
)

// A tool asks its user in one of two ways. Its attempt ends with questions, and the call is Asking until the next
// attempt can have the answers. Or the attempt runs on while the user thinks, as questions_running.go tells.

const (
	defaultAnswerTime = 24 * time.Hour
	maxAnswerTime     = 30 * 24 * time.Hour
)

// Dialogue is how far a tool's questions have come.
type Dialogue struct {
	// Asked counts all of the call's questions.
	Asked int `json:"asked,omitempty"`
	// Waiting are those that have no answer yet. The call's request puts the first.
	Waiting []contracts.Question `json:"waiting,omitempty"`
	// WorkerState and Answers are for each attempt that follows one which has ended with questions.
	WorkerState string             `json:"worker_state,omitempty"`
	Answers     []contracts.Answer `json:"answers,omitempty"`
	InAttempt   InAttempt          `json:"in_attempt,omitzero"`
}

// ToolAsks reports whether the call waits for the answer to a question of its tool.
func (c Call) ToolAsks() bool { return len(c.Dialogue.Waiting) > 0 }

// questionsLeft is 0 for a look-up, which policy makes and the user knows nothing of.
func (c Call) questionsLeft() int {
	if c.Purpose != "" || c.Cancelled {
		return 0
	}
	return question.MaxPerCall - c.Dialogue.Asked
}

// awaitAnswers follows an attempt that has ended with questions.
func (m *machine) awaitAnswers(questions []contracts.Question, state string) {
	switch {
	case m.Cancelled:
		m.giveUp(errCancelledAsking)
	case len(questions) > m.questionsLeft():
		m.giveUp(contracts.Errorf(contracts.ToolError, "The tool has more questions for the user than this call may ask, so it was not carried out."))
	default:
		m.Dialogue = Dialogue{Asked: m.Dialogue.Asked + len(questions), WorkerState: state, Waiting: m.Dialogue.Waiting}
		m.askNext(questions)
		m.release()
	}
}

var errCancelledAsking = contracts.Errorf(contracts.Cancelled, "The task was cancelled while the tool waited for the user's answer, so the call was not carried out.")

// askNext puts the first of the questions. With none left the call goes on, once it has been judged again.
func (m *machine) askNext(questions []contracts.Question) {
	if len(questions) == 0 {
		m.review()
		return
	}
	m.enter(Asking, answerTime(questions[0], maxAnswerTime))
	m.Dialogue.Waiting = questions
	m.putQuestion("")
}

func answerTime(q contracts.Question, longest time.Duration) time.Duration {
	return min(cmp.Or(q.Expires, contracts.ToMillis(defaultAnswerTime)), contracts.ToMillis(longest)).Duration()
}

// putQuestion names the tool in the summary, so that whatever shows only that still says whose words they are.
func (m *machine) putQuestion(reason string) {
	q := m.Dialogue.Waiting[0]
	m.do(Ask{
		Kind: api.KindQuestion, Reason: reason, ToolQuestion: &api.ToolQuestion{Form: q.Form, URL: q.URL},
		Summary: "The tool " + m.Tool + " asks: " + text.Block(strings.ReplaceAll(strings.TrimSpace(q.Message), "\r\n", "\n")),
	})
}

// answerTool takes an answer that has passed its form, as JSON.
func (in Decide) answerTool(m *machine) error {
	switch {
	case in.Decision == api.GiveAnswer:
		answer := contracts.Answer{Action: contracts.AnswerAccept}
		if m.Dialogue.Waiting[0].URL == "" {
			answer.Content = json.RawMessage(in.Answer)
		}
		m.takeAnswer(answer, api.Answered)
	case in.Decision == api.Reject && in.Answer == "":
		m.noteOnce("The tool asked the user a question, which they declined to answer.")
		m.takeAnswer(contracts.Answer{Action: contracts.AnswerDecline}, api.Rejected)
	default:
		return contracts.Errorf(contracts.Invalid, "a tool's question takes an answer, or the decision reject")
	}
	return nil
}

func (m *machine) expireQuestion() {
	m.noteOnce("The tool asked the user a question, which nobody answered in time.")
	m.takeAnswer(contracts.Answer{Action: contracts.AnswerCancel}, api.Expired)
}

func (m *machine) takeAnswer(answer contracts.Answer, closeAs api.RequestStatus) {
	if m.State == Running {
		m.resumeAttempt(answer, closeAs)
		return
	}
	d := &m.Dialogue
	rest := d.Waiting[1:]
	m.closeAs, d.Answers = closeAs, append(slices.Clip(d.Answers), answer)
	if closeAs == api.Expired { // a user who is away would let the others expire too
		d.Answers, rest = append(d.Answers, slices.Repeat([]contracts.Answer{answer}, len(rest))...), nil
	}
	m.askNext(rest)
}

func (m *machine) noteOnce(note string) {
	if !strings.Contains(m.Note, note) {
		m.Note = strings.TrimSpace(m.Note + " " + note)
	}
}

// AskAgain puts a tool's question anew, with the time that is left, after an answer that does not fit.
type AskAgain struct{ Why string }

func (in AskAgain) apply(m *machine) error {
	if m.ToolAsks() {
		m.do(Close{api.Withdrawn})
		m.putQuestion(in.Why)
	}
	return nil
}

// leaveDialogue drops what the next state has no use for.
func (m *machine) leaveDialogue(next State) {
	m.Dialogue.Waiting, m.Dialogue.InAttempt = nil, InAttempt{}
	if next == Ended {
		m.Dialogue = Dialogue{}
	}
}

// countedAttempts are those that use up the tool's attempts. One that has asked has not failed.
func (c Call) countedAttempts() (count int) {
	for _, attempt := range c.Attempts[c.UncountedAttempts:] {
		if attempt.Outcome != contracts.Asked {
			count++
		}
	}
	return count
}
