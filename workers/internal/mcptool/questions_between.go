package mcptool

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/workers/internal/engine"
)

// wanted is what a server needs before it can go on with a call. The orchestrator keeps it while the user thinks.
type wanted struct {
	// Keys are the server's names for the questions. Visits, which an older server asks for with an error, have none.
	Keys         []string `json:"keys,omitempty"`
	RequestState string   `json:"request_state,omitempty"`
	// Revision is that of the protocol in which the server has asked.
	Revision string `json:"revision"`
	// Digest is equal for the same questions.
	Digest string `json:"digest"`
	// FirstTry is the attempt that goes on from here, if no attempt so far has had to be repeated.
	FirstTry int `json:"first_try,omitempty"`

	questions []contracts.Question
}

var wantsMore = engine.Verdict{Outcome: contracts.Unknown, Message: "The MCP server wants more input to finish the call, which Callyard cannot give."}

// wantedBy returns nil, and no verdict, for an answer that asks for nothing.
func (s *server) wantedBy(result json.RawMessage, refusal *jsonrpc.Error) (*wanted, *engine.Verdict) {
	var given struct {
		ResultType, RequestState string
		InputRequests            map[string]struct {
			Method string
			Params json.RawMessage
		}
		Elicitations []json.RawMessage
	}
	var w wanted
	var asked []json.RawMessage
	switch {
	case refusal != nil && refusal.Code == mcp.CodeURLElicitationRequired && json.Unmarshal(refusal.Data, &given) == nil && len(given.Elicitations) > 0:
		asked = given.Elicitations
	case bytes.Contains(result, []byte(`"input_required"`)) && json.Unmarshal(result, &given) == nil && given.ResultType == "input_required":
		w.Keys, w.RequestState = slices.Sorted(maps.Keys(given.InputRequests)), given.RequestState
	default:
		return nil, nil
	}
	for _, key := range w.Keys {
		if asked = append(asked, given.InputRequests[key].Params); given.InputRequests[key].Method != elicitMethod {
			return nil, new(wantsMore)
		}
	}
	// One past the limit is enough to be refused.
	for _, params := range asked[:min(len(asked), question.MaxPerCall+1)] {
		q, err := s.questionOf(params)
		if err != nil {
			return nil, cannotShow(err)
		}
		w.questions = append(w.questions, q)
	}
	w.Digest = fmt.Sprintf("%x", sha256.Sum256(jsonx.Must([]any{w.Keys, w.questions})))
	if len(asked) == 0 && w.RequestState == "" {
		return nil, new(wantsMore)
	}
	return &w, nil
}

// pause ends the attempt until the user has answered.
func (w *wanted) pause() error {
	state := string(jsonx.Must(w))
	if err := question.CheckAll(w.questions, state); err != nil {
		return cannotShow(err)
	}
	return &engine.Questions{Questions: w.questions, State: state}
}

func cannotShow(why error) *engine.Verdict {
	return notCarriedOut("has questions that cannot be put to the user: " + why.Error())
}

// notCarriedOut leaves a call where the server has asked. The protocol has a server reckon with that.
func notCarriedOut(why string) *engine.Verdict {
	return &engine.Verdict{Outcome: contracts.Failed, OnlyThisAttempt: true, Message: "The call was not carried out. The MCP server " + why + "."}
}

// goOn makes the request that follows the answers. It returns false if there is none to make.
func (w *wanted) goOn(params *mcp.CallToolParams, answers []contracts.Answer) bool {
	params.RequestState, params.InputResponses = w.RequestState, mcp.InputResponseMap{}
	for i, key := range w.Keys {
		params.InputResponses[key] = resultFor(answers[i])
	}
	return len(w.Keys) > 0 || allAccept(answers)
}

func allAccept(answers []contracts.Answer) bool {
	return !slices.ContainsFunc(answers, func(a contracts.Answer) bool { return a.Action != contracts.AnswerAccept })
}
