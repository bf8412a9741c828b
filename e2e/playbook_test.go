package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/programs"
	"callyard.dev/callyard/internal/testbed/scripted"
)

func (w *world) apply(content string) {
	w.t.Helper()
	_, err := w.Apply(w.ctx, api.Apply{Content: content})
	require.NoError(w.t, err)
}

func TestStepsTakeTheOrdinaryPathAndAreUndone(t *testing.T) {
	w := start(t, `agents: {a: {tools: [trip], bind: {who: user}}}
policies: [{tools: [pay], action: require_approval}, {action: allow}]
playbooks:
  - name: trip
    description: Book a trip.
    steps:
      - id: rooms
        for_each: "[1, 2]"
        call: book
        args: {room: "{{ item }}", who: somebody else}
        undo: {call: unbook, args: {room: "{{ result.room }}"}}
      - {id: never, when: size(steps.rooms) > 2, call: book}
      - {id: pay, call: pay, args: {amount: 90071992547409931}}
`, scripted.AsTold)
	w.worker("book, parameters: {type: object, properties: {room: {type: integer}, who: {type: string}}}", "unbook", "pay")
	task := w.must(w.submitJSON(`{"agent":"a","user":"u1","input":"pay {} & trip {}"}`)).ID
	request := w.request(task)
	assert.JSONEq(t, `{"amount":90071992547409931}`, string(request.Arguments))
	w.decide(request.ID, api.Decision{Decision: api.Reject, Comment: "Too much."})

	assert.Regexp(t, `(?s)no tool ."pay.*step pay failed.*Too much.*still in effect: nothing.*undone: rooms\[0\], rooms\[1\]`, w.output(task))
	bodies := func(tool string) (all []string) {
		for _, hit := range w.hitsOf(tool) {
			all = append(all, hit.body)
		}
		return all
	}
	assert.Equal(t, []string{`{"room":1,"who":"u1"}`, `{"room":2,"who":"u1"}`}, bodies("book"))
	assert.Equal(t, []string{`{"room":2}`, `{"room":1}`}, bodies("unbook"))
	assert.Empty(t, bodies("pay"))
}

func TestAPlaybookWithNoAgentAsksTheUserAndTheModel(t *testing.T) {
	w := start(t, "policies: [{action: allow}]", scripted.AsTold)
	w.worker("find, effect: read", "broken")
	w.backend.HandleFunc("/broken", func(out http.ResponseWriter, _ *http.Request) {
		out.WriteHeader(http.StatusConflict)
		_, _ = io.WriteString(out, "locked")
	})
	w.apply(`name: p
description: Ask around.
steps:
  - {id: colour, ask: {question: "Which colour?", choices: [red, blue]}}
  - {id: found, model: {prompt: 'find {"colour":"{{ steps.colour }}"}', tools: [find], tool_choice: required}}
  - {id: skipped, call: broken, on_error: {retry: 1, delay: 10ms, then: continue}}
  - {id: helped, call: broken, on_error: {then: handoff}}
output: ["{{ steps.found }}", "{{ errors.skipped.code }}", "{{ steps.helped }}"]`)

	task := w.call("p", "{}")
	w.request(task)
	w.apply("{name: p, description: Changed., steps: [{id: only, call: find}], output: new}")
	handoff := w.request(w.send(task, "red"))
	assert.Contains(t, handoff.Reason, "locked")
	w.decide(handoff.ID, api.Decision{Answer: "by hand"})
	assert.JSONEq(t, `["results: {\"colour\":\"red\"}","tool_error","by hand"]`, w.output(task), "it ends on the version that it began with")
	assert.Len(t, w.hitsOf("broken"), 3)
	assert.Equal(t, "new", w.output(w.call("p", "{}")))
}

func TestCancelStopsAPlaybookAndTellsWhatWasDone(t *testing.T) {
	w := start(t, allowAll+"playbooks: [{name: p, description: d, steps: [{id: first, call: book}, {id: wait, ask: {question: q}}, {id: last, call: book}]}]", scripted.AsTold)
	w.worker("book")
	task := w.submit("p {}")
	question := w.request(task)
	w.cancel(task)
	w.refused("", question.ID, api.Decision{Answer: "late"}, contracts.RequestClosed)
	w.output(w.send(task, "Hello?"))
	assert.Contains(t, w.asked()[1].Said("tool")[0], "still in effect: first.")
	assert.Len(t, w.hitsOf("book"), 1)
}

func TestApplyChecksFirstAndKeepsVersions(t *testing.T) {
	w := start(t, oneAgent+"auth: {keys: [{name: root, key: k1, roles: [admin]}, {name: ed, key: k2, roles: [editor]}]}", scripted.AsTold)
	w.worker("find, effect: read")
	w.Key, w.env = "k1", []string{"CALLYARD_KEY=k1"}
	file := func(content string) string { return programs.WriteFile(t, "change.yaml", content) }

	code, output := w.finish("callyard", "--server", w.API, "apply", file(`agents: {b: {tools: [p]}}
playbooks:
  - name: p
    description: d
    steps:
      - {id: one, call: fnid}
      - {id: two, call: find, when: "1 +"}
      - id: three
        call: find
        args:
          x: "{{ steps.four }}"`))
	assert.NotZero(t, code)
	assert.Regexp(t, `change.yaml:6: .*fnid.*\s+\S*change.yaml:7: .*when.*\s+\S*change.yaml:11: .*no earlier step "four"`, output)
	version := func(output string) string {
		return "{name: p, description: d, steps: [{id: one, call: find}], output: " + output + "}"
	}
	assert.Contains(t, w.cli("apply", "--dry-run", file(version("one"))), "playbook p: version 1")
	assert.Len(t, all(w, w.Definitions(w.ctx)), 1, "nothing is stored so far")

	w.cli("apply", file(version("one")))
	for content, want := range map[string]error{
		version("two"): nil, "policies: [{action: allow}]": contracts.Forbidden, "agents: {b: {}}": contracts.Forbidden,
	} {
		_, err := w.as("k2").Apply(w.ctx, api.Apply{Content: content})
		assert.ErrorIs(t, err, want, content)
	}
	assert.Equal(t, "results: two", w.output(w.submit("p {}")))
	w.cli("restore", "playbook", "p", "1")
	assert.Equal(t, "results: one", w.output(w.submit("p {}")))
	assert.Regexp(t, `(?s)1 +apply +root.*2 +apply +ed.*1 +apply +root`, w.cli("versions", "playbook", "p"))
	assert.Regexp(t, `(?s)revision 3: version 1, restored, root.*revision 2: version 2, ed.*\n  \+`, w.cli("versions", "playbook", "p", "--diff"))
	assert.Equal(t, version("two"), strings.TrimSpace(w.cli("versions", "playbook", "p", "--source", "--revision", "2")))
	assert.Contains(t, w.cli("apply", file(version("three")), "--try", programs.WriteFile(t, "given.yaml", "results: {one: 7}")), "result: 7")
	_, output = w.finish("callyard", "--server", w.API, "restore", "playbook", "p", "2", "--based-on", "2")
	assert.Contains(t, output, "the latest is 3")

	assert.ErrorIs(t, errorOf(w.as("k2").Restore(w.ctx, "agent", "nobody", 1)), contracts.Forbidden)
	_, err := w.Apply(w.ctx, api.Apply{Content: "{playbooks: [" + version("one") + "], " + version("two")[1:]})
	assert.ErrorContains(t, err, `another playbook is named "p" too`)

	_, err = w.Apply(w.ctx, api.Apply{Content: "agents: {b: {}, a: {}}"})
	assert.ErrorContains(t, err, "belongs to the orchestrator's file")
	assert.Len(t, all(w, w.Agents(w.ctx)), 1)
	w.Kill()
	w.configure("playbooks: [" + version("three") + "]")
	code, output = w.finish("orchestrator", "dev", "--config", w.file, "--data", w.data,
		"--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0", "--temporal-listen", w.Temporal)
	assert.NotZero(t, code)
	assert.Contains(t, output, `playbook "p" belongs to apply`)
}
