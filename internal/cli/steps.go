package cli

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/policy"
	"callyard.dev/callyard/internal/text"
)

const resultPreview = 200

// eventPrinter prints a task's events for a person.
type eventPrinter struct {
	out io.Writer
	// midLine says that text is being streamed, and streamed that the latest reply's was.
	midLine, streamed bool
}

func (p *eventPrinter) print(event api.Event) {
	if event.Parent != "" && event.Call == "" {
		return // that of a playbook's step, or of an agent that another has called
	}
	if delta, ok := event.Data.(*api.TextDelta); ok {
		_, _ = io.WriteString(p.out, text.Block(delta.Text))
		p.midLine, p.streamed = true, true
		return
	}
	if p.midLine {
		p.midLine = false
		say(p.out, "")
	}
	switch data := event.Data.(type) {
	case *api.ModelRequest:
		p.streamed = false
	case *api.ModelReply:
		if len(data.Calls) > 0 && strings.TrimSpace(data.Text) != "" && !p.streamed {
			say(p.out, "%s", strings.TrimSpace(data.Text))
		}
		printStep(p.out, event)
	case *api.Answer:
		if !p.streamed {
			say(p.out, "%s", api.Text(data.Output))
		}
	case *api.TextWithdrawn:
		if p.streamed {
			say(p.out, "  ! the text above is withdrawn")
		}
		p.streamed = false
	default:
		printStep(p.out, event)
	}
}

// printStep prints an event in a line, if a person following the task would care about it.
func printStep(w io.Writer, event api.Event) {
	switch data := event.Data.(type) {
	case *api.Message:
		say(w, "%s", strings.TrimSpace("> "+indent(data.Text)))
		printFiles(w, data.Files)
	case *api.Summary:
		say(w, "  ≡ the conversation before event %d is summarised, with %s", data.From, count(writesIn(data), "write"))
	case *api.ModelReply:
		if data.Check != nil && data.Check.Changed {
			say(w, "  ! the model's first calls were checked against the message, and changed")
		}
	case *api.Correction:
		say(w, "  ! the model is corrected: %s", preview(data.Error.Message))
	case *api.ModelError:
		if !data.RetryAt.IsZero() {
			say(w, "  ! %s; trying again", text.Line(data.Error.Message))
		}
	case *api.CallProposed:
		if label := text.Line(strings.TrimSpace(data.Agent + " " + cmp.Or(data.Step, data.Purpose))); label != "" {
			data.Tool = "[" + label + "] " + data.Tool
		}
		say(w, "  → %s %s", data.Tool, data.Arguments)
		if data.Judgement != nil {
			printTotals(w, data.Tool, *data.Judgement)
		}
	case *api.CallJudged:
		printTotals(w, data.Tool, data.Judgement)
	case *api.CallHeld:
		say(w, "  … %s waits for %s", data.Tool, text.Line(holdOf(data)))
	case *api.CallVerified:
		say(w, "  ✓ a look-up has settled %s as %s", data.Tool, data.Outcome)
	case *api.CallAccepted:
		say(w, "  … %s has accepted the call, and will report its outcome", data.Tool)
	case *api.CallProgress:
		say(w, "  … %s: %s", data.Tool, preview(data.Text))
	case *api.CallReported:
		if data.Contradicts {
			say(w, "  ! %s is now said to have %s, and its first outcome stands: %s", data.Tool, data.Outcome, preview(data.Said))
		}
	case *api.CallEdited:
		say(w, "  ✎ %s changed the arguments to %s", text.Line(data.By), data.Arguments)
	case *api.AttemptEnded:
		if data.Error != nil && data.Outcome != contracts.Failed {
			say(w, "  ! %s, attempt %d: %s", data.Tool, data.Attempt, preview(data.Error.Message+" "+data.Detail))
		}
	case *api.CallResult:
		printResult(w, data)
	case *api.CallSettled:
		printResult(w, (*api.CallResult)(data))
	case *api.RequestOpened:
		say(w, "  ? needs %s: %s", needs(data.Kind), indent(data.Summary))
		printToolQuestion(w, "    ", data.ToolQuestion)
		if data.Link != "" {
			say(w, "    %s", text.Line(data.Link))
		}
		if len(data.Choices) > 0 {
			say(w, "    %s", oneLine(strings.Join(data.Choices, " | ")))
		}
		if data.Reason != "" {
			say(w, "    %s", preview(data.Reason))
		}
	case *api.RequestEscalated:
		say(w, "  ? escalated: the role %s may decide too", text.Line(data.Role))
	case *api.RequestExpiring:
		say(w, "  ? the request about %s is about to expire", data.Tool)
	case *api.DecisionMade:
		say(w, "  ✓ %s decided: %s", text.Line(voter(data.By, data.Via)), strings.TrimSpace(string(data.Decision)+" "+oneLine(data.Comment)))
	case *api.UndoStarted:
		if data.Task != "" {
			say(w, "  ↶ %s undoes %s, for %s", data.UndoTask, data.Task, text.Line(data.Submitter))
		}
	case *api.TriggerFired:
		say(w, "  ⏵ fired by the trigger %s", text.Line(data.Trigger))
	case *api.TaskCancelled:
		say(w, "  ✗ cancelled by %s", text.Line(data.By))
	}
}

// printTotals shows them when they may be why a call is stopped.
func printTotals(w io.Writer, tool string, judged api.Judgement) {
	if judged.Action == string(policy.Allow) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(judged.Totals)) {
		say(w, "    with this %s, the total %s is %s", tool, text.Line(name), judged.Totals[name])
	}
}

func holdOf(held *api.CallHeld) string {
	switch held.Kind {
	case api.WaitPause:
		return "the end of " + held.Pause
	case api.WaitLock:
		return strings.TrimSpace("the lock "+held.Lock) + ", which " + held.Holder + " holds"
	default:
		return "the total " + held.Total + " to be counted"
	}
}

func needs(kind api.RequestKind) string {
	return cmp.Or(map[api.RequestKind]string{
		api.KindOutcome: "its unknown outcome settled", api.KindQuestion: "an answer", api.KindHandoff: "a person", api.KindConnection: "the user's account",
	}[kind], string(kind))
}

func printResult(w io.Writer, result *api.CallResult) {
	if result.Error != nil {
		mark := "✗"
		if result.Error.Code == contracts.OutcomeUnknown {
			mark = "?"
		}
		say(w, "  %s %s: %s", mark, result.Tool, indent(text.Clip(result.Error.Message, 5*resultPreview)))
		return
	}
	say(w, "  ← %s %s", result.Tool, preview(api.Text(result.Result)))
	printFiles(w, result.Files)
}

func printFiles(w io.Writer, files []contracts.File) {
	for _, file := range files {
		say(w, "    + %s", describeFile(file))
	}
}

func describeFile(file contracts.File) string {
	return text.Line(strings.TrimSpace(file.ID+" "+file.Name) + " (" + file.ContentType + ", " + count(file.Size, "byte") + ")")
}

func writesIn(summary *api.Summary) (writes int) {
	for _, write := range summary.Writes {
		writes += max(write.Count, 1)
	}
	return writes
}

func preview(s string) string {
	return strings.Join(strings.Fields(text.Clip(s, resultPreview)), " ")
}

// indent keeps further lines from passing for steps of their own.
func indent(s string) string { return strings.ReplaceAll(s, "\n", "\n      ") }
