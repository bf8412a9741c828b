package console_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/testbed/scripted"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

// goOn returns the value of the button with which a reviewed draft is saved.
func goOn(t *testing.T, shown page) string {
	t.Helper()
	match := regexp.MustCompile(`name="seen" value="(\w+)"`).FindStringSubmatch(shown.source)
	require.NotNil(t, match, shown.html)
	return match[1]
}

func TestAStalePageReplacesNothingUnseen(t *testing.T) {
	r := startShop(t)
	edith, root := signedIn(r, "edith"), signedIn(r, "root")
	with := func(word string) string { return strings.Replace(onboarding, "welcome", word, 1) }
	save(edith, onboarding, "", "0")
	save(edith, with("greet"), "onboard_customer", "1")
	save(root, with("thank"), "onboard_customer", "2")
	latest := func() api.Definition { return testreplica.All(r, r.Versions(r.Ctx, "playbook", "onboard_customer"))[0] }

	for _, basedOn := range []string{"2", ""} {
		refused := edith.post("/playbooks/onboard_customer/restore", "version", "1", "based_on", basedOn)
		assert.Regexp(t, `(?s)Nothing was restored.*version 3, by root.*<ins>\+ description: Look a customer up and thank`, refused.html)
	}
	conflict := save(edith, with("meet"), "onboard_customer", "2")
	assert.Equal(t, http.StatusConflict, conflict.StatusCode)
	assert.Regexp(t, `(?s)and meet the team.*</textarea>.*<del>[^<]*greet.*<ins>[^<]*thank.*<del>[^<]*thank.*<ins>[^<]*meet`, conflict.html)
	assert.Equal(t, 3, latest().Version)

	t.Log("leave to replace one change is none for the next, even if that is only of a comment")
	again := func(seen string) page {
		return edith.post("/playbooks", "seen", seen, "source", with("meet"), "name", "onboard_customer", "based_on", "2")
	}
	assert.Contains(t, save(root, "# Mine.\n"+with("thank"), "onboard_customer", "3").html, "Version 3 is in force, as before")
	conflict = again(goOn(t, conflict))
	assert.Contains(t, conflict.html, "<ins>+ # Mine.")
	assert.Contains(t, again(goOn(t, conflict)).html, "Version 4 is in force")

	restored := edith.post(onboardingPage+"/restore", "version", "3", "based_on", "5")
	assert.Regexp(t, `(?s)# Mine.*</textarea>.*Version 3</a>\s*<span class="badge">restored`, restored.html)
	assert.Regexp(t, `(?s)<del>[^<]*welcome.*<ins>[^<]*greet`, edith.get(onboardingPage+"?from=1&revision=2").html)

	_, err := r.Remove(r.Ctx, "playbook", "onboard_customer")
	require.NoError(t, err)
	assert.Equal(t, http.StatusConflict, save(edith, with("meet"), "onboard_customer", "6").StatusCode, "a removal is a change too")
}

func TestOnlyAnAdminChangesTheOtherKinds(t *testing.T) {
	r := startShop(t)
	root, edith := signedIn(r, "root"), signedIn(r, "edith")
	_, err := r.Apply(r.Ctx, api.Apply{Content: "agents: {helper: {}}"})
	require.NoError(t, err)
	draftOn := regexp.MustCompile(`(?s)data-send>\n(.*?)</textarea>`)
	for _, kind := range []string{"agent", "policy", "total", "trigger"} {
		at := "/definitions/" + kind
		draft := draftOn.FindStringSubmatch(root.get(at + "/~new").html)[1]
		for _, refused := range []page{edith.get(at + "/~new"), edith.post(at, "action", "save", "source", draft), edith.post(at+"/helper/restore", "version", "1")} {
			assert.Equal(t, http.StatusForbidden, refused.StatusCode, kind)
		}
		assert.Regexp(t, "No faults|named helper already|belongs to the orchestrator's file", root.post(at, "action", "check", "source", draft).html, kind)
	}
	assert.Contains(t, root.get("/definitions/agent/helper").html, "<textarea")
	for _, readOnly := range []page{edith.get("/definitions/agent/helper"), root.get("/definitions/agent/a"), root.get("/definitions/policy/policies")} {
		assert.Equal(t, http.StatusOK, readOnly.StatusCode)
		assert.NotContains(t, readOnly.html, "<textarea")
	}
	assert.Regexp(t, `(?s)helper.*3 rules.*New playbook.*fixed`, edith.get("/definitions").html)
	assert.NotContains(t, edith.get("/definitions").html, "New agent")
	assert.Equal(t, http.StatusNotFound, root.get("/definitions/tool/find").StatusCode)
}

func TestAnEditKeepsTheVariablesUnseen(t *testing.T) {
	r := startShop(t)
	root := signedIn(r, "root")
	const source = "triggers:\n  hook:\n    agent: a\n    input: From ${SHOP:-us}.\n    webhook: {verify: github, secret: '${HOOK}'}\n"
	_, err := r.Apply(r.Ctx, api.Apply{Content: source, Variables: map[string]string{"SHOP": "Acme", "HOOK": "hunter2hunter2hunter2"}})
	require.NoError(t, err)
	saved := root.post("/definitions/trigger", "action", "save", "name", "hook", "based_on", "1", "source", strings.Replace(source, "From", "Sent by", 1))
	assert.Contains(t, saved.html, "Version 2 is in force")
	assert.NotRegexp(t, "Acme|hunter2", saved.html)
	versions := testreplica.All(r, r.Versions(r.Ctx, "trigger", "hook"))
	assert.Equal(t, strings.Replace(string(versions[1].Content), "From", "Sent by", 1), string(versions[0].Content))

	const vague = "agents: {b: {instructions: '${A:-x} ${B:-y}'}}"
	_, err = r.Apply(r.Ctx, api.Apply{Content: vague, Variables: map[string]string{"A": "1 2", "B": "3"}})
	require.NoError(t, err)
	assert.Contains(t, root.post("/definitions/agent", "action", "save", "name", "b", "based_on", "1", "source", vague).html, "cannot be worked out")
}

func TestAPolicyIsSavedOnlyAfterItsReplay(t *testing.T) {
	r := testreplica.Start(t, "allow_apply: true\nagents: {a: {tools: ['*']}}\npolicies: [{action: allow}]", scripted.AsTold)
	r.AddTool("refund", contracts.Write)
	r.Output(r.Ask(`refund {"amount":20}`))
	r.Output(r.Ask(`refund {"amount":120}`))
	admin := newVisitor(r)
	const draft = "policies: [{tools: [refund], when: args.amount > 100, action: deny}, {action: allow}]"
	send := func(source string, button ...string) page {
		return admin.post("/definitions/policy", append(button, "source", source, "name", "policies", "based_on", "1")...)
	}
	replayed := send(draft, "action", "save")
	assert.Regexp(t, `(?s)2 calls since.*1 more call would be denied.*refund {"amount":120}`, replayed.html)
	assert.Contains(t, send(strings.Replace(draft, "100", "10", 1), "seen", goOn(t, replayed)).html, "2 more calls would be denied", "another text has its own replay")
	assert.Len(t, testreplica.All(r, r.Versions(r.Ctx, "policy", "policies")), 1)
	assert.Contains(t, send(draft, "seen", goOn(t, replayed)).html, "Version 2 is in force")
	assert.Regexp(t, `(?s)2 calls since.*Restore version 1`, admin.get("/definitions/policy/policies?version=1").html)

	bounded, err := r.Query().Replay(r.Ctx, "policy", "policies", []byte(`[{"action":"deny"}]`), 1)
	require.NoError(t, err)
	require.True(t, bounded.CutShort)
	assert.Equal(t, 1, bounded.Calls)
	assert.JSONEq(t, `{"amount":120}`, string(bounded.Changes[0].Examples[0].Arguments))
}

func TestADraftIsDrawnAndTriedWithoutAScript(t *testing.T) {
	edith := signedIn(startShop(t), "edith")
	source := onboarding + "  - {id: each, when: 'true', for_each: '[1, 2]', parallel: 2, call: refund, args: {amount: '{{ item }}'}, on_error: {retry: 2, then: continue}}\n"
	tried := edith.post("/playbooks", "action", "try", "source", source, "given", "results: {customer: {name: <b>Ada</b>}}")
	assert.Regexp(t, `(?s)Only if <code>true.*2 at once.*retry 2 times.*go on.*each\[1\].*require_approval.*It completes`, tried.html)
	assert.NotContains(t, tried.source, "<b>Ada")
	assert.Contains(t, edith.post("/playbooks", "action", "try", "source", source, "given", "\nreslts: {}").html, "In the dry run's data, line 2")
	assert.NotContains(t, edith.get("/definitions").html, "onboard_customer")
}
