package console

import (
	"cmp"
	"slices"
	"strconv"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/question"
)

// formField is a field of a tool's question. Its key is made here, so the tool's names cannot stand for the page's own.
type formField struct {
	question.Field
	Key string
}

// FormFields are those of a tool's question.
func (c card) FormFields() []formField {
	_, fields := formOf(c.ToolQuestion)
	return fields
}

// Host is where the link of a tool's question leads.
func (c card) Host() string { return question.Host(c.ToolQuestion.URL) }

func formOf(asked *api.ToolQuestion) (question.Form, []formField) {
	form, _ := question.ParseForm(asked.Form) // it was checked when it was asked
	fields := make([]formField, len(form.Fields))
	for i, field := range form.Fields {
		if field.Type == "boolean" {
			field.Choices = []question.Choice{{Value: "yes", Title: "Yes"}, {Value: "no", Title: "No"}}
		}
		fields[i] = formField{field, "field-" + strconv.Itoa(i)}
	}
	return form, fields
}

// IsDefault reports whether a choice is made until the user makes another.
func (f formField) IsDefault(value string) bool { return slices.Contains(f.Defaults(), value) }

// InputType is "" for text, which may have several lines.
func (f formField) InputType() string {
	types := map[string]string{"email": "email", "uri": "url", "date": "date", "number": "number", "integer": "number"}
	return cmp.Or(types[f.Format], types[f.Type])
}

// filledForm returns the answer that the fields of a tool's question hold.
func (c *console) filledForm(r *pageRequest) (api.Decision, error) {
	request, err := c.Query.RequestFor(r.Context(), r.viewer.Principal, r.PathValue("id"))
	if err != nil || request.ToolQuestion == nil || request.Status != api.Open {
		return api.Decision{Decision: api.GiveAnswer}, err // deciding says what is wrong
	}
	form, fields := formOf(request.ToolQuestion)
	values := map[string][]string{}
	for _, field := range fields {
		if values[field.Name] = field.Split(r.field(field.Key)); field.Type == "array" && field.Choices != nil {
			values[field.Name] = r.PostForm[field.Key]
		}
		// With no box ticked, the answer is none of them, and not the default.
		if field.Type == "array" && values[field.Name] == nil && (field.Required || field.Default != nil) {
			values[field.Name] = []string{}
		}
	}
	content, err := form.Fill(values)
	if err != nil {
		return api.Decision{}, contracts.Errorf(contracts.Invalid, "the answer does not fit the question: %v", err)
	}
	return api.Decision{Answer: string(content)}, nil
}
