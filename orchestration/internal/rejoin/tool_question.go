package rejoin

import (
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/question"
)

// putToolQuestion sets the tool's words apart in a block of code, where a chat makes no links or images of them.
func putToolQuestion(request api.Request) string {
	form, _ := question.ParseForm(request.ToolQuestion.Form) // it was checked when it was asked
	theirs := request.Summary
	if len(form.Fields) > 0 {
		theirs += "\n"
	}
	for _, field := range form.Fields {
		theirs += "\n" + field.String()
	}
	if request.Reason != "" { // it may quote the form
		theirs = "Not taken, since " + request.Reason + "\n\n" + theirs
	}
	fence := "```"
	for strings.Contains(theirs, fence) {
		fence += fence
	}
	said := fence + "\n" + theirs + "\n" + fence + "\n\n"
	if link := request.ToolQuestion.URL; link != "" {
		return said + "It asks you to open a page on `" + question.Host(link) + "`: <" + link + ">\n\n" + `Answer "done" afterwards, or "decline".`
	}
	return said + form.HowToAnswer()
}
