package mcptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/workers/internal/engine"
)

// A server asks its user by elicitation. In the newest revision it answers the call with its questions,
// as questions_between.go tells. In the older ones it asks during the call, as questions_during.go does.

const elicitMethod = "elicitation/create"

// invitesQuestions is false by default, since a server may then ask where it has so far gone on alone.
func (c Config) invitesQuestions() bool { return c.Questions != nil && *c.Questions }

func (c Config) capabilities() *mcp.ClientCapabilities {
	if !c.invitesQuestions() {
		return &mcp.ClientCapabilities{}
	}
	return &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{
		Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{},
	}}
}

// asking lets a tool's questions reach the user, unless the file forbids that.
func (c Config) asking(tool engine.Tool) engine.Tool {
	if c.Questions != nil && !*c.Questions {
		return tool
	}
	return tool.Asking()
}

// questionOf reads the parameters of an elicitation. The SDK would lose the order of a form's fields.
func (s *server) questionOf(params json.RawMessage) (contracts.Question, error) {
	var given struct {
		Mode, Message, URL string
		RequestedSchema    json.RawMessage
	}
	if err := json.Unmarshal(s.secrets.Value(string(params)), &given); err != nil {
		return contracts.Question{}, errors.New("it is malformed")
	}
	q := contracts.Question{Message: given.Message, Expires: contracts.ToMillis(time.Duration(s.config.QuestionTimeout))}
	switch {
	case given.Mode == "url" && given.URL != "":
		q.URL = given.URL
	case given.Mode != "" && given.Mode != "form":
		return q, fmt.Errorf("its mode must be form, or url with a URL, and is %.50q", given.Mode)
	case valueText(given.RequestedSchema) != "":
		q.Form = given.RequestedSchema
	}
	return q, question.Check(q)
}

// elicitResult is written as the answer is. The SDK's own would leave out an empty form, which Python's SDK insists on.
type elicitResult struct {
	*mcp.ElicitResult
	answer contracts.Answer
}

func resultFor(answer contracts.Answer) *elicitResult {
	return &elicitResult{&mcp.ElicitResult{}, answer}
}

func (r *elicitResult) MarshalJSON() ([]byte, error) { return json.Marshal(r.answer) }

var cancelled = contracts.Answer{Action: contracts.AnswerCancel}
