package console_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestACheckShowsTheFirstCallsAndLinksToItsPrompts(t *testing.T) {
	r := testreplica.StartWithModels(t, `models: {default: {base_url: SCRIPTED, model: scripted, check_calls: true}}
agents: {a: {tools: ['*']}}
auth: {keys: [{name: root, key: root, roles: [admin]}]}`, func(request scripted.Request) scripted.Reply {
		if len(request.Said("system")) == 0 {
			return scripted.Reply{Text: "No tool fits."}
		}
		return scripted.Reply{Calls: []scripted.Call{{Name: "find", Arguments: `{"what":"<b>rain"}`}}}
	})
	r.AddToolWith("find", contracts.Read, `{"properties":{"what":{"type":"string"}}}`)
	task, root := r.Ask("Will it be wet?"), signedIn(r, "root")
	assert.Equal(t, "No tool fits.", r.Output(task))

	shown := root.get("/tasks/" + task)
	assert.Contains(t, shown.html, "Checked against the message, and changed")
	assert.Contains(t, shown.html, "<b>rain")
	assert.NotContains(t, shown.source, "<b>rain")
	links := regexp.MustCompile(`/tasks/\w+/prompts/\d+\?check=\d`).FindAllString(shown.html, -1)
	require.Len(t, links, 1)
	assert.Contains(t, root.get(links[0]).html, "Check 1 of round 1")
	assert.NotContains(t, root.get(links[0]+"&download").source, `"system"`)
}
