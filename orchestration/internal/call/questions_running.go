package call

import (
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
)

// maxRunningWait bounds the wait for an answer that holds a worker's slot, the call's locks and a connection to its server.
const maxRunningWait = 10 * time.Minute

// InAttempt is the latest question of the running attempt.
type InAttempt struct {
	Number int               `json:"number,omitempty"`
	Answer *contracts.Answer `json:"answer,omitempty"`
	// TimeLeft is what the attempt had of its time-out when it asked. Meanwhile the call is due when the question expires.
	TimeLeft time.Duration `json:"time_left,omitempty"`
}

// AskFor is how long an attempt may wait for an answer, or 0 if it may ask nothing.
func (c Call) AskFor() contracts.Millis {
	if c.questionsLeft() <= 0 {
		return 0
	}
	return contracts.ToMillis(maxRunningWait)
}

// AnswerTo returns the answer to a running attempt's question, if there is one. If it is news, it must be given as an [AskWhileRunning].
func (c Call) AnswerTo(claim contracts.Claim, q contracts.Question) (_ *contracts.Answer, isNews bool) {
	switch latest := c.Dialogue.InAttempt; {
	case !c.Grants(claim) || q.Number < max(latest.Number, 1):
	case q.Number == latest.Number:
		return latest.Answer, latest.Answer == nil && q.Withdrawn
	case c.ToolAsks() || c.questionsLeft() > 0:
		return nil, true
	}
	return &contracts.Answer{Action: contracts.AnswerCancel}, false
}

// AskWhileRunning is a question that a worker has sent with a renewal.
type AskWhileRunning struct {
	contracts.Claim
	contracts.Question
}

func (in AskWhileRunning) apply(m *machine) error {
	if _, isNews := m.AnswerTo(in.Claim, in.Question); !isNews {
		return nil
	}
	cancel := contracts.Answer{Action: contracts.AnswerCancel}
	if m.ToolAsks() {
		m.resumeAttempt(cancel, api.Withdrawn)
	}
	// The number is kept even so, or a copy that was held up could open a question that has been withdrawn.
	if in.Withdrawn || m.questionsLeft() <= 0 {
		m.Dialogue.InAttempt = InAttempt{Number: in.Number, Answer: &cancel}
		return nil
	}
	m.Dialogue.Asked++
	m.Dialogue.Waiting, m.Dialogue.InAttempt = []contracts.Question{in.Question}, InAttempt{Number: in.Number, TimeLeft: m.Due.Sub(m.now)}
	m.Due = m.now.Add(answerTime(in.Question, maxRunningWait))
	m.putQuestion("")
	return nil
}

// resumeAttempt lets the time-out run again. The worker learns of the answer only with its next renewal.
func (m *machine) resumeAttempt(answer contracts.Answer, closeAs api.RequestStatus) {
	m.do(Close{closeAs})
	m.Dialogue.Waiting, m.Dialogue.InAttempt.Answer = nil, &answer
	m.Due = m.now.Add(m.Dialogue.InAttempt.TimeLeft + contracts.RenewEvery)
}
