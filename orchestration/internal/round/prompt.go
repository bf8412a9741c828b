package round

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/schema"
	"callyard.dev/callyard/internal/text"
	"callyard.dev/callyard/orchestration/internal/definition"
	"callyard.dev/callyard/orchestration/internal/model"
	"callyard.dev/callyard/orchestration/internal/transcript"
)

// Prompt is what a model is sent, and what Callyard needs to remember of that.
type Prompt struct {
	model.Prompt
	// From is the event at which the unbroken end of the transcript begins, once earlier parts are left out.
	From int64

	event *api.ModelRequest
	tools toolsByAlias
	// shown is the part of the transcript that fits.
	shown []transcript.Entry
	// summarizes says that the agent wants a summary of what does not fit. summary is set if this prompt asks for it.
	summarizes bool
	summary    *summaryPlan
}

// NewPrompt makes a prompt from its event alone, so the record can always make it again. It still lacks the transcript.
func NewPrompt(event *api.ModelRequest, agent definition.CompiledAgent, offered []definition.Tool, clientInstructions string) Prompt {
	p := Prompt{event: event, tools: withAliases(offered), Prompt: model.Prompt{
		Settings: event.Model, Instructions: agent.AllInstructions(), Now: event.Now,
		Choice: event.ToolChoice, Serial: agent.Serial(), Answer: agent.Answer, Bare: event.Bare,
	}}
	p.summarizes = agent.WhenTooLong == definition.SummarizeOldRounds
	if clientInstructions != "" {
		p.Instructions = strings.TrimSpace(p.Instructions + "\n\n" + clientInstructions)
	}
	p.Choice.Tool = p.tools.alias(p.Choice.Tool)
	for _, alias := range p.tools.aliases() {
		p.Tools = append(p.Tools, asShown(p.tools[alias], alias, agent.Bind))
	}
	return p
}

// WithTranscript adds as much of the conversation as fits room, in bytes. With 0, the room is not known.
func (p Prompt) WithTranscript(events []api.Event, room int) Prompt {
	if p.Bare {
		room = 0 // whether the question fits is for the provider to say
	}
	limit := min(cmp.Or(room, math.MaxInt), cmp.Or(p.event.Limit, math.MaxInt))
	entries, summary, left := transcript.Build(events), transcript.FitSummary(transcript.LatestSummary(events), limit), limit
	note := transcript.SummaryNote(summary)
	if summary.From > 0 {
		left = max(limit-transcript.Size(note), limit/2)
	}
	p.shown, p.From = p.shorten(entries, left)
	p.Entries, p.From = p.shown, max(p.From, p.event.From)
	if p.summarizes {
		p.From = max(p.From, afterLeftOut(entries, p.shown))
	}
	newlyLeftOut := func(e transcript.Entry) bool { return e.Seq >= p.event.From && e.Seq < p.From }
	if p.summarizes && slices.ContainsFunc(entries, newlyLeftOut) {
		return p.forSummary(entries, summary, limit)
	}
	if summary.From > 0 {
		p.Entries = transcript.Insert(p.Entries, note)
	}
	if p.From > summary.From {
		p.Entries = transcript.MarkGap(p.Entries, p.From)
	}
	return p
}

// Verbatim returns the entries that the prompt takes from the record. A summary is not among them.
func (p Prompt) Verbatim() []transcript.Entry { return p.shown }

func (p Prompt) shorten(entries []transcript.Entry, limit int) (kept []transcript.Entry, from int64) {
	if p.Settings.Revision < 2 {
		return transcript.ShortenTo(entries, p.event.Keep, limit, limit*3/4)
	}
	return transcript.Shorten(entries, p.event.Keep, limit)
}

// tighterLimit returns a limit for the next prompt after this one was too long, and whether that would shorten it.
func (p Prompt) tighterLimit() (limit int, shorter bool) {
	if p.AsksForSummary() {
		// What it covers may have been clipped, and so says nothing of what the model takes.
		limit = min(transcript.Size(p.Entries...), p.summary.limit) * 2 / 3
		return limit, limit >= leastToSummarize
	}
	size := transcript.Size(p.shown...)
	limit = size * 2 / 3
	kept, _ := p.shorten(p.shown, limit)
	return limit, transcript.Size(kept...) < size*9/10
}

// asShown is a tool as the model sees it: under its alias, and without the bound arguments.
func asShown(tool definition.Tool, alias string, bound definition.Bindings) schema.Tool {
	if !tool.BuiltIn() {
		tool.Name, tool.Schema = alias, tool.Schema.Without(bound.Names())
	}
	return tool.Tool
}

// toolsByAlias has the offered tools by the names under which the model knows them.
type toolsByAlias map[string]definition.Tool

// withAliases gives each tool a name that providers take. One that has such a name keeps it.
func withAliases(tools []definition.Tool) toolsByAlias {
	legal, alike := make([]string, len(tools)), map[string]int{}
	for i, tool := range tools {
		legal[i] = model.LegalName(tool.Name)
		alike[legal[i]]++
	}
	byAlias := make(toolsByAlias, len(tools))
	for i, tool := range tools {
		alias := legal[i]
		if alias != tool.Name && alike[alias] > 1 {
			digest := sha256.Sum256([]byte(tool.Name))
			alias = fmt.Sprintf("%s_%x", text.Head(alias, 54), digest[:4])
		}
		byAlias[alias] = tool
	}
	return byAlias
}

func (t toolsByAlias) aliases() []string { return slices.Sorted(maps.Keys(t)) }

// alias returns the model's name for a tool. A name that is no tool's own stays as it is.
func (t toolsByAlias) alias(name string) string {
	if t[name].Name == name {
		return name
	}
	for alias, tool := range t {
		if tool.Name == name {
			return alias
		}
	}
	return name
}
