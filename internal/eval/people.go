package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/glob"
)

// person is what someone would say to a request. Kind and Tool narrow which.
type person struct {
	Kind api.RequestKind `json:"kind,omitempty"`
	Tool string          `json:"tool,omitempty"`
	says
}

// says is embedded under this name so that its own field Decision is not hidden.
type says = api.Decision

// decidable lists the kinds of request that take each decision.
var decidable = map[api.Choice][]api.RequestKind{
	api.Approve: {api.KindApproval, api.KindConfirmation}, api.Reject: {api.KindApproval, api.KindConfirmation},
	api.GiveAnswer: {api.KindQuestion, api.KindHandoff}, api.Close: {api.KindHandoff},
	api.SettleSucceeded: {api.KindOutcome}, api.SettleFailed: {api.KindOutcome}, api.SettleRetry: {api.KindOutcome},
}

func (p person) choice() api.Choice { return cmp.Or(p.Decision, api.GiveAnswer) }

func (p person) check() error {
	switch kinds := decidable[p.choice()]; {
	case kinds == nil:
		return fmt.Errorf("decision is approve, reject, close, succeeded, failed or retry, not %q", p.choice())
	case p.choice() == api.GiveAnswer && p.Answer == "":
		return errors.New("give a decision or an answer")
	case p.Kind != "" && !slices.Contains(kinds, p.Kind):
		return fmt.Errorf("%s goes with a kind of %q, not %q", p.choice(), kinds, p.Kind)
	case !glob.Valid(p.Tool):
		return fmt.Errorf("%q is not a tool's name or a glob", p.Tool)
	}
	return nil
}

func (p person) fits(request api.Wait) bool {
	kind := api.RequestKind(request.Kind)
	return slices.Contains(decidable[p.choice()], kind) && cmp.Or(p.Kind, kind) == kind && glob.Match(cmp.Or(p.Tool, "*"), request.Tool)
}

// script is what is left to say in one run of a case.
type script struct {
	messages            []string
	unused, suitePeople []person
}

// decide returns what the people say to a request. As in a chat, the next message answers a question.
func (s *script) decide(request api.Wait, withSuite bool) (_ api.Decision, found bool) {
	fits := func(p person) bool { return p.fits(request) }
	if at := slices.IndexFunc(s.unused, fits); at >= 0 {
		decision := s.unused[at].says
		s.unused = slices.Delete(s.unused, at, at+1)
		return decision, true
	}
	if api.RequestKind(request.Kind) == api.KindQuestion && len(s.messages) > 0 {
		return api.Decision{Answer: s.nextMessage()}, true
	}
	if at := slices.IndexFunc(s.suitePeople, fits); at >= 0 && withSuite {
		return s.suitePeople[at].says, true
	}
	return api.Decision{}, false
}

func (s *script) nextMessage() (message string) {
	message, s.messages = s.messages[0], s.messages[1:]
	return message
}
