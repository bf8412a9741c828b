package cli

import (
	"context"
	"io"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/question"
	"callyard.dev/callyard/internal/text"
)

// printToolQuestion shows what a tool's question wants, if it is one.
func printToolQuestion(w io.Writer, prefix string, asked *api.ToolQuestion) {
	if asked == nil {
		return
	}
	form, _ := question.ParseForm(asked.Form) // the orchestrator has checked it
	for _, field := range form.Fields {
		say(w, "%s%s", prefix, field)
	}
	if asked.URL != "" {
		say(w, "%sopen a page on %s: %s", prefix, question.Host(asked.URL), text.Line(asked.URL))
	}
}

// howToAnswerTool is the rest of the command that answers a tool's question.
func howToAnswerTool(asked *api.ToolQuestion) string {
	switch form, _ := question.ParseForm(asked.Form); {
	case asked.URL != "":
		return "done|decline"
	case len(form.Fields) == 0:
		return "yes|no"
	case len(form.Fields) == 1:
		return "VALUE|decline"
	}
	return "'NAME: VALUE'...|decline"
}

// askTool asks until the answer fits.
func (w *watcher) askTool(ctx context.Context, asked *api.ToolQuestion) (decision api.Decision, decided bool) {
	form, _ := question.ParseForm(asked.Form)
	if len(form.Fields) > 0 {
		say(w.steps, `    Type "decline" to give no answer.`)
	}
	for {
		typed, open := w.readAnswer(ctx, form, "    Your answer ("+howToAnswerTool(asked)+"): ")
		if form.Declines(typed) {
			return api.Decision{Decision: api.Reject}, true
		}
		_, err := form.Read(typed)
		if err == nil || !open {
			return api.Decision{Answer: typed}, err == nil && open
		}
		say(w.steps, "    That does not fit: %s", indent(err.Error()))
	}
}

// readAnswer takes a form field by field, and returns it as lines of "name: value".
func (w *watcher) readAnswer(ctx context.Context, form question.Form, otherwise string) (typed string, open bool) {
	if len(form.Fields) == 0 {
		return w.readLine(ctx, otherwise)
	}
	for _, field := range form.Fields {
		value, open := w.readLine(ctx, "    "+text.Line(field.Name)+": ")
		if !open || (question.Form{Fields: []question.Field{field}}).Declines(value) {
			return value, open
		}
		typed += field.Name + ": " + value + "\n"
	}
	return typed, true
}

func hasSeveralFields(request api.Request) bool {
	if request.ToolQuestion == nil {
		return false
	}
	form, _ := question.ParseForm(request.ToolQuestion.Form)
	return len(form.Fields) > 1
}
