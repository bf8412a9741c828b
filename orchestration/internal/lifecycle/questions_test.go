package lifecycle_test

import (
	"encoding/json"
	"strconv"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/orchestration/internal/lifecycle"
)

// What the scripts and the simulation know of tools that ask their user.

var sampleQuestions = map[string]contracts.Question{
	"note":  {Message: "Which note? " + secret, Form: json.RawMessage(`{"type":"object","properties":{"note":{"type":"string"}}}`)},
	"bags":  {Message: "How many bags?", Form: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer","maximum":3}}}`)},
	"sure":  {Message: "Are you sure?"},
	"visit": {Message: "Sign the contract.", URL: "https://sign.example/7", Expires: 60_000},
}

// questionInput returns nil for an input of a script that is about something else.
func questionInput(verb, first, others string) lifecycle.Input {
	words := strings.Fields(others)
	switch verb {
	case "start-unable-to-ask": // CALL/ATTEMPT WORKER
		return lifecycle.Start{Claim: claimOf(first, others), Worker: others, Version: 1}
	case "finish-asking": // CALL/ATTEMPT WORKER QUESTION...
		return finishAsking(claimOf(first, words[0]), words[1:]...)
	case "ask", "withdraw": // CALL/ATTEMPT WORKER NUMBER QUESTION
		q := sampleQuestions[words[2]]
		q.Number, q.Withdrawn = must(strconv.Atoi(words[1])), verb == "withdraw"
		return lifecycle.AskWhileRunning{Claim: claimOf(first, words[0]), Question: q}
	case "answer": // REQUEST PERSON TEXT
		return lifecycle.Vote{Request: first, By: person(words[0]), Decision: api.Decision{Answer: strings.Join(words[1:], " ")}}
	case "webhook-message": // TEXT
		return lifecycle.Triggered{Input: lifecycle.Message{By: person("app"), NewMessage: api.NewMessage{Input: first}}}
	}
	return nil
}

// finishAsking has the claim's token as its state.
func finishAsking(claim contracts.Claim, questions ...string) lifecycle.Finish {
	finish := lifecycle.Finish{Claim: claim, Outcome: contracts.Unknown, State: claim.Token}
	for _, name := range questions {
		finish.Questions = append(finish.Questions, sampleQuestions[name])
	}
	return finish
}

// askWhileRunning repeats, withdraws and overtakes questions at random.
func (s *simulation) askWhileRunning() {
	if len(s.attempts) > 0 {
		q := sampleQuestions["note"]
		q.Number, q.Withdrawn = 1+s.random.IntN(3), s.chance(15)
		s.give(lifecycle.AskWhileRunning{Claim: pick(s, s.attempts...).Claim, Question: q})
	}
}

// checkResumed holds a start against the questions that the call's last attempt has ended with.
func (s *simulation) checkResumed(entry *ledgerEntry, started contracts.Started) {
	s.promise(entry.effect != contracts.Write || started.State == entry.state || entry.retryOrdered && started.State == "",
		"3: a write begins anew after it has asked")
	s.promise(started.State == "" && len(started.Answers) == 0 || len(started.Answers) == 2, "1: a call goes on without an answer to each question")
	for _, answer := range started.Answers {
		s.promise(answer.Action != contracts.AnswerAccept || string(answer.Content) == `{"note":"`+secret+`"}`, "2: a tool gets an answer that nobody gave")
	}
	s.promise(!entry.isLookUp || started.AskFor == 0, "1: a look-up may ask the user")
	entry.state, entry.retryOrdered = started.State, false
}
