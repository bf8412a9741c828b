package console_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/orchestration/internal/testreplica"
)

const onboarding = `name: onboard_customer
description: Look a customer up and welcome the team.
steps:
  - id: customer
    call: find
`

const onboardingPage = "/definitions/playbook/onboard_customer"

// save sends the editor's form, as it was opened on the given playbook and revision.
func save(v *visitor, source, name, revision string) page {
	return v.post("/playbooks", "action", "save", "source", source, "name", name, "based_on", revision)
}

func TestAnEditorChangesPlaybooksOnly(t *testing.T) {
	r := startShop(t)
	edith, audrey, root := signedIn(r, "edith"), signedIn(r, "audrey"), signedIn(r, "root")
	require.Equal(t, onboardingPage, save(edith, "\ufeff"+strings.ReplaceAll(onboarding, "\n", "\r\n"), "", "0").Request.URL.Path)
	second := strings.Replace(onboarding, "welcome the team.", "<b>greet</b> $${TEAM}.", 1)
	require.Contains(t, save(root, second, "onboard_customer", "1").html, "$${TEAM}")
	before := testreplica.All(r, r.Definitions(r.Ctx))

	for want, refused := range map[string]page{
		"edith has no role that may change agents and policies": save(edith, onboarding+"policies: [{action: allow}]", "", "0"),
		"audrey has no role that may change playbooks":          save(audrey, onboarding, "onboard_customer", "2"),
		"one playbook, and nothing else":                        save(root, "agents: {b: {}}", "", "0"),
		"has been changed since you opened it":                  save(edith, onboarding, "onboard_customer", "1"),
		"named onboard_customer already":                        save(edith, onboarding, "", "0"),
		"The name must stay fixed":                              save(edith, onboarding, "fixed", "1"),
		"belongs to the orchestrator's file":                    save(edith, strings.Replace(onboarding, "onboard_customer", "fixed", 1), "fixed", "1"),
		"Line 2: ":                                              save(edith, "name: x\nsteps: [", "", "0"),
		"write $${TEAM} for the text ${TEAM}":                   save(edith, strings.Replace(second, "$$", "$", 1), "onboard_customer", "2"),
		"The editor's text is empty":                            save(edith, "", "", "0"),
		"may change playbooks":                                  audrey.post(onboardingPage+"/restore", "version", "1"),
		"whole number":                                          edith.post(onboardingPage+"/restore", "version", "one"),
		"There is no playbook":                                  edith.post("/playbooks/policies/restore", "version", "1"),
		"has no version":                                        edith.get(onboardingPage + "?version=3"),
		"may read tasks":                                        edith.get("/tasks"),
	} {
		assert.GreaterOrEqual(t, refused.StatusCode, http.StatusBadRequest, want)
		assert.Contains(t, refused.html, want)
	}
	assert.Equal(t, before, testreplica.All(r, r.Definitions(r.Ctx)))
	for _, readOnly := range []page{audrey.get(onboardingPage), edith.get("/playbooks/fixed"), edith.get(onboardingPage + "?version=1")} {
		assert.Equal(t, http.StatusOK, readOnly.StatusCode)
		assert.NotContains(t, readOnly.html, "<textarea")
	}
}

func TestACheckNamesTheLineOfAFaultAndSavesNothing(t *testing.T) {
	edith := signedIn(startShop(t), "edith")
	check := func(source string) string { return edith.post("/playbooks", "action", "check", "source", source).html }
	assert.Regexp(t, "Line 5: .*fnid", check(strings.Replace(onboarding, "call: find", "call: fnid", 1)))
	assert.Contains(t, check(onboarding), "No faults. Saving puts this in force as version 1.")
	assert.NotContains(t, edith.get("/playbooks").html, "onboard_customer")
}

func TestOfThoseWhoSaveAtOnceOneWins(t *testing.T) {
	r := startShop(t)
	edith := signedIn(r, "edith")
	save(edith, onboarding, "", "0")
	var saving sync.WaitGroup
	var saved atomic.Int32
	for i := range 8 {
		rival := signedIn(r, "edith")
		saving.Go(func() {
			if save(rival, strings.Replace(onboarding, "welcome", strings.Repeat("x", i+1), 1), "onboard_customer", "1").StatusCode == http.StatusOK {
				saved.Add(1)
			}
		})
	}
	saving.Wait()
	assert.EqualValues(t, 1, saved.Load())
}

func TestARemovedPlaybookCanBeRestored(t *testing.T) {
	r := startShop(t)
	edith := signedIn(r, "edith")
	save(edith, onboarding, "", "0")
	_, err := r.Remove(r.Ctx, "playbook", "onboard_customer")
	require.NoError(t, err)
	assert.Contains(t, edith.get(onboardingPage).html, "has been removed")
	assert.Contains(t, edith.post(onboardingPage+"/restore", "version", "1", "based_on", "2").html, "Version 1 is in force")
}

func TestWarningsAreSeenBeforeASave(t *testing.T) {
	edith := signedIn(startShop(t), "edith")
	source := onboarding + "  - {id: more, model: {prompt: Go on., tools: ['fnid*']}}\n"
	warned := save(edith, source, "", "0")
	assert.Regexp(t, "nothing is saved yet:\nLine 6: .*matches no tool", warned.html)
	assert.NotContains(t, edith.get("/playbooks").html, "onboard_customer")
	assert.Equal(t, http.StatusUnprocessableEntity, edith.post("/playbooks", "seen", goOn(t, warned), "source", source+"strict: true").StatusCode)
	assert.Equal(t, onboardingPage, edith.post("/playbooks", "seen", goOn(t, warned), "source", source).Request.URL.Path)
	assert.Contains(t, edith.post(onboardingPage+"/restore", "version", "1").html, "in force, with warnings")
}
