package console

import (
	"encoding/json"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/orchestration/internal/schemaform"
)

// Host is where the link of a tool's question leads.
func (c card) Host() string { return question.Host(c.ToolQuestion.URL) }

// questionForm begins with the defaults of a tool's question. It is nil for one that has no fields.
func questionForm(request api.Request) *schemaform.Form {
	asked, _ := question.ParseForm(request.ToolQuestion.Form) // it was checked when it was asked
	if len(asked.Fields) == 0 {
		return nil
	}
	defaults := map[string]json.RawMessage{}
	for _, field := range asked.Fields {
		if field.Default != nil {
			defaults[field.Name] = field.Default
		}
	}
	return schemaform.New(request.ToolQuestion.Form, jsonx.Must(defaults), schemaform.Options{ID: request.ID})
}
