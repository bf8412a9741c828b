package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func refusing(status int, retryAfter, message string) scripted.Reply {
	return scripted.Reply{Raw: func(out http.ResponseWriter) {
		out.Header().Set("Retry-After", retryAfter)
		out.WriteHeader(status)
		_, _ = fmt.Fprintf(out, `{"error":{"message":%q}}`, message)
	}}
}

// inTurn is a script that gives these replies, and then the last one for ever.
func inTurn(replies ...scripted.Reply) scripted.Script {
	var asked atomic.Int64
	return func(scripted.Request) scripted.Reply { return replies[min(int(asked.Add(1)), len(replies))-1] }
}

func calling(tool, arguments string) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: tool, Arguments: arguments}}}
}

func saying(text string) scripted.Reply { return scripted.Reply{Text: text} }

func TestRetryAfterIsHonouredAndAWrongKeyIsFinal(t *testing.T) {
	w := start(t, oneAgent, inTurn(refusing(429, "2", "Slow down."), saying("Yes."), refusing(401, "", "Who?")))
	task := w.submit("Hello")
	assert.Equal(t, "Yes.", w.output(task))
	stored := all(w, w.Events(w.ctx, task))
	require.IsType(t, &api.ModelError{}, stored[2].Data)
	assert.GreaterOrEqual(t, stored[3].Time.Sub(stored[2].Time), 2*time.Second)

	assert.ErrorIs(t, w.reaches(w.send(task, "Again"), api.Failed).Error, contracts.ModelUnauthorized)
	assert.Len(t, w.asked(), 3)
}

func TestAFallbackGetsNoOpaqueFields(t *testing.T) {
	thinking := scripted.Reply{Raw: func(out http.ResponseWriter) {
		_, _ = io.WriteString(out, `{"choices":[{"message":{"reasoning":"PRIVATE","tool_calls":[{"function":{"name":"look"}}]}}]}`)
	}}
	down := refusing(503, "", "Down.")
	w := newWorld(t, "", inTurn(thinking, down, down, saying("Spare."), saying("Back.")))
	w.configure("models: {default: {base_url: MODEL, model: main, attempts: 2}, spare: {provider: mistral, base_url: MODEL, model: spare, stream: false}}\n" +
		"agents: {a: {tools: [look], fallbacks: [spare]}}")
	w.boot()
	w.worker("look, effect: read")
	task := w.submit("Hello")
	assert.Equal(t, "Spare.", w.output(task))
	assert.Equal(t, "Back.", w.output(w.send(task, "Again")))
	var models []string
	for _, request := range w.asked()[1:] {
		models = append(models, request.Model)
		assert.Equal(t, request.Model == "main", strings.Contains(string(request.Body), "PRIVATE"))
	}
	assert.Equal(t, []string{"main", "main", "spare", "main"}, models)
}

func TestALongTranscriptIsShortened(t *testing.T) {
	const rounds, window = 12, 6000
	for name, setting := range map[string]string{"by its window": fmt.Sprint(", context_window: ", window/3), "after an overflow": ""} {
		t.Run(name, func(t *testing.T) {
			var made atomic.Int64
			w := newWorld(t, "", func(request scripted.Request) scripted.Reply {
				if len(request.Body) > window {
					return refusing(400, "", "This model's maximum context length is 2000 tokens.")
				} else if made.Add(1) > rounds {
					return saying("Done.")
				}
				return calling("look", fmt.Sprintf(`{"page":"%d %s"}`, made.Load(), strings.Repeat("x", 400)))
			})
			w.configure("models: {default: {base_url: MODEL, model: m" + setting + "}}\nagents: {a: {tools: [look], instructions: Be brief.}}")
			w.boot()
			w.worker("look, effect: read")
			task := w.submit("Read it all.")
			assert.Equal(t, "Done.", w.output(task))
			assert.Len(t, events[*api.CallResult](w, task), rounds)
			assert.Equal(t, setting == "", len(events[*api.ModelError](w, task)) > 0)

			asked := w.asked()
			last := asked[len(asked)-1]
			assert.Contains(t, last.Said("system")[0], "Be brief.")
			assert.Equal(t, "Read it all.", last.Said("user")[0])
			assert.Contains(t, last.Last().Content, fmt.Sprint(rounds, " x"))
			for _, event := range all(w, w.Events(w.ctx, task)) {
				if event.Type == "model.request" {
					prompt, err := w.Prompt(w.ctx, task, event.Seq)
					require.NoError(t, err)
					assert.Equal(t, string(asked[0].Body), string(prompt))
					asked = asked[1:]
				}
			}
		})
	}
}
