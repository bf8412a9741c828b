package console_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/client"
	"callyard.dev/callyard/orchestration/internal/testreplica"
)

func TestWithoutTheScriptAFormOutlastsItsSignIn(t *testing.T) {
	r := startShop(t)
	v := signedIn(r, "app")
	const kept = `<input type="hidden" name="input" value="a &lt;long&gt;` + "\n" + `draft">`
	earlier := v.csrf
	send := func() page { return v.post("/tasks", "agent", "a", "input", "a <long>\ndraft", "csrf", earlier) }
	r.Edit("UPDATE sessions SET expires_at = 1")
	unsent := send()
	assert.Equal(t, http.StatusUnauthorized, unsent.StatusCode)
	assert.Contains(t, unsent.source, kept)
	assert.Contains(t, unsent.html, `action="/tasks"`)

	assert.Contains(t, v.post("/sign-in", "key", "root", "next", "/sign-in/done").html, "You are signed in")
	unsent = send()
	assert.Equal(t, http.StatusForbidden, unsent.StatusCode)
	assert.Contains(t, unsent.source, kept)
	assert.Contains(t, unsent.html, "Send it as root")
	require.Empty(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})))

	earlier = v.csrf
	assert.Equal(t, http.StatusOK, send().StatusCode)
	assert.Len(t, testreplica.All(r, r.Tasks(r.Ctx, client.TaskFilter{})), 1)
}
