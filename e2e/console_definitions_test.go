package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
)

func TestConsoleEditsDefinitions(t *testing.T) {
	path, w := findBrowser(t), startSales(t)
	b := w.browser(path)
	b.open("/")
	b.signIn("edith")
	b.submit(`nav [href="/definitions"]`)
	b.submit(`[href="/definitions/playbook/~new"]`)
	b.click("[value=check]")
	b.sees("#verdict", "No faults")

	t.Log("a tool and its key are completed, by keyboard and by a press, and the draft is drawn")
	b.fill("[name=source]", "name: p\nsteps:\n  - id: first")
	b.eval(element("[name=source]") + ".focus()")
	b.press(kb.Enter + "ca")
	b.sees("#choices", "call")
	b.press(kb.Tab + kb.Enter + "che")
	b.sees("#choices", "check_vat")
	b.sees("#help", "A tool or another playbook")
	b.checkLayout("hints")
	b.click("#choices button")
	b.sees(".steps", "calls check_vat")
	assert.Equal(t, "name: p\nsteps:\n  - id: first\n    call: check_vat", b.eval(element("[name=source]")+".value"))
	assert.Contains(t, b.eval(element("[name=given]")+".value"), "first: {}")
	const warnsOfLeaving = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`
	assert.Equal(t, "true", b.eval(warnsOfLeaving))

	t.Log("each fault leads to its line, and nothing is saved")
	b.fill("[name=source]", strings.NewReplacer("call: check_vat", "call: check_vta", "steps.letter", "steps.leter").Replace(consoleOnboarding))
	b.click("[value=save]")
	b.sees("#verdict", `Line 28: steps[4].args.body: there is no earlier step "leter"`)
	assert.Equal(t, "16,28", b.eval(`[...document.querySelectorAll(".faulty")].map((mark) => mark.textContent)`))
	b.click("#verdict button:first-of-type")
	assert.Equal(t, "    call: check_vta", b.eval("((e) => e.value.slice(e.selectionStart, e.selectionEnd))(document.activeElement)"))
	b.checkLayout("faults")
	assert.NotContains(t, w.signedIn("edith").get("/playbooks").html, "onboard_customer")

	t.Log("a warning is seen before the save")
	b.fill("[name=source]", "name: p\ndescription: d\nsteps: [{id: s, model: {prompt: Go., tools: ['none_*']}}]")
	b.click("[value=save]")
	b.sees("#verdict .warn", "Line 3: steps[0].model.tools[0]")
	b.sees("[name=seen]", "Save despite warnings")

	t.Log("a draft is tried")
	b.fill("[name=source]", "# Agreed with sales.\n"+consoleOnboarding)
	b.fill("[name=given]", "input: {company: Acme, vat_id: DE1, team: [ada@example.com]}\nresults: {customer: {id: 7}, plan: Business}")
	b.click("[value=try]")
	b.sees("#trial", "It completes")
	b.sees(".recovery", "hand off")
	b.checkLayout("dry-run")

	t.Log("versions are saved and restored")
	b.submit("[value=save]")
	b.sees("#status", "Version 1")
	assert.Equal(t, "false", b.eval(warnsOfLeaving))
	b.click("[value=save]")
	b.sees("#verdict", "Nothing differs from version 1")
	b.fill("[name=source]", strings.Replace(b.eval(element("[name=source]")+".value"), "parallel: 4", "parallel: 9", 1))
	colleague := func(parallel string) {
		_, err := w.Apply(w.ctx, api.Apply{Content: strings.Replace(consoleOnboarding, "parallel: 4", "parallel: "+parallel, 1)})
		require.NoError(t, err)
	}
	colleague("5")
	b.click("[value=save]")
	b.sees("#review ins", "parallel: 5")
	b.checkLayout("conflict")
	b.submit("[name=seen]")
	b.sees(".steps", "9 at once")
	colleague("6")
	b.submit(`.versions button[value="1"]`)
	b.sees(".banner.bad", "Nothing was restored")
	b.checkLayout("stale-restore")
	b.submit(`button.primary[value="1"]`)
	b.sees(".steps", "4 at once")
	b.sees(".versions li", "Restored")
	assert.Contains(t, b.eval(element("[name=source]")+".value"), "# Agreed with sales.")
	b.checkLayout("playbook")
	b.open("/playbooks")
	b.checkLayout("definitions")

	t.Log("a policy's draft is replayed")
	w.output(w.must(w.Submit(w.ctx, api.NewTask{Agent: "sales", NewMessage: api.NewMessage{Input: `check_vat {"vat_id":"DE1"}`}})).ID)
	b.submit(".account button")
	b.signIn("sam")
	b.open("/definitions/policy/policies")
	b.fill("[name=source]", "policies:\n  - {tools: [check_vat], action: deny}\n  - {action: allow}\n")
	b.click("[value=save]")
	b.sees(".replay", "1 more call would be denied")
	b.checkLayout("replay")
	b.submit("[name=seen]")
	b.sees("#status", "Version 2, in force")
}
